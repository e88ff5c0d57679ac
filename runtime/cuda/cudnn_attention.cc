/*!
 * \file cudnn_attention.cc
 * \brief Fused attention through cuDNN's graphs.
 *
 * cuDNN knows attention by this very pattern of operations, and compiles one kernel for it.
 */
#include <cudnn.h>

#include <bit>
#include <map>

#include "runtime/cuda/libraries.h"
#include "runtime/shared_library.h"

namespace ingot::runtime::cuda {
namespace {

using gpu::AttentionCall;
using gpu::AttentionSizes;
using Descriptor = cudnnBackendDescriptor_t;
using Extents = std::array<int64_t, 4>;

struct Functions : SharedLibrary {
  Functions() : SharedLibrary({"libcudnn.so.9"}) {}

  INGOT_IMPORT(cudnnGetVersion);
  INGOT_IMPORT(cudnnCreate);
  INGOT_IMPORT(cudnnDestroy);
  INGOT_IMPORT(cudnnGetErrorString);
  INGOT_IMPORT(cudnnSetStream);
  INGOT_IMPORT(cudnnBackendCreateDescriptor);
  INGOT_IMPORT(cudnnBackendDestroyDescriptor);
  INGOT_IMPORT(cudnnBackendSetAttribute);
  INGOT_IMPORT(cudnnBackendGetAttribute);
  INGOT_IMPORT(cudnnBackendFinalize);
  INGOT_IMPORT(cudnnBackendExecute);
};

const Functions& dnn() {
  static const Functions functions;
  return functions;
}

constexpr const char* kWayOut = "; with --fusion none, attention needs no cuDNN";

Status check(cudnnStatus_t status) {
  if (status == CUDNN_STATUS_SUCCESS) return {};
  return failure("cuDNN: ", dnn().cudnnGetErrorString(status), kWayOut);
}

struct Attribute {
  cudnnBackendAttributeName_t name;
  cudnnBackendAttributeType_t type;
  const void* values;
  int64_t count = 1;
};

Attribute link(cudnnBackendAttributeName_t name, const Descriptor& other) {
  return {name, CUDNN_TYPE_BACKEND_DESCRIPTOR, static_cast<const void*>(&other)};
}

/*! \brief Owns descriptors, and keeps the first failure. */
class Descriptors {
 public:
  Descriptors() = default;
  ~Descriptors() {
    for (; !made_.empty(); made_.pop_back()) dnn().cudnnBackendDestroyDescriptor(made_.back());
  }
  Descriptors(const Descriptors&) = delete;
  Descriptors& operator=(const Descriptors&) = delete;

  Descriptor blank(cudnnBackendDescriptorType_t kind) {
    Descriptor made = nullptr;
    if (!status) status = dnn().cudnnBackendCreateDescriptor(kind, &made);
    return made ? made_.emplace_back(made) : nullptr;
  }

  Descriptor make(cudnnBackendDescriptorType_t kind, const std::vector<Attribute>& attributes) {
    Descriptor made = blank(kind);
    for (const auto& [name, type, values, count] : attributes) {
      if (!status) status = dnn().cudnnBackendSetAttribute(made, name, type, count, values);
    }
    if (!status) status = dnn().cudnnBackendFinalize(made);
    return made;
  }

  cudnnStatus_t status = CUDNN_STATUS_SUCCESS;

 private:
  std::vector<Descriptor> made_;
};

/*! \brief The numbers of the tensors that a call gives. Those in between are virtual. */
enum Id : int64_t { kQueries = 1, kKeys, kValues, kResult, kScale, kBias, kFirstVirtual };

class AttentionPlan {
 public:
  AttentionPlan(cudnnHandle_t handle, const AttentionCall& call) : handle_(handle) {
    describe(call);
    if (!own_.status) choose();
  }

  Status run(const AttentionCall& call, const Scratch& scratch) {
    if (own_.status) return check(own_.status);
    Result<void*> memory = scratch(scratchBytes_);
    if (!memory.ok()) return memory.status();
    auto scale = std::bit_cast<float>(static_cast<uint32_t>(call.sizes.scaleBits));
    std::array<int64_t, 6> ids = {kQueries, kKeys, kValues, kResult, kScale, kBias};
    std::array<void*, 6> addresses = {call.queries, call.keys, call.values,
                                      call.result,  &scale,    call.bias};
    int64_t count = call.bias ? 6 : 5;
    Descriptors arguments;
    Descriptor pack = arguments.make(
        CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR,
        {{CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, ids.data(), count},
         {CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR,
          static_cast<void*>(addresses.data()), count},
         {CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, static_cast<void*>(&*memory)}});
    return check(arguments.status ? arguments.status
                                  : dnn().cudnnBackendExecute(handle_, plan_, pack));
  }

