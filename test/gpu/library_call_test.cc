/*!
 * \file library_call_test.cc
 * \brief A convolution that is cut along its batch gives what the whole one does.
 */
#include "runtime/gpu/library_call.h"

#include <gtest/gtest.h>

#include <numeric>

namespace ingot::runtime::gpu {
namespace {

TEST(LibraryCall, SlicesOfAConvolutionCoverItsBatch) {
  // 19 images of 1 x 1 x 3, and two filters of 1 x 2 that give 2 x 1 x 2.
  std::vector<float> images(19 * 3);
  std::iota(images.begin(), images.end(), 0.0F);
  std::vector<float> filters = {1, 1, -1, 1};
  std::vector<float> results(19 * 4);
  Launch launch;
  Step step{.launch = &launch, .words = {19, 1, 2, 1, 0, 0, 1, 1, 1, 0, 1, 1, 3, 2, 2, 0, 1, 1}};
  for (auto* buffer : {&images, &filters, &results})
    step.words.push_back(reinterpret_cast<uint64_t>(buffer->data()));

  std::vector<int64_t> lengths;
  for (const ConvolutionCall& slice : sliceBatch(ConvolutionCall(step), 10 * 4)) {
    lengths.push_back(slice.sizes.images);
    runOnHost(slice);
  }
  EXPECT_EQ(lengths, (std::vector<int64_t>{8, 8, 3}));
  for (int n = 0; n < 19; ++n) {
    EXPECT_EQ(std::vector(&results[4 * n], &results[4 * n] + 4),
              (std::vector<float>{6.0F * n + 1, 6.0F * n + 3, 1, 1}));
  }
  EXPECT_EQ(sliceBatch(ConvolutionCall(step), 19 * 4).size(), 1);
}

}  // namespace
}  // namespace ingot::runtime::gpu
