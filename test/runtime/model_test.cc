/*!
 * \file model_test.cc
 * \brief Models run their kernels on the right buffers, and refuse what does not fit.
 */
#include "runtime/model.h"

#include <gtest/gtest.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "runtime/artifact.h"
#include "runtime/thread_pool.h"
#include "test/runtime/plans.h"
#include "test/runtime/scratch_folder.h"

namespace ingot::test {
namespace {

using namespace runtime;
using Values = std::vector<int32_t>;

/*! \brief Tensors for `squaredSumPlan`: x counts from zero, and y is all ones. */
struct Arguments {
  explicit Arguments(int64_t rows) : shape{rows, 1}, x(rows), y(rows, 1), z(rows) {
    std::iota(x.begin(), x.end(), 0);
  }

  Values expected() const {
    Values squares;
    for (int32_t i = 1; i <= shape[0]; ++i) squares.push_back(i * i);
    return squares;
  }

  Shape shape;
  Values x, y, z;
  std::vector<TensorView> inputs = {{DType::kInt32, shape, x.data()},
                                    {DType::kInt32, shape, y.data()}};
  std::vector<TensorView> outputs = {{DType::kInt32, shape, z.data()}};
};

/*! \brief The message of a call, which is empty on success. */
std::string call(Plan plan, const Arguments& arguments, int threads = 2) {
  Result<Model> model = Model::create(std::move(plan));
  if (!model.ok()) return model.message();
  ThreadPool pool(threads);
  return model->run(arguments.inputs, arguments.outputs, pool).message();
}

Plan withLastKernel(abi::Entry function) {
  Plan plan = squaredSumPlan();
  plan.launches[1].members[0].phases[0].entry = addJump(plan, function);
  return plan;
}

TEST(Model, RunsAFileAtManySizesAndThreadCounts) {
  ScratchFolder folder;
  ASSERT_TRUE(savePlan(squaredSumPlan(), folder.path("a.ingot")).ok());
  Result<Model> model = Model::load(folder.path("a.ingot"));
  ASSERT_EQ(model.message(), "");
  for (int threads : {1, 2, 7}) {
    ThreadPool pool(threads);
    for (int64_t rows : {3, 0, 1, 40000, 17, 17}) {
      Arguments arguments(rows);
      ASSERT_EQ(model->run(arguments.inputs, arguments.outputs, pool).message(), "");
      EXPECT_EQ(arguments.z, arguments.expected());
    }
  }
}

TEST(Model, ServesManyCallersAtOnce) {
  Result<Model> model = Model::create(squaredSumPlan());
  ThreadPool pool(3);
  std::vector<std::jthread> callers(6);
  for (int caller = 0; caller < 6; ++caller) {
    callers[caller] = std::jthread([&, caller] {
      for (int round = 0; round < 200; ++round) {
        Arguments arguments(1000 * caller + round);
        ASSERT_EQ(model->run(arguments.inputs, arguments.outputs, pool).message(), "");
        ASSERT_EQ(arguments.z, arguments.expected());
      }
    });
  }
}

TEST(Model, UpdatesLiveInTheirInput) {
  Plan plan = squaredSumPlan();
  plan.outputs[0].updates = 0;
  plan.outputs.push_back({"flat", DType::kInt32, {kRows}, 0});
  Result<Model> model = Model::create(plan);
  Arguments arguments(5);
  Result<Outputs> outputs = model->allocateOutputs(arguments.inputs);
  ASSERT_EQ(outputs.message(), "");
  EXPECT_EQ(outputs->shapes, (std::vector<Shape>{{5, 1}, {5}}));
  EXPECT_EQ(outputs->views[1].data, arguments.x.data());
  ThreadPool pool(2);
  ASSERT_EQ(model->run(arguments.inputs, outputs->views, pool).message(), "");
  EXPECT_EQ(arguments.x, arguments.expected());

  outputs->views[0] = arguments.outputs[0];
  EXPECT_EQ(model->run(arguments.inputs, outputs->views, pool).message(),
            "output 'z' lives in input 'x' and cannot have a buffer of its own");
  plan.outputs[1].shape = {kTensorBytes};
  EXPECT_EQ(call(plan, arguments),
            "output 'flat' of shape [20] does not fit in input 'x' of shape [5, 1]");
}

TEST(Model, PreparedCallRunsOneLaunchAndKeepsItsWorkspace) {
  Result<Model> model = Model::create(squaredSumPlan());
  Arguments arguments(3);
  ThreadPool pool(1);
  Result<Outputs> outputs = model->allocateOutputs(arguments.inputs);
  int32_t* temporary = nullptr;
  {
    Result<PreparedCall> prepared = model->prepare(arguments.inputs, outputs->views);
    EXPECT_EQ(prepared->size(kTensorBytes), 12);
    EXPECT_EQ(prepared->symbols()[0], 3);
    ASSERT_TRUE(prepared->runLaunch(0, pool).ok());
    temporary = static_cast<int32_t*>(prepared->buffers(0)[2]);
    EXPECT_EQ(Values(temporary, temporary + 3), (Values{1, 2, 3}));
    ASSERT_TRUE(prepared->runLaunch(1, pool).ok());
    EXPECT_EQ(static_cast<int32_t*>(outputs->views[0].data)[2], 9);
  }
  EXPECT_EQ(model->prepare(arguments.inputs, arguments.outputs)->buffers(0)[2], temporary);
}

TEST(Model, EmptyTensorsHaveAddressesAndEmptyPhasesAreSkipped) {
  Plan plan = withLastKernel(
      [](const abi::Call* call, int64_t, int64_t, void*) { *call->error = abi::kIndexOutOfRange; });
  Arguments arguments(0);
  EXPECT_EQ(call(plan, arguments), "");
  Result<Model> model = Model::create(plan);
  Result<PreparedCall> prepared = model->prepare(arguments.inputs, arguments.outputs);
  EXPECT_EQ(std::ranges::count(prepared->buffers(0), nullptr), 0);
  EXPECT_EQ(call(plan, Arguments(1)), "kernel 'square' (Mul, Reshape): index out of range");
}

TEST(Model, KernelsGetScratchSizesAndTheDefaultFloatMode) {
  Plan plan = withLastKernel([](const abi::Call* call, int64_t begin, int64_t end, void* scratch) {
    EXPECT_EQ(reinterpret_cast<uintptr_t>(scratch) % abi::kAlignment, 0U);
    std::span<int32_t> words(static_cast<int32_t*>(scratch), call->sizes[0]);
    std::ranges::fill(words, begin);
    std::this_thread::yield();
    EXPECT_EQ(std::ranges::count(words, begin), call->sizes[0]);
    auto* modes = static_cast<uint32_t*>(call->buffers[2]);
    std::fill(modes + begin, modes + end, _mm_getcsr() & ~_MM_EXCEPT_MASK);
  });
  plan.launches[1].members[0].scratchBytes = kTensorBytes;
  Arguments arguments(5000);
  unsigned saved = _mm_getcsr();
  unsigned hostMode = _MM_MASK_MASK | _MM_FLUSH_ZERO_ON | _MM_ROUND_UP;
  _mm_setcsr(hostMode);
  EXPECT_EQ(call(plan, arguments, 7), "");
  EXPECT_EQ(_mm_getcsr() & ~_MM_EXCEPT_MASK, hostMode);
  _mm_setcsr(saved);
  EXPECT_EQ(arguments.z, Values(5000, _MM_MASK_MASK));
}

TEST(Model, RefusesTensorsThatDoNotFit) {
  auto messageFor = [](auto damage) {
    Arguments arguments(3);
    damage(arguments);
    return call(squaredSumPlan(), arguments);
  };
  const Shape flat = {3}, wide = {3, 2}, tall = {4, 1}, negative = {-1, 1};
  EXPECT_EQ(messageFor([](Arguments& a) { a.inputs.clear(); }), "got 0 inputs, expected 2");
  EXPECT_EQ(messageFor([](Arguments& a) { a.outputs.clear(); }), "got 0 outputs, expected 1");
  EXPECT_EQ(messageFor([](Arguments& a) { a.inputs[1].dtype = DType::kFloat32; }),
            "input 'y' has type float32, expected int32");
  EXPECT_EQ(messageFor([&](Arguments& a) { a.inputs[0].shape = flat; }),
            "input 'x' has shape [3], expected [n, 1]");
  EXPECT_EQ(messageFor([&](Arguments& a) { a.inputs[0].shape = wide; }),
            "input 'x' has shape [3, 2], expected [n, 1]");
  EXPECT_EQ(messageFor([&](Arguments& a) { a.inputs[0].shape = negative; }),
            "input 'x': shape [-1, 1] has a negative extent");
  EXPECT_EQ(messageFor([&](Arguments& a) { a.inputs[1].shape = tall; }),
            "size 'n' is 3 in input 'x' but 4 in input 'y'");
  EXPECT_EQ(messageFor([&](Arguments& a) { a.outputs[0].shape = tall; }),
            "output 'z' has shape [4, 1], expected [3, 1]");
  EXPECT_EQ(messageFor([](Arguments& a) { a.inputs[0].data = nullptr; }),
            "input 'x' has no buffer");

  Plan derived = squaredSumPlan();
  derived.inputs[1].shape[0] = kTensorBytes;
  EXPECT_EQ(call(derived, Arguments(3)),
            "input 'y' has shape [3, 1], expected [12, 1] (with n = 3 from input 'x')");
}

TEST(Model, ReportsALackOfMemory) {
  Plan plan = squaredSumPlan();
  plan.launches[0].members[0].scratchBytes = addConstant(plan, int64_t{1} << 50);
  EXPECT_EQ(call(plan, Arguments(3)),
            "kernel 'sum' (Add): cannot allocate 1125899906842624 bytes of scratch");
  plan.workspace[0].bytes.push_back(plan.launches[0].members[0].scratchBytes);
  EXPECT_EQ(call(plan, Arguments(3)),
            "workspace: cannot allocate 1125899906842624 bytes: out of memory");
}

TEST(Model, ChecksProcessorFeatures) {
  auto messageFor = [](const std::string& feature) {
    return Model::create({.cpu = "future", .features = {feature}}).message();
  };
  std::string start = "the code was compiled for future and needs the CPU feature ";
  EXPECT_EQ(messageFor("avx1024"), start + "'avx1024', which this runtime does not know");
  for (auto [name, available] : {std::pair{"avx2", __builtin_cpu_supports("avx2")},
                                 {"bmi2", __builtin_cpu_supports("bmi2")},
                                 {"avx512vl", __builtin_cpu_supports("avx512vl")},
                                 {"avx512vbmi2", __builtin_cpu_supports("avx512vbmi2")},
                                 {"avx512bf16", __builtin_cpu_supports("avx512bf16")}}) {
    EXPECT_EQ(messageFor(name),
              available ? "" : start + "'" + name + "', which this processor lacks");
  }
}

TEST(Model, NamesKernelsForPerfOnRequest) {
  std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  setenv("INGOT_PERF_MAP", "1", 1);
  EXPECT_TRUE(Model::create(squaredSumPlan()).ok());
  unsetenv("INGOT_PERF_MAP");
  uint64_t first = 0, second = 0, bytes = 0;
  std::string name;
  std::ifstream(path) >> std::hex >> first >> bytes >> name >> second;
  std::filesystem::remove(path);
  EXPECT_EQ(name, "sum");
  EXPECT_EQ(first + bytes, second);
}

}  // namespace
}  // namespace ingot::test
