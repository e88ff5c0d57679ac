/*!
 * \file fake_attention.cc
 * \brief Stand-ins for the calls of cuDNN's graphs that need a GPU.
 *
 * The real library is told the properties of a GPU in place of a handle, so it does choose an
 * engine for each graph, and compile it. Only running is replaced: by plain loops over the
 * operations.
 */
#include <cudnn.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "test/gpu/fake_driver.h"

#define INGOT_DNN(name) INGOT_REAL("libcudnn.so.9", name)

namespace ingot::test {
namespace {

using Descriptor = cudnnBackendDescriptor_t;
using Name = cudnnBackendAttributeName_t;
using Place = std::array<int64_t, 4>;

/*! \brief What each descriptor has been told, in words of 8 bytes. */
std::map<Descriptor, std::map<Name, std::vector<int64_t>>> told;
std::map<Descriptor, Descriptor> graphOfPlan;
Descriptor lastGraph = nullptr;

Descriptor linked(Descriptor from, Name name) {
  return told[from].contains(name) ? std::bit_cast<Descriptor>(told[from][name][0]) : nullptr;
}

Descriptor describeGpu() {
  // cuDNN compiles nothing unless it finds a driver, if only the toolkit's stub.
  EXPECT_TRUE(dlopen(INGOT_DRIVER_STUB, RTLD_NOW));
  bool isHopper = fakeGpu().capability == 90;
  std::string json = R"({"deviceVer": )" + std::to_string(10 * fakeGpu().capability) +
                     R"(, "maxSharedMemoryPerBlockOptin": )" + (isHopper ? "232448" : "166912") +
                     R"(, "multiProcessorCount": 108, "warpSize": 32, "maxCtasPerSM": 32,
    "maxSharedMemoryPerBlock": 49152, "reservedSharedMemoryPerBlock": 1024, "regsPerBlock": 65536,
    "maxRegistersPerSM": 65536, "maxThreadsPerBlock": 1024, "maxThreadsPerSM": 2048,
    "maxBlockSize": [1024, 1024, 64], "maxGridSize": [2147483647, 65535, 65535],
    "totalGlobalMem": 85000000000, "l2CacheSize": 41943040, "smClockRateKHz": 1400000,
    "memClockRateKHz": 1500000, "pciDeviceId": 0, "isTccDriver": 0, "supportCoopLaunch": 1,
    "cudaDeviceId": 0, "driverVer": 13000, "deviceName": "stand-in"})";
  Descriptor gpu = nullptr;
  INGOT_DNN(cudnnBackendCreateDescriptor)(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR, &gpu);
  INGOT_DNN(cudnnBackendSetAttribute)(gpu, CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                                      CUDNN_TYPE_CHAR, std::ssize(json), json.data());
  EXPECT_EQ(INGOT_DNN(cudnnBackendFinalize)(gpu), CUDNN_STATUS_SUCCESS);
  return gpu;
}

cudnnStatus_t setAttribute(Descriptor to, Name name, cudnnBackendAttributeType_t type,
                           int64_t count, const void* values) {
  auto* real = INGOT_DNN(cudnnBackendSetAttribute);
  auto giveGpu = [&](Name as) {
    Descriptor gpu = describeGpu();
    return real(to, as, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, static_cast<void*>(&gpu));
  };
  bool isWord = type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_BACKEND_DESCRIPTOR ||
                type == CUDNN_TYPE_VOID_PTR;
  size_t bytes = isWord ? 8 * count : type == CUDNN_TYPE_BOOLEAN ? 1 : 4;
  std::memcpy((told[to][name] = std::vector<int64_t>(count)).data(), values, bytes);
  if (name == CUDNN_ATTR_OPERATIONGRAPH_HANDLE) {
    lastGraph = to;
    return CUDNN_STATUS_SUCCESS;
  }
  if (name == CUDNN_ATTR_EXECUTION_PLAN_HANDLE) {
    graphOfPlan[to] = lastGraph;
    return giveGpu(CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP);
  }
  if (name == CUDNN_ATTR_ENGINEHEUR_MODE) giveGpu(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP);
  return real(to, name, type, count, values);
}

/*! \brief One run of a graph whose tensors are float16, or float32 in between. */
class Run {
 public:
  explicit Run(Descriptor pack) {
    for (size_t i = 0; int64_t id : told[pack][CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS])
      given_[id] = std::bit_cast<void*>(told[pack][CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS][i++]);
  }

  /*! \brief A number that is passed by value is read when the call is made. */
  void readNumbers(Descriptor graph) {
    for (int64_t word : told[graph][CUDNN_ATTR_OPERATIONGRAPH_OPS]) {
      Descriptor b = linked(std::bit_cast<Descriptor>(word), CUDNN_ATTR_OPERATION_POINTWISE_BDESC);
      if (b && told[b][CUDNN_ATTR_TENSOR_IS_BY_VALUE][0] != 0)
        held_[b][{}] = *static_cast<float*>(given_[told[b][CUDNN_ATTR_TENSOR_UNIQUE_ID][0]]);
    }
  }

