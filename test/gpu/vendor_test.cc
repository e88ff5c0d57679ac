/*!
 * \file vendor_test.cc
 * \brief The CUDA runtime's use of cuDNN's attention, cuSOLVER and NCCL, on stand-ins.
 */
#include "runtime/ranks/job.h"
#include "test/gpu/cuda_fixture.h"

namespace ingot::test {
namespace {

TEST_F(Cuda, CudnnHasAnEngineForAttentionAndItMeansTheSame) {
  // Keys and values have half the heads, and the queries lie with their heads joined.
  constexpr const char* kAttention = R"(
    !q = tensor<2x4x{0}x16xf16>
    !k = tensor<2x4x{1}x16xf16>
    !few = tensor<2x2x1x{1}x16xf16>
    !all = tensor<2x2x2x{1}x16xf16>
    !s = tensor<2x4x{0}x{1}xf16>
    !joined = tensor<2x{0}x4x16xf16>
    func.func @attend(%x: !joined, %keys: !few, %values: !few, %bias: tensor<2x1x{0}x{1}xf16>) -> !joined {{
      %q = gk.transpose %x [0, 2, 1, 3] : !joined -> !q
      %0 = gk.broadcast %keys : !few -> !all
      %k = gk.reshape %0 : !all -> !k
      %1 = gk.broadcast %values : !few -> !all
      %v = gk.reshape %1 : !all -> !k
      %2 = gk.composite "BatchMatMul"(%q, %k) with {{transpose_b = true} : (!q, !k) -> !s
      %scale = gk.constant(0.25 : f16) : !s
      %scaled = gk.mul %2, %scale : !s
      %3 = gk.broadcast %bias : tensor<2x1x{0}x{1}xf16> -> !s
      %biased = gk.add %scaled, %3 : !s
      %p = gk.composite "Softmax"(%{2}) : (!s) -> !s
      %4 = gk.composite "BatchMatMul"(%p, %v) : (!s, !k) -> !q
      %y = gk.transpose %4 [0, 2, 1, 3] : !q -> !joined
      return %y : !joined
    })";
  for (auto [capability, queries, keys, scores] :
       {std::tuple(90, 5, 7, "biased"), {80, 1, 9, "scaled"}}) {
    gpu.capability = capability;
    gpu.libraryCalls.clear();
    EXPECT_OK(load(llvm::formatv(kAttention, queries, keys, scores),
                   {.gpu = "sm_" + std::to_string(capability)}));
    expectToMatchInterpreter();
    EXPECT_EQ(gpu.libraryCalls, std::vector<std::string>{"attention"});
  }
}

TEST_F(Cuda, FactorisationsMeanTheSameToCusolver) {
  EXPECT_OK(load(R"(
    !a = tensor<2x64x64xf64>
    !b = tensor<2x64x70xf64>
    !d = tensor<2x64xf64>
    !q = tensor<2x64x134xf64>
    !e = tensor<2x65x64xf64>
    func.func @factor(%a: !a, %b: !b) -> (!a, !b, !a, !d, !q, !e) {
      %0 = gk.routine cholesky(%a) : (!a) -> !a
      %1 = gk.routine substitute(%a, %b) : (!a, !b) -> !b
      %2 = gk.routine invert(%a) : (!a) -> !a
      %3 = gk.routine pivots(%a) : (!a) -> !d
      %4 = gk.routine orthogonalize(%b) : (!b) -> !q
      %5 = gk.routine eigen(%a) : (!a) -> !e
      return %0, %1, %2, %3, %4, %5 : !a, !b, !a, !d, !q, !e
    })"));
  std::vector<runtime::Tensor> tensors = llvm::cantFail(makeInputs(model->plan(), {}, 0, pool));
  std::span<double> a = tensors[0].as<double>();
  for (int row = 0; row < 128; ++row) a[row * 64 + row % 64] = 70;
  a[1] = 100;  // It makes a swap, in the triangle that only the LU factors read.
  std::vector<TensorView> inputs = runtime::viewsOf(tensors);
  Model host = llvm::cantFail(compileModel(graph(), {}));
  runtime::Outputs actual = std::move(*model->allocateOutputs(inputs));
  runtime::Outputs expected = std::move(*host.allocateOutputs(inputs));
  EXPECT_OK(model->run(inputs, actual.views, pool));
  EXPECT_OK(host.run(inputs, expected.views, pool));
  for (auto [position, own, wanted] : llvm::enumerate(actual.views, expected.views)) {
    for (int64_t i = 0; i < own.elements(); ++i) {
      double x = static_cast<double*>(own.data)[i];
      double y = static_cast<double*>(wanted.data)[i];
      // Either sign makes an eigenvector.
      ASSERT_NEAR(position == 5 ? std::abs(x) : x, position == 5 ? std::abs(y) : y, 1e-9)
          << position;
    }
  }
  for (const char* routine : {"potrf", "trsm", "getrs", "orgqr", "syevd"})
    EXPECT_EQ(llvm::count(gpu.libraryCalls, routine), 2) << routine;

  a.back() = -70;
  EXPECT_SAYS(model->run(inputs, actual.views, pool), "matrix 1 is not positive definite");
}

TEST_F(Cuda, CollectivesMeanTheSameToNccl) {
  if (!runtime::findJob().isLaunched) GTEST_SKIP() << "test/sharding/nccl.test runs it";
  for (int extent : {6, 7}) {
    gpu.libraryCalls.clear();
    EXPECT_OK(load(llvm::formatv(R"(
      !x = tensor<{0}x{0}xf32>
      !r = tensor<1x{0}xf32>
      func.func @exchange(%x: !x {{gk.sharding = ["r", unit]}) -> (!r, !r, !r {{gk.sharding = [unit, "r"]},
          !x {{gk.sharding = [unit, "r"]}) attributes {{gk.mesh = [{{r = 2}], gk.whole} {{
        %0 = gk.reduce max %x over [0] : !x -> !r
        %1 = gk.reduce sum %x over [0] : !x -> !r
        %2 = gk.neg %x : !x
        %3 = gk.reduce sum %2 over [0] : !x -> !r
        return %0, %1, %3, %x : !r, !r, !r, !x
      })",
                                 extent)));
    for (int call = 0; call < 3; ++call) expectToMatchInterpreter();
    for (const char* name : {"allreduce", "send", extent == 6 ? "allgather" : "broadcast",
                             extent == 6 ? "reducescatter" : "reduce"})
      EXPECT_TRUE(llvm::is_contained(gpu.libraryCalls, name)) << name;
  }
}

}  // namespace
}  // namespace ingot::test
