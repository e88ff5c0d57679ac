/*!
 * \file copy_test.cc
 * \brief The copy kernel is only a fair limit if it does all of its work, and no harm.
 */
#include "tools/measure/copy.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "runtime/thread_pool.h"
#include "tools/measure/arena.h"

namespace ingot::measure {
namespace {

constexpr std::byte kOld{1};

int64_t countOld(Region region) {
  return std::count(region.data, region.data + region.bytes, kOld);
}

TEST(Copy, WritesEveryByteOfItsOutputAndChangesNoOther) {
  constexpr int64_t kSteps[][3] = {{0, 0, 0},    {0, 4001, 0},    {4001, 0, 0},
                                   {0, 0, 4001}, {4001, 3, 1000}, {1, 2999, 7}};
  constexpr CopyStyle kStyles[] = {{false, false}, {false, true}, {true, false}, {true, true}};
  runtime::ThreadPool pool(3);
  for (auto [read, written, updated] : kSteps) {
    for (CopyStyle style : kStyles) {
      Arena arena;
      runtime::Result<Traffic> traffic =
          arena.divide(read * kCopyStepBytes, written * kCopyStepBytes, updated * kCopyStepBytes);
      ASSERT_TRUE(traffic.ok());
      Region all = {traffic->read.data,
                    traffic->updated.data + traffic->updated.bytes - traffic->read.data};
      std::fill_n(all.data, all.bytes, kOld);
      copy(*traffic, style, pool);
      EXPECT_EQ(countOld(traffic->written), 0);
      EXPECT_EQ(countOld(all), all.bytes - traffic->written.bytes);
    }
  }
}

}  // namespace
}  // namespace ingot::measure
