/*!
 * \file bounds_test.cc
 * \brief The bounds allow what compiled code may do, and little more.
 */
#include "test/interpreter/example.h"

namespace ingot::test {
namespace {

TEST(Bounds, FunctionsGetFourUlps) {
  Example single("%x: <f32>", "%r = gk.exp %x : <f32>", {{1}});
  EXPECT_TRUE(single.gives({std::exp(1) + 3 * 0x1p-22}));
  EXPECT_FALSE(single.accepts({std::exp(1) + 7 * 0x1p-22}));
  Example wide("%x: <f64>", "%r = gk.exp %x : <f64>", {{1}});
  EXPECT_TRUE(wide.gives({std::exp(1) + 4 * 0x1p-51}));
  EXPECT_FALSE(wide.accepts({std::exp(1) + 16 * 0x1p-51}));
}

TEST(Bounds, MovedDataIsExact) {
  Example example("%x: <f32>", "%r = gk.copy %x : <f32>", {{1}});
  EXPECT_FALSE(example.accepts({1 + 0x1p-23}));
  EXPECT_FALSE(example.accepts({kNan}));
}

TEST(Bounds, SubnormalsMayNotBeFlushed) {
  Example example("%x: <f32>", "%r = gk.mul %x, %x : <f32>", {{0x1.000002p-70}});
  EXPECT_TRUE(example.gives({0x1p-140}));
  EXPECT_FALSE(example.accepts({0}));
}

TEST(Bounds, ProductsMayBeFused) {
  Example example("%x: <f32>, %y: <f32>", R"(
      %square = gk.mul %x, %x : <f32>
      %r = gk.sub %square, %y : <f32>)",
                  {{1 + 0x1p-13}, {1 + 0x1p-12}});
  EXPECT_TRUE(example.accepts({0}));
  EXPECT_TRUE(example.accepts({0x1p-26}));
  EXPECT_FALSE(example.accepts({0x1p-23}));
}

TEST(Bounds, HalvesMayStayWideButCastsRound) {
  Example kept("%x: <f16>, %y: <f16>", R"(
      %sum = gk.add %x, %y : <f16>
      %r = gk.sub %sum, %x : <f16>)",
               {{2048}, {1}});
  EXPECT_TRUE(kept.accepts({0}));
  EXPECT_TRUE(kept.accepts({1}));
  EXPECT_FALSE(kept.accepts({3}));
  Example cast("%x: <f32>", R"(
      %half = gk.cast %x : <f32> -> <f16>
      %r = gk.cast %half : <f16> -> <f32>)",
               {{2049}});
  EXPECT_TRUE(cast.gives({2048}));
  EXPECT_FALSE(cast.accepts({2049}));
}

TEST(Bounds, OverflowOfHalvesIsDoubt) {
  Example example("%x: <f16>", R"(
      %square = gk.mul %x, %x : <f16>
      %r = gk.div %square, %x : <f16>)",
                  {{1000}});
  EXPECT_TRUE(example.accepts({1000}));
  EXPECT_TRUE(example.accepts({kInf}));
  EXPECT_EQ(example.compare({1000}).loose, 1);
}

TEST(Bounds, DoubtFlowsThroughComparisonAndSelect) {
  Example example("%x: <2xf32>, %y: <2xf32>", R"(
      %root = gk.sqrt %x : <2xf32>
      %less = gk.lt %root, %y : <2xf32>
      %r = gk.select %less, %x, %y : <2xf32>)",
                  {{2}, {std::sqrt(2), 1.5}});
  EXPECT_TRUE(example.accepts({2, 2}));
  EXPECT_TRUE(example.accepts({std::sqrt(2), 2}));
  EXPECT_FALSE(example.accepts({2, 1.5}));
  EXPECT_FALSE(example.accepts({3, 2}));
}

TEST(Bounds, DoubtFlowsThroughIntegers) {
  Example example("%x: <2xf32>, %y: <2xf32>", R"(
      %quotient = gk.div %x, %y : <2xf32>
      %whole = gk.cast %quotient : <2xf32> -> <2xi32>
      %r = gk.reduce sum %whole over [0] : <2xi32> -> <1xi32>)",
                  {{21, 22}, {7}});
  EXPECT_TRUE(example.accepts({6}));
  EXPECT_TRUE(example.accepts({5}));
  EXPECT_FALSE(example.accepts({4}));
}

TEST(Bounds, RoundedValuesAreSurelyNotNan) {
  Example example("%x: <2xf32>", R"(
      %log = gk.log %x : <2xf32>
      %r = gk.ne %log, %log : <2xf32>)",
                  {{3, -3}});
  EXPECT_TRUE(example.gives({0, 1}));
}

TEST(Bounds, EitherZeroHasEitherReciprocal) {
  Example example("%x: <f32>, %y: <f32>", R"(
      %zero = gk.max %x, %y : <f32>
      %r = gk.rsqrt %zero : <f32>)",
                  {{0}, {-0.0}});
  EXPECT_TRUE(example.accepts({kInf}));
  EXPECT_TRUE(example.accepts({-kInf}));
}

TEST(Bounds, MismatchNamesTheFirstPosition) {
  Example example("%x: <2x3xf32>", "%r = gk.neg %x : <2x3xf32>", {{1}});
  EXPECT_EQ(example.compare({-1, -1, -1, -1, 7, 8}).mismatch->text,
            "2 of 6 values are wrong, first at [1, 1]: got 7, expected -1 +- 0");
}

}  // namespace
}  // namespace ingot::test
