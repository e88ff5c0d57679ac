/*!
 * \file reduction_test.cc
 * \brief The interpreter's reductions, scans, scatters and matrix products.
 */
#include "llvm/Support/FormatVariadic.h"
#include "test/interpreter/example.h"

namespace ingot::test {
namespace {

Example reduceAll(const char* combiner, const char* element, int64_t length, const Numbers& x) {
  return {llvm::formatv("%x: <{0}x{1}>", length, element),
          llvm::formatv("%r = gk.reduce {0} %x over [0] : <{1}x{2}> -> <1x{2}>", combiner, length,
                        element),
          {x}};
}

Example matmul(const char* element, int m, int k, int n, const Numbers& a, const Numbers& b) {
  std::string lhs = llvm::formatv(" <1x{0}x{1}x{2}>", m, k, element);
  std::string rhs = llvm::formatv(" <1x{0}x{1}x{2}>", k, n, element);
  std::string result = llvm::formatv(" <1x{0}x{1}x{2}>", m, n, element);
  return {"%a:" + lhs + ", %b:" + rhs,
          "%r = gk.matmul %a, %b : (" + lhs + "," + rhs + ") ->" + result,
          {a, b}};
}

TEST(Reduction, NoElements) {
  EXPECT_TRUE(reduceAll("sum", "f32", 0, {}).gives({0}));
  EXPECT_TRUE(reduceAll("prod", "f32", 0, {}).gives({1}));
  EXPECT_TRUE(reduceAll("max", "f32", 0, {}).gives({-kInf}));
  EXPECT_TRUE(reduceAll("max", "i8", 0, {}).gives({-128}));
  EXPECT_TRUE(reduceAll("min", "ui8", 0, {}).gives({255}));
  EXPECT_TRUE(reduceAll("min", "i1", 0, {}).gives({1}));
  EXPECT_TRUE(matmul("f32", 2, 0, 2, {}, {}).gives({0, 0, 0, 0}));
}

TEST(Reduction, SpecialValues) {
  EXPECT_TRUE(reduceAll("max", "f32", 3, {1, kNan, 3}).gives({kNan}));
  EXPECT_TRUE(reduceAll("max", "f32", 17, {-2}).gives({-2}));
  EXPECT_TRUE(reduceAll("sum", "f32", 3, {1, kInf, 3}).gives({kInf}));
  EXPECT_TRUE(reduceAll("sum", "f32", 3, {-kInf, kInf, 3}).gives({kNan}));
  EXPECT_TRUE(reduceAll("prod", "f32", 3, {0, kInf, 3}).gives({kNan}));
  EXPECT_TRUE(reduceAll("prod", "f32", 3, {1.5, -2, 3}).gives({-9}));
}

TEST(Reduction, LongSumsMayNotStall) {
  Example ones("", R"(
      %x = gk.constant(1.0 : f32) : <33554432xf32>
      %r = gk.reduce sum %x over [0] : <33554432xf32> -> <1xf32>)");
  reference::Element sum = ones.elements()[0];
  EXPECT_EQ(sum.real, 33554432);
  EXPECT_LT(sum.error, 1e-4 * sum.real);
  EXPECT_TRUE(reduceAll("sum", "f16", 4096, {1}).gives({4096}));
  EXPECT_FALSE(reduceAll("sum", "f16", 4096, {1}).accepts({2048}));
}

TEST(Reduction, WholeNumbersSumExactly) {
  Example example = reduceAll("sum", "f32", 1000001, {1, -1});
  EXPECT_TRUE(example.gives({1}));
  EXPECT_FALSE(example.accepts({0}));
}

TEST(Reduction, ScatteredAxes) {
  Numbers x = {1, 2, 3, 4, 5, 6, 7, 8};
  auto over = [&](const std::string& axes, const std::string& shape) {
    return Example("%x: <2x2x2xi32>",
                   "%r = gk.reduce sum %x over " + axes + " : <2x2x2xi32> -> <" + shape + "xi32>",
                   {x});
  };
  EXPECT_TRUE(over("[0, 2]", "1x2x1").gives({14, 22}));
  EXPECT_TRUE(over("[1]", "2x1x2").gives({4, 6, 12, 14}));
}

TEST(Reduction, LongColumns) {
  Example example("%x: <40000x3xi64>",
                  "%r = gk.reduce sum %x over [0] : <40000x3xi64> -> <1x3xi64>", {{1, 2, 3}});
  EXPECT_TRUE(example.gives({40000, 80000, 120000}));
}

TEST(Reduction, Softmax) {
  Example example("%x: <3x2xf32>", R"(
      %max = gk.reduce max %x over [1] : <3x2xf32> -> <3x1xf32>
      %maxes = gk.broadcast %max : <3x1xf32> -> <3x2xf32>
      %shifted = gk.sub %x, %maxes : <3x2xf32>
      %exp = gk.exp %shifted : <3x2xf32>
      %sum = gk.reduce sum %exp over [1] : <3x2xf32> -> <3x1xf32>
      %sums = gk.broadcast %sum : <3x1xf32> -> <3x2xf32>
      %r = gk.div %exp, %sums : <3x2xf32>)",
                  {{1000, 1001, -kInf, 0, -kInf, -kInf}});
  EXPECT_TRUE(example.gives({0.26894142, 0.73105858, 0, 1, kNan, kNan}));
  EXPECT_FALSE(example.accepts({0.26894142, 0.73106, 0, 1, kNan, kNan}));
}

TEST(Reduction, Scan) {
  auto scan = [](const std::string& combiner, const std::string& axis) {
    return Example("%x: <2x3xf32>",
                   "%r = gk.scan " + combiner + " %x axis " + axis + " : <2x3xf32> -> <2x3xf32>",
                   {{1, 2, 3, 4, 5, 6}});
  };
  EXPECT_TRUE(scan("sum", "1").gives({1, 3, 6, 4, 9, 15}));
  EXPECT_TRUE(scan("prod", "0").gives({1, 2, 3, 4, 10, 18}));
}

TEST(Reduction, ScatterAdd) {
  auto scatter = [](const Numbers& indices) {
    return Example("%x: <2x2xf32>, %i: <3xi32>, %u: <3x2xf32>",
                   "%r = gk.scatter sum %x[%i], %u : (<2x2xf32>, <3xi32>, <3x2xf32>) -> <2x2xf32>",
                   {{100, 200, 300, 400}, indices, {1, 2, 3, 4, 5, 6}});
  };
  EXPECT_TRUE(scatter({1, 0, 1}).gives({103, 204, 306, 408}));
  EXPECT_EQ(scatter({1, 2, 1}).failure(), "an index is out of range");
}

TEST(Reduction, MatMul) {
  Numbers a = {1, 2, 3, 4, 5, 6};
  EXPECT_TRUE(matmul("f32", 2, 3, 2, a, a).gives({22, 28, 49, 64}));
  EXPECT_TRUE(matmul("i8", 2, 3, 2, a, {10, 20, 30, 40, 50, 60}).gives({-36, 24, -22, -128}));
  EXPECT_TRUE(matmul("f32", 2, 2, 1, {0, 1, 2, 1}, {kInf, 1}).gives({kNan, kInf}));
}

TEST(Reduction, MatMulOverSeveralTiles) {
  constexpr int kRows = 131;
  constexpr int kDepth = 70;
  constexpr int kColumns = 141;
  Numbers a(kRows * kDepth);
  Numbers b(kDepth * kColumns);
  Numbers product(kRows * kColumns);
  for (auto [i, x] : llvm::enumerate(a)) x = static_cast<double>(i * i % 23) / 8;
  for (auto [i, x] : llvm::enumerate(b)) x = static_cast<double>(i * 7 % 19) - 9;
  for (auto [i, x] : llvm::enumerate(product)) {
    for (int k = 0; k < kDepth; ++k)
      x += a[i / kColumns * kDepth + k] * b[k * kColumns + i % kColumns];
  }
  Example example = matmul("f32", kRows, kDepth, kColumns, a, b);
  EXPECT_TRUE(example.gives(product));
  product.back() += 0.01;
  EXPECT_FALSE(example.accepts(product));
}

}  // namespace
}  // namespace ingot::test
