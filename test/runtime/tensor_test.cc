/*!
 * \file tensor_test.cc
 * \brief Buffers and tensors are aligned and usable, or are refused.
 */
#include "runtime/tensor.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace ingot::runtime {
namespace {

uintptr_t addressOf(const Buffer& buffer) { return reinterpret_cast<uintptr_t>(buffer.data()); }

TEST(Buffer, IsAlignedAndWritableAtEverySize) {
  for (int64_t bytes : {0, 1, 65, 1 << 15, (1 << 21) - 1, 1 << 21, (5 << 20) + 3}) {
    Result<Buffer> buffer = Buffer::allocate(bytes);
    ASSERT_EQ(buffer.message(), "");
    EXPECT_NE(buffer->data(), nullptr);
    EXPECT_EQ(addressOf(*buffer) % 64, 0U);
    std::fill_n(buffer->data(), bytes, std::byte{7});
    EXPECT_EQ(std::count(buffer->data(), buffer->data() + bytes, std::byte{7}), bytes);
  }
}

TEST(Buffer, LargeOnesStartInDifferentCacheSets) {
  std::set<uintptr_t> offsets;
  for (int i = 0; i < 16; ++i) offsets.insert(addressOf(*Buffer::allocate(4 << 20)) % 4096);
  EXPECT_EQ(offsets.size(), 16U);
}

TEST(Buffer, ReserveOnlyGrows) {
  Buffer buffer;
  ASSERT_TRUE(buffer.reserve(100).ok());
  std::byte* first = buffer.data();
  ASSERT_TRUE(buffer.reserve(10).ok());
  EXPECT_EQ(buffer.data(), first);
  ASSERT_TRUE(buffer.reserve(1000).ok());
  EXPECT_EQ(buffer.bytes(), 1000);
}

TEST(Tensor, CountsScalarsAndEmptyShapes) {
  EXPECT_EQ(Tensor::allocate(DType::kComplex128, {})->bytes(), 16);
  EXPECT_EQ(Tensor::allocate(DType::kInt16, {3, 5})->elements(), 15);
  EXPECT_EQ(Tensor::allocate(DType::kInt16, {3, 0})->elements(), 0);
}

TEST(Tensor, RefusesImpossibleSizes) {
  constexpr int64_t kHuge = int64_t{1} << 50;
  EXPECT_EQ(Tensor::allocate(DType::kBool, {2, -1}).message(),
            "shape [2, -1] has a negative extent");
  EXPECT_EQ(Tensor::allocate(DType::kFloat64, {kHuge, 1024}).message(),
            "shape [1125899906842624, 1024] is too large");
  EXPECT_EQ(Tensor::allocate(DType::kBool, {kHuge}).message(),
            "cannot allocate 1125899906842624 bytes: out of memory");
}

TEST(Tensor, CopyOwnsItsElements) {
  std::vector<int32_t> values = {1, 2};
  Shape shape = {2};
  Result<Tensor> copy = Tensor::copyOf({DType::kInt32, shape, values.data()});
  values[1] = 0;
  EXPECT_EQ(copy->shape(), shape);
  EXPECT_EQ(copy->as<int32_t>()[1], 2);
}

}  // namespace
}  // namespace ingot::runtime
