/*!
 * \file elementwise_test.cc
 * \brief The interpreter's elementwise ops against values worked out by hand.
 */
#include "test/interpreter/example.h"
#include "test/interpreter/values.h"

namespace ingot::test {
namespace {

std::string typeOf(const Numbers& numbers, const std::string& element) {
  return " <" + std::to_string(numbers.size()) + "x" + element + ">";
}

Example unary(const std::string& op, const std::string& element, const Numbers& a) {
  std::string type = typeOf(a, element);
  return {"%a:" + type, "%r = gk." + op + " %a :" + type, {a}};
}

Example binary(const std::string& op, const std::string& element, const Numbers& a,
               const Numbers& b) {
  std::string type = typeOf(a, element);
  return {"%a:" + type + ", %b:" + type, "%r = gk." + op + " %a, %b :" + type, {a, b}};
}

Example cast(const std::string& from, const std::string& to, const Numbers& a) {
  return {
      "%a:" + typeOf(a, from), "%r = gk.cast %a :" + typeOf(a, from) + " ->" + typeOf(a, to), {a}};
}

TEST(Elementwise, MaxAndMinKeepNan) {
  EXPECT_TRUE(binary("max", "f32", {kNan, 1, 3}, {2, kNan, -kInf}).gives({kNan, kNan, 3}));
  EXPECT_TRUE(binary("min", "f32", {kNan, 1, 3}, {2, kNan, -kInf}).gives({kNan, kNan, -kInf}));
  EXPECT_FALSE(binary("max", "f32", {kNan}, {2}).accepts({2}));
}

TEST(Elementwise, SelectIgnoresTheOtherSide) {
  Example example("%c: <2xi1>, %a: <2xf32>, %b: <2xf32>", R"(
      %root = gk.sqrt %a : <2xf32>
      %r = gk.select %c, %root, %b : <2xf32>)",
                  {{0, 1}, {-1}, {2}});
  EXPECT_TRUE(example.gives({2, kNan}));
}

TEST(Elementwise, InfinitiesDoNotCancel) {
  EXPECT_TRUE(binary("mul", "f32", {kInf, kInf}, {0, -2}).gives({kNan, -kInf}));
  EXPECT_TRUE(binary("sub", "f32", {kInf, kInf}, {kInf, 1}).gives({kNan, kInf}));
  EXPECT_TRUE(binary("div", "f32", {0, 1, 1}, {0, -0.0, kInf}).gives({kNan, -kInf, 0}));
}

TEST(Elementwise, Powers) {
  EXPECT_TRUE(binary("pow", "f32", {-2, -2, 0, -2}, {2, 3, 0, 0.5}).gives({4, -8, 1, kNan}));
}

TEST(Elementwise, Functions) {
  EXPECT_TRUE(unary("exp", "f32", {1, 100, -200, -kInf}).gives({2.7182818, kInf, 0, 0}));
  EXPECT_TRUE(unary("log", "f32", {2, 0, -1}).gives({0.69314718, -kInf, kNan}));
  EXPECT_TRUE(unary("tanh", "f32", {100, 0.5}).gives({1, 0.46211716}));
  EXPECT_TRUE(unary("rsqrt", "f16", {4, 0}).gives({0.5, kInf}));
  EXPECT_TRUE(unary("erfc", "f64", {1}).gives({0.15729920705028513}));
  EXPECT_TRUE(unary("floor", "bf16", {-0.5, 2.5}).gives({-1, 2}));
  EXPECT_TRUE(binary("atan2", "f32", {1, -0.0}, {0, -1}).gives({1.5707963, -3.1415927}));
}

TEST(Elementwise, SignedZero) {
  EXPECT_TRUE(binary("add", "f32", {-0.0, -0.0}, {0, -0.0}).gives({0, -0.0}));
  EXPECT_FALSE(binary("add", "f32", {-0.0}, {0}).accepts({-0.0}));
  EXPECT_FALSE(unary("neg", "f32", {0}).accepts({0}));
  EXPECT_TRUE(binary("max", "f32", {0, 0}, {-0.0, -0.0}).gives({0, -0.0}));
}

TEST(Elementwise, IntegerDivisionNeverTraps) {
  constexpr double kMin = -2147483648.0;
  EXPECT_TRUE(binary("div", "i32", {-7, 1, kMin}, {2, 0, -1}).gives({-3, 0, kMin}));
  EXPECT_TRUE(binary("rem", "i32", {-7, 7, 1, kMin}, {2, -2, 0, -1}).gives({-1, 1, 0, 0}));
  EXPECT_TRUE(binary("div", "i64", {-0x1p63}, {-1}).gives({-0x1p63}));
  EXPECT_TRUE(binary("rem", "f32", {-7}, {2}).gives({-1}));
}

TEST(Elementwise, IntegersWrapAndKeepTheirSignedness) {
  EXPECT_TRUE(binary("add", "i8", {127}, {1}).gives({-128}));
  EXPECT_TRUE(binary("div", "ui8", {200}, {3}).gives({66}));
  EXPECT_TRUE(binary("lt", "ui64", {-1, 1}, {1, -1}).gives({0, 1}));
  EXPECT_TRUE(unary("abs", "i16", {-32768, -3}).gives({-32768, 3}));
}

TEST(Elementwise, IntegersAvoidFloats) {
  Example example = binary("add", "i64", {0x1p53}, {1});
  EXPECT_EQ(example.elements()[0].integer, 9007199254740993);
  EXPECT_FALSE(example.accepts({0x1p53}));
}

TEST(Elementwise, Casts) {
  EXPECT_TRUE(cast("f32", "i8", {2.7, -2.7, 300, -kInf, kNan}).gives({2, -2, 127, -128, 0}));
  EXPECT_TRUE(cast("f32", "ui64", {-1, 1e30}).gives({0, -1}));
  EXPECT_TRUE(cast("f32", "f16", {2049, 2051, 65520, 0x1p-25, 0x1.8p-24})
                  .gives({2048, 2052, kInf, 0, 0x1p-23}));
  EXPECT_TRUE(cast("f32", "bf16", {257, 259}).gives({256, 260}));
  EXPECT_TRUE(cast("i32", "i8", {200}).gives({-56}));
  EXPECT_TRUE(cast("i32", "i1", {2, 256, 0}).gives({1, 1, 0}));
  EXPECT_TRUE(cast("f32", "i1", {0.5, kNan, -0.0}).gives({1, 1, 0}));
}

TEST(Elementwise, WideIntegersRoundOnce) {
  Example example = cast("i64", "f32", {0});
  setBits(example.inputs()[0], 0, (uint64_t{1} << 60) + (uint64_t{1} << 36) + 1);
  EXPECT_TRUE(example.gives({0x1p60 + 0x1p37}));
}

TEST(Elementwise, TrueIsTheByteOne) {
  EXPECT_TRUE(unary("not", "i1", {0, 1}).gives({1, 0}));
  EXPECT_FALSE(unary("not", "i1", {0}).accepts({255}));
}

TEST(Elementwise, ComplexParts) {
  Example example("%z: <2xcomplex<f32>>", R"(
      %real = gk.real %z : <2xcomplex<f32>>
      %imag = gk.imag %z : <2xcomplex<f32>>
      %r = gk.complex %imag, %real : <2xcomplex<f32>>)",
                  {{1, 2, 3, 4}});
  EXPECT_TRUE(example.gives({2, 1, 4, 3}));
  EXPECT_FALSE(example.accepts({2, 1, 4, 4}));
}

}  // namespace
}  // namespace ingot::test
