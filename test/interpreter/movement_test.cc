/*!
 * \file movement_test.cc
 * \brief The interpreter's views, concatenation and gather against values worked out by hand.
 */
#include "llvm/Support/FormatVariadic.h"
#include "test/interpreter/example.h"

namespace ingot::test {
namespace {

TEST(Movement, SlicesStepBackwards) {
  Numbers x = {0, 1, 2, 3, 4};
  EXPECT_TRUE(Example("%x: <5xf32>", "%r = gk.slice %x from [3] by [-1] : <5xf32> -> <3xf32>", {x})
                  .gives({3, 2, 1}));
  EXPECT_TRUE(Example("%x: <5xf32>", "%r = gk.slice %x from [4] by [-2] : <5xf32> -> <3xf32>", {x})
                  .gives({4, 2, 0}));
}

TEST(Movement, TransposeNamesTheSourceAxes) {
  Example example("%x: <2x2x3xi32>", "%r = gk.transpose %x [2, 0, 1] : <2x2x3xi32> -> <3x2x2xi32>",
                  {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}});
  EXPECT_TRUE(example.gives({0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11}));
}

TEST(Movement, Windows) {
  Example example("%x: <7xi8>", "%r = gk.window %x axis 0 step 3 dilation 2 : <7xi8> -> <2x2xi8>",
                  {{0, 1, 2, 3, 4, 5, 6}});
  EXPECT_TRUE(example.gives({0, 2, 3, 5}));
}

TEST(Movement, ConcatPadsAndSkipsEmptyOperands) {
  Example example("%x: <2x2xf16>, %none: <2x0xf16>", R"(
      %pad = gk.constant(9.0 : f16) : <2x1xf16>
      %r = gk.concat %pad, %none, %x axis 1 : <2x1xf16>, <2x0xf16>, <2x2xf16> -> <2x3xf16>)",
                  {{1, 2, 3, 4}, {}});
  EXPECT_TRUE(example.gives({9, 1, 2, 9, 3, 4}));
}

TEST(Movement, Gather) {
  auto gather = [](const Numbers& indices) {
    return Example("%x: <2x3xf32>, %i: <2xi32>",
                   "%r = gk.gather %x[%i] axis 1 : (<2x3xf32>, <2xi32>) -> <2x2xf32>",
                   {{1, 2, 3, 4, 5, 6}, indices});
  };
  EXPECT_TRUE(gather({2, 0}).gives({3, 1, 6, 4}));
  EXPECT_EQ(gather({3, 0}).failure(), "an index is out of range");
  EXPECT_EQ(gather({0, -1}).failure(), "an index is out of range");
}

TEST(Movement, DynamicSizeOfOneBroadcasts) {
  auto broadcast = [](int64_t n) {
    return Example("%x: <?xf32, #gk.sizes<[n]>>",
                   "%r = gk.broadcast %x : <?xf32, #gk.sizes<[n]>> -> <3xf32>", {{10, 20, 30}},
                   {{"n", n}});
  };
  EXPECT_TRUE(broadcast(1).gives({10, 10, 10}));
  EXPECT_TRUE(broadcast(3).gives({10, 20, 30}));
  EXPECT_NE(broadcast(2).failure().find("cannot broadcast"), std::string::npos);
}

TEST(Movement, IotaAndExtent) {
  Example example("%x: <?xf32, #gk.sizes<[n]>>", R"(
      %position = gk.iota axis 0 : <2x2xi64>
      %size = gk.extent [2 * n + 1] : <2x2xi64>
      %r = gk.add %position, %size : <2x2xi64>)",
                  {{0}}, {{"n", 5}});
  EXPECT_TRUE(example.gives({11, 11, 12, 12}));
}

TEST(Movement, OffsetsPass32Bits) {
  Example example("", R"(
      %all = gk.iota axis 0 : <2500000000xi64>
      %square = gk.reshape %all : <2500000000xi64> -> <50000x50000xi64>
      %r = gk.slice %square from [49999, 49999] by [1, 1] : <50000x50000xi64> -> <1x1xi64>)");
  EXPECT_TRUE(example.gives({2499999999}));
}

TEST(Movement, ShiftedSumsTakeLinearTime) {
  std::string body;
  for (int i = 0; i < 40; ++i) {
    body += llvm::formatv(R"(
        %a{0} = gk.slice %x{0} from [0] by [1] : <{2}xi64> -> <{3}xi64>
        %b{0} = gk.slice %x{0} from [1] by [1] : <{2}xi64> -> <{3}xi64>
        %x{1} = gk.add %a{0}, %b{0} : <{3}xi64>)",
                          i, i + 1, 42 - i, 41 - i);
  }
  EXPECT_TRUE(Example("%x0: <42xi64>", body, {{1}}).gives({0x1p40, 0x1p40}));
}

TEST(Movement, LongChainsNeedNoStack) {
  std::string body;
  for (int i = 0; i < 20000; ++i) {
    body += llvm::formatv("%x{1} = gk.add %x{0}, %x0 : <3xi32>\n", i, i + 1);
  }
  EXPECT_TRUE(Example("%x0: <3xi32>", body, {{1, 2, 3}}).gives({20001, 40002, 60003}));
}

}  // namespace
}  // namespace ingot::test
