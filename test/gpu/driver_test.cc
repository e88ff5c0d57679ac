/*!
 * \file driver_test.cc
 * \brief The CUDA runtime's use of streams, graphs and libraries, and its errors, on a stand-in.
 */
#include "test/gpu/cuda_fixture.h"

namespace ingot::test {
namespace {

// Two grids, with partial sums between them.
constexpr const char* kSum = R"(
  !t = tensor<?xf32, #gk.sizes<[n]>>
  func.func @sum(%x: !t) -> tensor<1xf32> {
    %0 = gk.reduce sum %x over [0] : !t -> tensor<1xf32>
    return %0 : tensor<1xf32>
  })";

constexpr const char* kGather = R"(
  func.func @gather(%i: tensor<1xi32>) -> tensor<1xi32> {
    %0 = gk.gather %i[%i] axis 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    return %0 : tensor<1xi32>
  })";

TEST_F(Cuda, EachReasonNotToLoadIsNamedAndNoneLasts) {
  gpu.version = 11080;
  EXPECT_SAYS(load(kSum), "too old: it supports CUDA 11.8");
  gpu.version = 12010;
  gpu.start = CUDA_ERROR_NO_DEVICE;
  EXPECT_SAYS(load(kSum), "with the NVIDIA driver: the driver's words (CUDA error 100)");
  gpu.start = CUDA_SUCCESS;
  gpu.capability = 75;
  EXPECT_SAYS(load(kSum), "this GPU is only sm_75; Ingot needs sm_80 or later");
  gpu.capability = 86;
  EXPECT_SAYS(load(kSum, {.gpu = "sm_90"}), "compiled for sm_90, and this GPU is only sm_86");
  EXPECT_OK(load(kSum, {.gpu = "sm_80"}));
  expectToMatchInterpreter({{"n", 50000}});
}

TEST_F(Cuda, TheDefaultIsTheLatestArchitectureThatTheGpuRuns) {
  for (auto [capability, chosen] : {std::pair(80, 80), {87, 86}, {89, 89}, {120, 90}}) {
    gpu.capability = capability;
    EXPECT_OK(load(kGather));
    EXPECT_EQ(model->plan().capability, chosen);
  }
}

TEST_F(Cuda, ACallDoesNotWaitAndEachStreamHasItsOwnWorkspace) {
  EXPECT_OK(load(kSum));
  std::array streams = {gpu.newStream(), gpu.newStream()};
  std::array sums = {onDevice(1, -1.0F), onDevice(1, -1.0F)};
  EXPECT_OK(enqueue(onDevice(30000, 1.0F), sums[0], streams[0]));
  EXPECT_OK(enqueue(onDevice(30000, 2.0F), sums[1], streams[1]));
  EXPECT_EQ(gpu.waits, 0);
  EXPECT_EQ(first(sums[0]), -1);
  // Both leave their partial sums before either merges its own.
  for (CUstream stream : streams) std::exchange(gpu.streamOf(stream).queued.front(), [] {})();
  for (CUstream stream : streams) EXPECT_OK(program().wait(stream));
  EXPECT_EQ(first(sums[0]), 30000);
  EXPECT_EQ(first(sums[1]), 60000);
}

TEST_F(Cuda, AForgottenStreamLeavesNothingBehind) {
  EXPECT_OK(load(kSum));
  TensorView x = onDevice(9000, 1.0F);
  TensorView sum = onDevice(1, 0.0F);
  size_t before = gpu.memory.size();
  CUstream stream = gpu.newStream();
  EXPECT_OK(enqueue(x, sum, stream));
  EXPECT_OK(program().forget(stream));
  EXPECT_EQ(first(sum), 9000);
  EXPECT_EQ(gpu.memory.size(), before);
}

