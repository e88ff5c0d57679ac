/*!
 * \file overlap_test.cc
 * \brief Which tensors of a call may share memory.
 */
#include "runtime/overlap.h"

#include <gtest/gtest.h>

#include <set>

#include "test/runtime/layouts.h"

namespace ingot::runtime {
namespace {

class Overlap : public testing::Test {
 protected:
  TensorView at(size_t offset) { return {DType::kInt8, four, &arena[offset]}; }

  std::string verdict(const std::vector<TensorView>& inputs,
                      const std::vector<TensorView>& outputs) {
    return check.check(inputs, outputs).message();
  }

  Plan plan{.inputs = {{"a"}, {"b"}}, .outputs = {{"y"}, {"z"}}};
  OverlapCheck check{plan};
  std::vector<uint8_t> arena = std::vector<uint8_t>(1000);
  Shape four = {4};
};

TEST_F(Overlap, IsForInputsThatAreOnlyRead) {
  EXPECT_EQ(verdict({at(0), at(1)}, {at(5), at(9)}), "");
  for (int again = 0; again < 2; ++again)
    EXPECT_EQ(verdict({at(0), at(2)}, {at(5), at(9)}),
              "output 'y' is written, but overlaps input 'b'");
  EXPECT_EQ(verdict({at(0), at(12)}, {at(5), at(9)}),
            "output 'z' is written, but overlaps input 'b'");
  EXPECT_EQ(verdict({at(0), at(0)}, {at(5), at(8)}),
            "output 'y' is written, but overlaps output 'z'");

  plan.outputs[1].updates = 1;
  OverlapCheck updating(plan);
  EXPECT_EQ(updating.check(std::array{at(0), at(3)}, std::array{at(9), TensorView()}).message(),
            "input 'b' is written, but overlaps input 'a'");
}

TEST_F(Overlap, IsNotFoundInTheColumnsOfAMatrix) {
  int64_t stride = 2;
  auto column = [&](size_t offset) {
    return TensorView{DType::kInt8, four, &arena[offset], &stride};
  };
  EXPECT_EQ(verdict({at(0), at(0)}, {column(10), column(11)}), "");
  EXPECT_NE(verdict({at(0), at(0)}, {column(10), column(12)}), "");
  EXPECT_EQ(verdict({column(11), at(0)}, {column(10), at(20)}), "");
  EXPECT_EQ(verdict({column(14), at(0)}, {at(10), at(20)}),
            "output 'z' is written, but overlaps input 'a'");
  EXPECT_EQ(verdict({at(0), at(16)}, {column(10), at(20)}),
            "output 'y' is written, but overlaps input 'b'");
  stride = 0;
  EXPECT_EQ(verdict({column(0), at(0)}, {at(10), at(20)}), "");
  EXPECT_EQ(verdict({at(0), at(0)}, {column(10), at(20)}),
            "output 'y' is written, but its strides let elements share memory");
}

TEST_F(Overlap, OfWrittenTensorsIsNeverMissed) {
  std::mt19937 random(2);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    test::Layout y({3, 2}, random), z({2, 3}, random);
    z.first += static_cast<int64_t>(random() % 12);
    if (!verdict({at(900), at(900)},
                 {y.view(DType::kInt16, arena.data()), z.view(DType::kInt16, arena.data())})
             .empty()) {
      continue;
    }
    ++accepted;
    std::set<int64_t> written;
    for (const test::Layout* layout : {&y, &z}) {
      for (int64_t position : layout->positions()) ASSERT_TRUE(written.insert(position).second);
    }
  }
  EXPECT_GT(accepted, 1000);
}

}  // namespace
}  // namespace ingot::runtime
