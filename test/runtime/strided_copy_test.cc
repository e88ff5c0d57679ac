/*!
 * \file strided_copy_test.cc
 * \brief Copies of random layouts, against one element at a time.
 */
#include "runtime/strided_copy.h"

#include <gtest/gtest.h>

#include "runtime/thread_pool.h"
#include "test/runtime/layouts.h"

namespace ingot::runtime {
namespace {

TEST(StridedCopy, MovesEachElementAndNothingElse) {
  std::mt19937 random(1);
  ThreadPool pool(3);
  const std::vector<Shape> shapes = {{},         {1},          {5000},     {70, 131},
                                     {3, 1, 17}, {2, 3, 5, 7}, {2, 67, 65}};
  for (size_t trial = 0; trial < 70; ++trial) {
    DType dtype = std::array{DType::kInt8, DType::kFloat16, DType::kFloat32, DType::kFloat64,
                             DType::kComplex128}[trial % 5];
    int64_t bytes = bytesOf(dtype);
    test::Layout layout(shapes[trial % shapes.size()], random);
    std::vector<uint8_t> arena(layout.span * bytes + 1);
    std::vector<uint8_t> expected;
    for (int64_t position : layout.positions()) {
      for (int64_t i = 0; i < bytes; ++i)
        expected.push_back(arena[1 + position * bytes + i] = random());
    }

    std::vector<uint8_t> packed(expected.size());
    pack(layout.view(dtype, &arena[1]), reinterpret_cast<std::byte*>(packed.data()), pool);
    ASSERT_EQ(packed, expected) << "trial " << trial;
    std::vector<uint8_t> restored(arena.size());
    unpack(reinterpret_cast<std::byte*>(packed.data()), layout.view(dtype, &restored[1]), pool);
    ASSERT_EQ(restored, arena) << "trial " << trial;
  }
}

}  // namespace
}  // namespace ingot::runtime
