/*!
 * \file estimator_test.cc
 * \brief The estimator against sums done by hand, and the orderings that fusion relies on.
 */
#include <gtest/gtest.h>

#include "compiler/import/mlir_importer.h"
#include "compiler/target.h"
#include "passes/estimate/scheduler.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using gk::Skeleton;
using gk::Target;

// `!t` is a matrix, `!r` has an element for each row, `!c` for each column, and `!u` is turned.
constexpr StringRef kNegate = "(%x: !t) -> !t { %0 = gk.neg %x : !t return %0 : !t }";
constexpr StringRef kUpdate =
    "(%x: !t) -> (!t {gk.updates = 0}) { %0 = gk.neg %x : !t return %0 : !t }";
constexpr StringRef kPower = "(%x: !t) -> !t { %0 = gk.pow %x, %x : !t return %0 : !t }";
constexpr StringRef kRowSums =
    "(%x: !t) -> !r { %0 = gk.reduce sum %x over [1] : !t -> !r return %0 : !r }";
constexpr StringRef kColumnSums =
    "(%x: !t) -> !c { %0 = gk.reduce sum %x over [0] : !t -> !c return %0 : !c }";
constexpr StringRef kTranspose =
    "(%x: !u) -> !t { %0 = gk.transpose %x [1, 0] : !u -> !t return %0 : !t }";
constexpr StringRef kProduct =
    "(%x: !b) -> !b { %0 = gk.matmul %x, %x : (!b, !b) -> !b return %0 : !b }";

Target gpu(const std::string& name = "sm_90") {
  return llvm::cantFail(describeTarget({.device = Device::kCuda, .gpu = name}));
}

class EstimatorTest : public testing::Test {
 protected:
  EstimatorTest() { context_.loadDialect<gk::GKDialect, func::FuncDialect>(); }

  SmallVector<gk::Space, 1> spaces(StringRef body, int64_t rows, int64_t columns) {
    std::string text = llvm::formatv(
        "!t = tensor<{0}x{1}xf32> !r = tensor<{0}x1xf32> !c = tensor<1x{1}xf32> "
        "!u = tensor<{1}x{0}xf32> !b = tensor<1x{0}x{1}xf32> func.func @graph{2}",
        rows, columns, body);
    ModuleOp module = *modules_.emplace_back(importMlir(text, &context_));
    Block& block = cast<func::FuncOp>(module.getBody()->front()).front();
    return llvm::cantFail(gk::buildSpaces(
        {block.getTerminator()->getOperands(), [](Operation* op) { return op != nullptr; }}));
  }

  Estimate estimate(StringRef body, int64_t rows, int64_t columns, const Target& target = {}) {
    return chooseSchedules(spaces(body, rows, columns), target);
  }

  MLIRContext context_{MLIRContext::Threading::DISABLED};
  std::vector<OwningOpRef<ModuleOp>> modules_;
};

TEST_F(EstimatorTest, ATinyKernelCostsALaunchAndWakesNobody) {
  Target target;
  target.launchMicros = 3;
  target.wakeMicros = 50;
  EXPECT_NEAR(estimate(kNegate, 4, 4, target).micros, 3, 0.05);
}

TEST_F(EstimatorTest, AHugeSumTakesItsBytesOverTheBandwidthThatBinds) {
  double bytes = 4.0 * 65536 * 4096;
  for (int64_t cores : {1, 64}) {
    Target target;
    target.cores = cores;
    double expected =
        bytes / (cores == 1 ? target.memoryBytesPerMicro : target.allMemoryLoadBytesPerMicro);
    EXPECT_NEAR(estimate(kRowSums, 65536, 4096, target).micros / expected, 1, 0.1) << cores;
  }
}

TEST_F(EstimatorTest, AHugeProductRunsNearThePeak) {
  for (const Target& target : {Target(), gpu()}) {
    double least = 2 * std::pow(8192, 3) / peakOperationsPerMicro(target);
    double micros = estimate(kProduct, 8192, 8192, target).micros;
    EXPECT_GE(micros, least);
    EXPECT_LE(micros, 1.6 * least);
  }
}

TEST_F(EstimatorTest, BytesCostMoreAtEachLevelFurtherOut) {
  Target target;
  target.cores = 1;
  double before = 0;
  for (int64_t rows : {32, 1024, 65536}) {
    double each =
        workMicros(estimate(kRowSums, rows, 1024, target).demand) / static_cast<double>(rows);
    EXPECT_GT(each, 1.2 * before) << rows;
    before = each;
  }
}

TEST_F(EstimatorTest, TimeGrowsWithSizeAndNeverLeaps) {
  for (const Target& target : {Target(), gpu()}) {
    for (StringRef body : {kNegate, kPower, kRowSums, kColumnSums}) {
      double before = estimate(body, 16, 256, target).micros;
      for (int64_t rows = 20; rows < 1'000'000; rows += rows / 4) {
        double micros = estimate(body, rows, 256, target).micros;
        EXPECT_GT(micros, 0.7 * before) << body.str() << rows;
        EXPECT_LT(micros, 2.2 * before) << body.str() << rows;
        before = micros;
      }
    }
  }
}

