/*!
 * \file vectors_test.cc
 * \brief The inner loops of the routines in each width of vector, against the standard library.
 */
#include "runtime/routines/vectors.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>
#include <random>

namespace ingot::runtime {
namespace {

class Vectors : public testing::TestWithParam<int> {
 protected:
  template <typename Key>
  void checkSorting() {
    using Limits = std::numeric_limits<Key>;
    const KeyLoops<Key>& loops = keyLoops<Key>(GetParam());
    for (int64_t count : {0, 1, 2, 7, 16, 33, 127, 128, 257, 1000, 20011}) {
      for (uint64_t distinct : {uint64_t{1}, uint64_t{3}, UINT64_MAX}) {
        std::vector<Key> keys(count);
        for (Key& key : keys) key = static_cast<Key>(random() % distinct + Limits::max());
        std::vector<Key> expected = keys;
        std::ranges::sort(expected);
        for (int64_t wanted : {count, count / 3}) {
          std::vector<Key> actual = keys;
          loops.sort(actual.data(), count, wanted);
          std::sort(actual.begin() + wanted, actual.end());
          EXPECT_EQ(actual, expected) << count << " keys, " << wanted << " wanted";
        }
        if (count == 0) continue;
        Key limit = expected[count / 9];
        EXPECT_EQ(loops.findBelow(keys.data(), count, limit),
                  std::ranges::find_if(keys, [&](Key key) { return key < limit; }) - keys.begin());
      }
    }
  }

  std::mt19937_64 random{9};
};

TEST_P(Vectors, SortKeys) {
  checkSorting<int32_t>();
  checkSorting<int64_t>();
}

TEST_P(Vectors, MultiplySparseRowsAndRefuseABadColumn) {
  constexpr int64_t kRows = 45, kDepth = 50;
  std::vector<int32_t> offsets = {0};
  for (int row = 0; row < kRows; ++row) offsets.push_back(offsets.back() + row);
  std::vector<float> values(offsets.back());
  std::vector<int32_t> columns(offsets.back());
  for (float& value : values) value = static_cast<float>(random() % 9);
  for (int64_t width : {1, 3, 16, 37, 150}) {
    for (int32_t& column : columns) column = static_cast<int32_t>(random() % kDepth);
    std::vector<float> dense(kDepth * width), actual(kRows * width, -1), expected(actual.size());
    for (float& value : dense) value = static_cast<float>(random() % 9);
    for (int64_t i = 0; i < kRows * width; ++i) {
      for (int entry = offsets[i / width]; entry < offsets[i / width + 1]; ++entry)
        expected[i] += values[entry] * dense[columns[entry] * width + i % width];
    }
    SparseProduct<float, int32_t> product = {
        values.data(), columns.data(), offsets.data(), dense.data(), actual.data(), kDepth, width};
    EXPECT_TRUE(multiplyRows(product, 0, kRows, GetParam()));
    EXPECT_EQ(actual, expected) << width;
    for (int32_t bad : {-1, int32_t{kDepth}}) {
      columns[500] = bad;
      EXPECT_FALSE(multiplyRows(product, 0, kRows, GetParam())) << width;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Bytes, Vectors, testing::Values(16, 32, 64));

}  // namespace
}  // namespace ingot::runtime