TEST_F(Cuda, ACallThatRepeatsIsReplayedOnItsOwnTensors) {
  EXPECT_OK(load(kSum));
  std::array inputs = {onDevice(9000, 1.0F), onDevice(9000, 2.0F), onDevice(40, 3.0F)};
  TensorView sum = onDevice(1, 0.0F);
  for (int round = 0; round < 4; ++round) {
    for (const TensorView& x : inputs) {
      EXPECT_OK(enqueue(x, sum));
      EXPECT_OK(program().wait());
      EXPECT_EQ(first(sum), first(x) * x.elements());
    }
  }
  EXPECT_EQ(gpu.graphs, 3);
  EXPECT_EQ(gpu.replays, 9);
  EXPECT_EQ(gpu.launches, 12);

  // A workspace that grows must not be freed under the calls that are still queued.
  EXPECT_OK(enqueue(inputs[0], sum));
  EXPECT_OK(enqueue(onDevice(200000, 1.0F), sum));
  EXPECT_OK(enqueue(inputs[1], sum));
  EXPECT_OK(program().wait());
  EXPECT_EQ(first(sum), 18000);
}

TEST_F(Cuda, ACallCanBePartOfTheCallersOwnGraph) {
  EXPECT_OK(load(kSum));
  CUstream stream = gpu.newStream();
  TensorView x = onDevice(9000, 1.0F);
  TensorView sum = onDevice(1, 0.0F);
  std::optional<Work>& captured = gpu.streamOf(stream).captured;
  captured.emplace();
  EXPECT_SAYS(enqueue(x, sum, stream), "first make one call");
  captured.reset();
  EXPECT_OK(enqueue(x, sum, stream));
  captured.emplace();
  EXPECT_OK(enqueue(x, sum, stream));
  Work graph = *std::exchange(captured, {});
  EXPECT_OK(enqueue(onDevice(200000, 1.0F), sum, stream));
  EXPECT_OK(program().wait(stream));
  for (const auto& work : graph) work();
  EXPECT_EQ(first(sum), 9000);
}

TEST_F(Cuda, TensorsNeedOnlyTheAlignmentOfTheirElements) {
  EXPECT_OK(load(kSum));
  TensorView sum = onDevice(1, 0.0F, 3);
  EXPECT_OK(enqueue(onDevice(5000, 1.0F, 1), sum));
  EXPECT_OK(program().wait());
  EXPECT_EQ(first(sum), 5000);
}

TEST_F(Cuda, RunningOutOfMemoryFailsOneCall) {
  EXPECT_OK(load(kSum));
  TensorView x = onDevice(200000, 1.0F);
  TensorView sum = onDevice(1, 0.0F);
  gpu.largestAllocation = 16;
  EXPECT_SAYS(enqueue(x, sum), "the GPU is out of memory");
  EXPECT_SAYS(model->run({&x, 1}, {&sum, 1}, pool), "cannot allocate 800000 bytes");
  gpu.largestAllocation = SIZE_MAX;
  EXPECT_OK(model->run({&x, 1}, {&sum, 1}, pool));
  EXPECT_EQ(first(sum), 200000);
}

TEST_F(Cuda, ABadIndexFailsTheNextWaitOrCallOnce) {
  EXPECT_OK(load(kGather));
  TensorView good = onDevice(1, 0);
  TensorView bad = onDevice(1, 1);
  TensorView result = onDevice(1, 7);
  EXPECT_OK(enqueue(bad, result));
  EXPECT_OK(program().wait(gpu.newStream()));
  EXPECT_SAYS(program().wait(), "index out of range");
  EXPECT_OK(program().wait());

  EXPECT_OK(enqueue(bad, result));
  std::exchange(gpu.streamOf(nullptr).queued, {}).front()();
  EXPECT_SAYS(enqueue(good, result), "an earlier call failed: kernel 'kernel0'");
  EXPECT_OK(enqueue(good, result));
  EXPECT_OK(program().wait());
  EXPECT_EQ(*static_cast<int32_t*>(result.data), 0);
}