TEST_F(EstimatorTest, ArithmeticAndShortRowsCostMoreThanTheirBytes) {
  auto work = [&](StringRef body, int64_t rows, int64_t columns) {
    return workMicros(estimate(body, rows, columns).demand);
  };
  EXPECT_GT(work(kPower, 256, 1024), 4 * work(kNegate, 256, 1024));
  EXPECT_GT(work(kRowSums, 32768, 8), 2 * work(kRowSums, 256, 1024));
}

TEST_F(EstimatorTest, AnUpdateInPlaceSparesTheReadOfItsResult) {
  gk::Schedule ordinary;
  auto micros = [&](StringRef body) {
    return launchMicros(demandOf(spaces(body, 65536, 1024).front(), ordinary, {}), {});
  };
  EXPECT_LT(micros(kUpdate), 0.8 * micros(kNegate));
}

TEST_F(EstimatorTest, TheRestOfTheGraphPushesAKernelsDataOutOfTheCache) {
  StringRef crowded =
      "(%x: !t, %y: tensor<99999999xf32>) -> !t { %0 = gk.neg %x : !t return %0 : !t }";
  EXPECT_GT(estimate(crowded, 512, 1024).micros, 1.5 * estimate(kNegate, 512, 1024).micros);
}

TEST_F(EstimatorTest, APackNeverCostsMoreThanItsMembersAlone) {
  Target wide;
  wide.cores = 64;
  for (const Target& target : {Target(), wide, gpu()}) {
    std::vector<Estimate> members;
    for (StringRef body : {kNegate, kPower, kRowSums, kColumnSums, kTranspose}) {
      for (int64_t rows : {1, 7, 100, 3000, 200000})
        members.push_back(estimate(body, rows, 96, target));
    }
    for (const Estimate& a : members) {
      for (const Estimate& b : members) {
        Demand both = a.demand;
        both += b.demand;
        EXPECT_LE(launchMicros(both, target), a.micros + b.micros);
        EXPECT_GE(launchMicros(both, target), std::max(a.micros, b.micros));
      }
    }
  }
}

TEST_F(EstimatorTest, OnlyAReductionThatLeavesCoresIdleIsSplit) {
  for (const Target& target : {Target(), gpu()}) {
    EXPECT_TRUE(estimate(kRowSums, 1, 1 << 24, target).schedules[0].split);
    EXPECT_TRUE(estimate(kColumnSums, 1 << 20, 32, target).schedules[0].split);
    EXPECT_FALSE(estimate(kRowSums, 16384, 1024, target).schedules[0].split);
    EXPECT_FALSE(estimate(kRowSums, 1, 1024, target).schedules[0].split);
  }
  Target single;
  single.cores = 1;
  EXPECT_FALSE(estimate(kRowSums, 1, 1 << 24, single).schedules[0].split);
}

TEST_F(EstimatorTest, LargeResultsStreamUnlessTheSharedCacheHoldsThem) {
  Target target;
  target.sharedCacheBytes = int64_t{8} << 20;
  EXPECT_TRUE(estimate(kNegate, 4096, 1024, target).schedules[0].stream);
  target.sharedCacheBytes = int64_t{256} << 20;
  EXPECT_FALSE(estimate(kNegate, 4096, 1024, target).schedules[0].stream);
}

TEST_F(EstimatorTest, ALargeTranspositionGoesThroughTiles) {
  for (const Target& target : {Target(), gpu()})
    EXPECT_EQ(estimate(kTranspose, 4096, 4096, target).schedules[0].skeleton, Skeleton::Transpose);
}

TEST_F(EstimatorTest, AGpuCopiesAtTheBandwidthOfItsMemory) {
  double bytes = 4.0 * 65536 * 4096;
  for (auto [name, perMicro] : {std::pair("sm_80", 2039e3), {"sm_86", 600e3}, {"sm_90", 3350e3}}) {
    Estimate copy = estimate(kNegate, 65536, 4096, gpu(name));
    EXPECT_NEAR(2 * bytes / copy.micros / perMicro, 0.9, 0.05) << name;
    EXPECT_NEAR(copyMicros(bytes, gpu(name)) / copy.micros, 1, 0.05) << name;
    // A block is 256 threads, each with four loads of 16 bytes.
    EXPECT_EQ(copy.demand.tasks, bytes / 16384);
  }
}

TEST_F(EstimatorTest, OnlyACastInsideAProductsKernelPutsItOnTensorCores) {
  gk::Space fused =
      spaces(
          "(%x: tensor<1x4096x4096xf16>) -> !b { %0 = gk.cast %x : tensor<1x4096x4096xf16> -> !b "
          "%1 = gk.matmul %0, %0 : (!b, !b) -> !b return %1 : !b }",
          4096, 4096)
          .front();
  gk::Body apart{{fused.stores.front().value}, [](Operation* op) { return isa<gk::MatMulOp>(op); }};
  EXPECT_GT(chooseSchedules(llvm::cantFail(gk::buildSpaces(apart)), gpu()).micros,
            2 * chooseSchedules(fused, gpu()).micros);
}

TEST(GpuTest, PeaksAreThoseOfTheDataSheets) {
  for (auto [name, teraflops] :
       {std::pair("sm_80", 19.5), {"sm_86", 31.2}, {"sm_89", 91.6}, {"sm_90", 66.9}}) {
    EXPECT_NEAR(peakOperationsPerMicro(gpu(name)) / 1e6, teraflops, 0.1) << name;
  }
}

}  // namespace
}  // namespace ingot::passes