 private:
  static constexpr cudnnDataType_t kWide = CUDNN_DATA_FLOAT;

  Descriptor tensor(int64_t id, cudnnDataType_t type, const Extents& shape,
                    const Extents& strides) {
    int64_t alignment = 16;
    bool isVirtual = id >= kFirstVirtual;
    bool isNumber = id == kScale;
    return own_.make(CUDNN_BACKEND_TENSOR_DESCRIPTOR,
                     {{CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, &id},
                      {CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, &type},
                      {CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, shape.data(), 4},
                      {CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, strides.data(), 4},
                      {CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, &alignment},
                      {CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, &isVirtual},
                      {CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, &isNumber}});
  }

  Descriptor dense(int64_t id, cudnnDataType_t type, const Extents& e) {
    return tensor(id, type, e, {e[1] * e[2] * e[3], e[2] * e[3], e[3], 1});
  }

  Descriptor multiply(Descriptor a, Descriptor b, Descriptor product) {
    Descriptor how = own_.make(CUDNN_BACKEND_MATMUL_DESCRIPTOR,
                               {{CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, &kWide}});
    operations_.push_back(own_.make(
        CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR,
        {link(CUDNN_ATTR_OPERATION_MATMUL_ADESC, a), link(CUDNN_ATTR_OPERATION_MATMUL_BDESC, b),
         link(CUDNN_ATTR_OPERATION_MATMUL_CDESC, product),
         link(CUDNN_ATTR_OPERATION_MATMUL_DESC, how)}));
    return product;
  }

  Descriptor newScores(cudnnDataType_t type = kWide) { return dense(nextId_++, type, scores_); }
  Descriptor newColumn() {
    return dense(nextId_++, kWide, {scores_[0], scores_[1], scores_[2], 1});
  }

  /*! \brief `b` is null for a function of one operand. */
  Descriptor apply(cudnnPointwiseMode_t mode, Descriptor a, Descriptor b, Descriptor result) {
    Descriptor how = own_.make(CUDNN_BACKEND_POINTWISE_DESCRIPTOR,
                               {{CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, &mode},
                                {CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, &kWide}});
    std::vector<Attribute> links = {link(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, how),
                                    link(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, a),
                                    link(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result)};
    if (b) links.push_back(link(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, b));
    operations_.push_back(own_.make(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR, links));
    return result;
  }

  Descriptor reduceRows(cudnnReduceTensorOp_t combiner, Descriptor terms) {
    Descriptor result = newColumn();
    Descriptor how =
        own_.make(CUDNN_BACKEND_REDUCTION_DESCRIPTOR,
                  {{CUDNN_ATTR_REDUCTION_OPERATOR, CUDNN_TYPE_REDUCTION_OPERATOR_TYPE, &combiner},
                   {CUDNN_ATTR_REDUCTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, &kWide}});
    operations_.push_back(own_.make(CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR,
                                    {link(CUDNN_ATTR_OPERATION_REDUCTION_XDESC, terms),
                                     link(CUDNN_ATTR_OPERATION_REDUCTION_YDESC, result),
                                     link(CUDNN_ATTR_OPERATION_REDUCTION_DESC, how)}));
    return result;
  }

  void describe(const AttentionCall& call) {
    const AttentionSizes& s = call.sizes;
    cudnnDataType_t type = call.type == DType::kFloat16 ? CUDNN_DATA_HALF : CUDNN_DATA_BFLOAT16;
    auto given = [&](Id id, const AttentionSizes::Layout& at, int64_t heads, int64_t rows,
                     int64_t columns) {
      return tensor(id, type, {s.batch, heads, rows, columns}, {at.batch, at.head, at.row, 1});
    };
    scores_ = {s.batch, s.heads, s.queries, s.keys};
    Descriptor turnedKeys = tensor(kKeys, type, {s.batch, s.keyHeads, s.depth, s.keys},
                                   {s.key.batch, s.key.head, 1, s.key.row});
    Descriptor x =
        multiply(given(kQueries, s.query, s.heads, s.queries, s.depth), turnedKeys, newScores());
    x = apply(CUDNN_POINTWISE_MUL, x, dense(kScale, kWide, {1, 1, 1, 1}), newScores());
    if (call.bias) {
      x = apply(CUDNN_POINTWISE_ADD, x,
                dense(kBias, type, {s.biasBatch, s.biasHeads, s.queries, s.keys}), newScores());
    }
    Descriptor largest = reduceRows(CUDNN_REDUCE_TENSOR_MAX, x);
    x = apply(CUDNN_POINTWISE_SUB, x, largest, newScores());
    x = apply(CUDNN_POINTWISE_EXP, x, nullptr, newScores());
    Descriptor total = reduceRows(CUDNN_REDUCE_TENSOR_ADD, x);
    // Only training reads the logarithm of the sum, but the pattern must have it.
    Descriptor logarithm = apply(CUDNN_POINTWISE_LOG, total, nullptr, newColumn());
    apply(CUDNN_POINTWISE_ADD, largest, logarithm, newColumn());
    x = apply(CUDNN_POINTWISE_DIV, x, total, newScores(type));
    multiply(x, given(kValues, s.value, s.keyHeads, s.keys, s.width),
             given(kResult, s.result, s.heads, s.queries, s.width));
  }