  void perform(Descriptor op) {
    if (Descriptor c = linked(op, CUDNN_ATTR_OPERATION_MATMUL_CDESC)) {
      Descriptor a = linked(op, CUDNN_ATTR_OPERATION_MATMUL_ADESC);
      Descriptor b = linked(op, CUDNN_ATTR_OPERATION_MATMUL_BDESC);
      return fill(c, [&](Place at) {
        float sum = 0;
        for (int64_t k = 0; k < shapeOf(a)[3]; ++k) {
          sum += read(a, {at[0], at[1], at[2], k}) *
                 read(b, {at[0], at[1] / (shapeOf(a)[1] / shapeOf(b)[1]), k, at[3]});
        }
        return sum;
      });
    }
    if (Descriptor x = linked(op, CUDNN_ATTR_OPERATION_REDUCTION_XDESC)) {
      bool adds =
          told[linked(op, CUDNN_ATTR_OPERATION_REDUCTION_DESC)][CUDNN_ATTR_REDUCTION_OPERATOR][0] ==
          CUDNN_REDUCE_TENSOR_ADD;
      return fill(linked(op, CUDNN_ATTR_OPERATION_REDUCTION_YDESC), [&](Place at) {
        float total = read(x, at);
        while (++at[3] < shapeOf(x)[3])
          total = adds ? total + read(x, at) : std::max(total, read(x, at));
        return total;
      });
    }
    int64_t mode = told[linked(op, CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR)]
                       [CUDNN_ATTR_POINTWISE_MODE][0];
    fill(linked(op, CUDNN_ATTR_OPERATION_POINTWISE_YDESC), [&](Place at) {
      float x = read(linked(op, CUDNN_ATTR_OPERATION_POINTWISE_XDESC), at);
      if (mode == CUDNN_POINTWISE_EXP) return std::exp(x);
      if (mode == CUDNN_POINTWISE_LOG) return std::log(x);
      float b = read(linked(op, CUDNN_ATTR_OPERATION_POINTWISE_BDESC), at);
      return mode == CUDNN_POINTWISE_ADD   ? x + b
             : mode == CUDNN_POINTWISE_SUB ? x - b
             : mode == CUDNN_POINTWISE_MUL ? x * b
                                           : x / b;
    });
  }

 private:
  static const std::vector<int64_t>& shapeOf(Descriptor tensor) {
    return told[tensor][CUDNN_ATTR_TENSOR_DIMENSIONS];
  }

  _Float16* inMemory(Descriptor tensor, const Place& at) {
    if (held_.contains(tensor) || told[tensor][CUDNN_ATTR_TENSOR_IS_VIRTUAL][0] != 0)
      return nullptr;
    auto* element = static_cast<_Float16*>(given_.at(told[tensor][CUDNN_ATTR_TENSOR_UNIQUE_ID][0]));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(element) % 16, 0);
    for (int i = 0; i < 4; ++i) element += at[i] * told[tensor][CUDNN_ATTR_TENSOR_STRIDES][i];
    return element;
  }

  float read(Descriptor tensor, Place at) {
    for (int i = 0; i < 4; ++i) at[i] %= shapeOf(tensor)[i];
    _Float16* element = inMemory(tensor, at);
    return element ? static_cast<float>(*element) : held_[tensor].at(at);
  }

  void fill(Descriptor tensor, const std::function<float(Place)>& element) {
    std::vector<int64_t> s = shapeOf(tensor);
    for (int64_t i = 0; i < s[0] * s[1] * s[2] * s[3]; ++i) {
      Place at = {i / s[3] / s[2] / s[1], i / s[3] / s[2] % s[1], i / s[3] % s[2], i % s[3]};
      if (_Float16* stored = inMemory(tensor, at)) {
        *stored = static_cast<_Float16>(element(at));
      } else {
        held_[tensor][at] = element(at);
      }
    }
  }

  std::map<int64_t, void*> given_;
  std::map<Descriptor, std::map<Place, float>> held_;
};

cudnnStatus_t execute(cudnnHandle_t, Descriptor plan, Descriptor pack) {
  Descriptor graph = graphOfPlan.at(plan);
  Run prepared(pack);
  prepared.readNumbers(graph);
  fakeGpu().libraryCalls.emplace_back("attention");
  fakeGpu().queue(fakeGpu().cudnnStream, [=] {
    Run run = prepared;
    for (int64_t op : told[graph][CUDNN_ATTR_OPERATIONGRAPH_OPS])
      run.perform(std::bit_cast<Descriptor>(op));
  });
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t finalize(Descriptor descriptor) {
  cudnnStatus_t status = INGOT_DNN(cudnnBackendFinalize)(descriptor);
  // The stub cannot load the kernel that has been compiled.
  bool isCompiled =
      graphOfPlan.contains(descriptor) && status == CUDNN_STATUS_EXECUTION_FAILED_CUDA_DRIVER;
  return isCompiled ? CUDNN_STATUS_SUCCESS : status;
}

cudnnStatus_t getAttribute(Descriptor from, Name name, cudnnBackendAttributeType_t type,
                           int64_t room, int64_t* count, void* values) {
  if (name != CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE)
    return INGOT_DNN(cudnnBackendGetAttribute)(from, name, type, room, count, values);
  *static_cast<int64_t*>(values) = 256;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t destroy(Descriptor descriptor) {
  graphOfPlan.erase(descriptor);
  told.erase(descriptor);
  return INGOT_DNN(cudnnBackendDestroyDescriptor)(descriptor);
}

const FakeLibrary kFunctions = {
    INGOT_FAKE(cudnnBackendSetAttribute, setAttribute),
    INGOT_FAKE(cudnnBackendGetAttribute, getAttribute), INGOT_FAKE(cudnnBackendFinalize, finalize),
    INGOT_FAKE(cudnnBackendDestroyDescriptor, destroy), INGOT_FAKE(cudnnBackendExecute, execute)};

}  // namespace
}  // namespace ingot::test