TEST_F(Cuda, ALongRowIsGrantedItsSharedMemory) {
  EXPECT_OK(load(R"(
    !t = tensor<600x16384xf32>
    func.func @center(%x: !t) -> !t {
      %0 = gk.reduce max %x over [1] : !t -> tensor<600x1xf32>
      %1 = gk.broadcast %0 : tensor<600x1xf32> -> !t
      %2 = gk.composite "Softmax"(%x) with {axis = [1]} : (!t) -> !t
      %3 = gk.sub %x, %1 : !t
      %4 = gk.add %2, %3 : !t
      return %4 : !t
    })"));
  EXPECT_GT(gpu.grantedSharedBytes, 64 << 10);
}

TEST_F(Cuda, ProductsMeanTheSameToCublas) {
  constexpr const char* kProducts = R"(
    !a = tensor<2x?x?xf32, #gk.sizes<[2, m, k]>>
    !b = tensor<2x7x?xf32, #gk.sizes<[2, 7, k]>>
    !y = tensor<2x?x7xf32, #gk.sizes<[2, m, 7]>>
    !z = tensor<2x?x5xf32, #gk.sizes<[2, m, 5]>>
    !w = tensor<2x5x5xf32>
    func.func @products(%a: !a, %b: !b, %c: tensor<7x5xf32>, %bias: tensor<5xf32>, %w: !w) -> (!z, !w) {
      %y = gk.composite "BatchMatMul"(%a, %b) with {transpose_b = true} : (!a, !b) -> !y
      %z = gk.composite "MatMul"(%y, %c, %bias) : (!y, tensor<7x5xf32>, tensor<5xf32>) -> !z
      %v = gk.composite "BatchMatMul"(%w, %w) with {transpose_a = true} : (!w, !w) -> !w
      %sum = gk.add %v, %w : !w
      return %z, %sum : !z, !w
    })";
  EXPECT_OK(load(kProducts));
  for (auto [m, k] : {std::pair(3, 4), {3, 4}, {3, 4}, {40, 1}, {3, 4}, {2, 0}, {0, 2}})
    expectToMatchInterpreter({{"m", m}, {"k", k}});
  EXPECT_GT(gpu.replays, 0);
  EXPECT_EQ(gpu.launches, 0);
  EXPECT_EQ(llvm::count(gpu.libraryCalls, "matmul"), gpu.libraryCalls.size());
  EXPECT_OK(load(kProducts, {.tf32 = true}));
  expectToMatchInterpreter({{"m", 3}, {"k", 4}});
  EXPECT_EQ(gpu.libraryCalls.back(), "matmul in tf32");
}

TEST_F(Cuda, ABatchTooLargeForOneCallIsSliced) {
  EXPECT_OK(load(R"(
    !a = tensor<70001x1x3xf32>
    !b = tensor<70001x3x3xf32>
    func.func @products(%a: !a, %b: !b) -> !a {
      %0 = gk.matmul %a, %b : (!a, !b) -> !a
      %1 = gk.add %0, %a : !a
      return %1 : !a
    })"));
  expectToMatchInterpreter();
  EXPECT_EQ(gpu.libraryCalls.size(), 2);
}

TEST_F(Cuda, ConvolutionsMeanTheSameToCudnn) {
  struct Case {
    const char *format, *x, *w, *y, *bias;
    int groups;
    bool tf32;
  };
  for (const Case& one : {Case{"NCHW", "2x4x9x8", "6x4x3x2", "2x6x5x10", "1x6x1x1", 1, false},
                          Case{"NCHW", "2x4x9x8", "6x2x3x2", "2x6x5x10", "1x6x1x1", 2, false},
                          Case{"NHWC", "2x9x8x4", "6x3x2x4", "2x5x10x6", "1x1x1x6", 1, true}}) {
    EXPECT_OK(load(llvm::formatv(R"(
      !x = tensor<{1}xf32>
      !w = tensor<{2}xf32>
      !y = tensor<{3}xf32>
      !b = tensor<{4}xf32>
      func.func @convolve(%x: !x, %w: !w, %b: !b) -> !y {{
        %0 = gk.composite "Conv2D"(%x, %w) with {{format = "{0}", group = {5}, stride = [1, 1, 2, 1],
            dilation = [1, 1, 1, 2], pad_list = [1, 1, 2, 2]} : (!x, !w) -> !y
        %1 = gk.broadcast %b : !b -> !y
        %2 = gk.add %0, %1 : !y
        return %2 : !y
      })",
                                 one.format, one.x, one.w, one.y, one.bias, one.groups),
                   {.tf32 = one.tf32}));
    expectToMatchInterpreter();
    EXPECT_EQ(gpu.libraryCalls.back(), one.tf32 ? "convolution in tf32" : "convolution");
  }
  EXPECT_EQ(gpu.launches, 0);
}

}  // namespace
}  // namespace ingot::test