  /*! \brief Takes the first of cuDNN's suggestions that it can compile. */
  void choose() {
    constexpr int kMostSuggestions = 8;
    const void* handle = static_cast<const void*>(&handle_);
    Descriptor graph = own_.make(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR,
                                 {{CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                                   static_cast<void*>(operations_.data()), std::ssize(operations_)},
                                  {CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle}});
    cudnnBackendHeurMode_t mode = CUDNN_HEUR_MODE_A;
    Descriptor adviser = own_.make(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR,
                                   {link(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph),
                                    {CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, &mode}});
    std::array<Descriptor, kMostSuggestions> engines = {};
    for (Descriptor& engine : engines) engine = own_.blank(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    int64_t found = 0;
    if (own_.status) return;
    own_.status = dnn().cudnnBackendGetAttribute(adviser, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                                 CUDNN_TYPE_BACKEND_DESCRIPTOR, engines.size(),
                                                 &found, static_cast<void*>(engines.data()));
    if (!own_.status && found == 0) own_.status = CUDNN_STATUS_NOT_SUPPORTED;
    for (Descriptor engine : std::span(engines).first(std::min<size_t>(found, engines.size()))) {
      own_.status = CUDNN_STATUS_SUCCESS;
      plan_ = own_.make(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR,
                        {{CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle},
                         link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, engine)});
      if (own_.status) continue;
      own_.status = dnn().cudnnBackendGetAttribute(plan_, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
                                                   CUDNN_TYPE_INT64, 1, &found, &scratchBytes_);
      return;
    }
  }

  cudnnHandle_t handle_;
  Descriptors own_;
  std::vector<Descriptor> operations_;
  Extents scores_ = {};
  int64_t nextId_ = kFirstVirtual;
  Descriptor plan_ = nullptr;
  int64_t scratchBytes_ = 0;
};

class CudnnAttention : public Library {
 public:
  explicit CudnnAttention(cudnnHandle_t handle) : handle_(handle) {}
  ~CudnnAttention() override {
    plans_.clear();
    dnn().cudnnDestroy(handle_);
  }

  Status run(const gpu::Step& step, CUstream stream, const Scratch& scratch) override {
    if (Status set = check(dnn().cudnnSetStream(handle_, stream)); !set.ok()) return set;
    AttentionCall call(step);
    std::vector key(step.words.begin(), step.words.begin() + gpu::kWordsOf<AttentionSizes>);
    key.push_back(static_cast<uint64_t>(call.type));
    auto found = plans_.try_emplace(std::move(key), handle_, call).first;
    Status ran = found->second.run(call, scratch);
    if (!ran.ok()) plans_.erase(found);
    return ran;
  }

 private:
  cudnnHandle_t handle_;
  std::map<std::vector<uint64_t>, AttentionPlan> plans_;  //!< Their sizes are static, and so few.
};

}  // namespace

Result<std::unique_ptr<Library>> openCudnnAttention(bool) {
  if (!dnn().problem.empty())
    return failure("16-bit attention needs cuDNN 9: ", dnn().problem, kWayOut);
  // NVIDIA's own front end refuses these two.
  if (size_t version = dnn().cudnnGetVersion(); version == 91000 || version == 91001)
    return failure("the attention of cuDNN 9.10.0 and 9.10.1 has known faults", kWayOut);
  cudnnHandle_t handle = nullptr;
  if (Status created = check(dnn().cudnnCreate(&handle)); !created.ok()) return created;
  return std::unique_ptr<Library>(std::make_unique<CudnnAttention>(handle));
}

}  // namespace ingot::runtime::cuda
