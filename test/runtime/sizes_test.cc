/*!
 * \file sizes_test.cc
 * \brief The arithmetic of the size program, and its requirements.
 */
#include "runtime/sizes.h"

#include <gtest/gtest.h>

#include <limits>
#include <optional>

#include "test/runtime/plans.h"

namespace ingot::test {
namespace {

using namespace runtime;
using enum SizeOp::Kind;

constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();

std::optional<int64_t> compute(SizeOp::Kind kind, int64_t a, int64_t b) {
  Plan plan{.sizeProgram = {{kConstant, a}, {kConstant, b}, {kind, 0, 1}}};
  Result<std::vector<int64_t>> sizes = evaluateSizes(plan, {});
  return sizes.ok() ? std::optional(sizes->back()) : std::nullopt;
}

TEST(Sizes, Arithmetic) {
  EXPECT_EQ(compute(kAdd, 7, -2), 5);
  EXPECT_EQ(compute(kMul, 1 << 30, 8), int64_t{1} << 33);
  EXPECT_EQ(compute(kMin, 7, 2), 2);
  EXPECT_EQ(compute(kMax, 7, 2), 7);
}

TEST(Sizes, DivisionRoundsDownAndNeverTraps) {
  EXPECT_EQ(compute(kFloorDiv, 7, 2), 3);
  EXPECT_EQ(compute(kFloorDiv, -7, 2), -4);
  EXPECT_EQ(compute(kFloorDiv, 7, 0), 0);
  EXPECT_EQ(compute(kMod, -7, 2), 1);
  EXPECT_EQ(compute(kMod, 7, -2), -1);
  EXPECT_EQ(compute(kMod, 7, 0), 0);
  EXPECT_EQ(compute(kMod, kLowest, -1), 0);
}

TEST(Sizes, OverflowIsAnError) {
  EXPECT_EQ(compute(kAdd, kLowest, -1), std::nullopt);
  EXPECT_EQ(compute(kFloorDiv, kLowest, -1), std::nullopt);
  EXPECT_EQ(evaluateSizes(squaredSumPlan(), Shape{int64_t{1} << 62}).message(),
            "a size overflows 64 bits (with n = 4611686018427387904 from input 'x')");
}

TEST(Sizes, RequirementsShowTheSizesGiven) {
  Plan plan = squaredSumPlan();
  plan.requirements = {{Requirement::Kind::kAtMost, kRows, kFour, "Slice needs few rows"},
                       {Requirement::Kind::kEqual, kRows, kFour, "Reshape needs four rows"}};
  EXPECT_EQ(evaluateSizes(plan, Shape{4}).message(), "");
  EXPECT_EQ(evaluateSizes(plan, Shape{5}).message(),
            "Slice needs few rows: 5 exceeds 4 (with n = 5 from input 'x')");
  EXPECT_EQ(evaluateSizes(plan, Shape{3}).message(),
            "Reshape needs four rows: 3 differs from 4 (with n = 3 from input 'x')");
}

}  // namespace
}  // namespace ingot::test
