/*!
 * \file library_call.h
 * \brief The arguments of a launch that a vendor library runs.
 *
 * The fields are those of `geometry` in dialects/ops.td, in that order. All tensors are row-major.
 */
#pragma once

#include <array>
#include <cstring>

#include "runtime/gpu/device.h"

namespace ingot::runtime::gpu {

/*! \brief [batch, m, k] times [batch, k, n]. */
struct MatMulSizes {
  struct Factor {
    int64_t start;
    int64_t batchStride;
    int64_t leading;  //!< From one row to the next or, if transposed, one column.
    int64_t transposed;
  };
  enum Term : int64_t { kNothing, kBias, kMatrix };

  int64_t batch, m, n, k;
  Factor lhs, rhs;
  Term term;
};

struct ConvolutionSizes {
  struct Axis {
    int64_t image, filter, result, padding, stride, dilation;
  };

  int64_t images, channels, filters, groups, channelsLast, hasBias;
  Axis height, width;
};

template <typename Sizes>
inline constexpr size_t kWordsOf = sizeof(Sizes) / sizeof(int64_t);

template <typename Sizes>
struct LibraryCall {
  explicit LibraryCall(const Step& step)
      : factorType(step.launch->factorType), resultType(step.launch->resultType) {
    std::memcpy(&sizes, step.words.data(), sizeof(Sizes));
    std::array<std::byte*, 4> buffers = {};
    size_t count = step.words.size() - kWordsOf<Sizes>;
    std::memcpy(static_cast<void*>(buffers.data()), &step.words[kWordsOf<Sizes>],
                count * sizeof(void*));
    first = buffers[0];
    second = buffers[1];
    term = count == 4 ? buffers[2] : nullptr;
    result = buffers[count - 1];
  }

  Sizes sizes;
  DType factorType;
  DType resultType;  //!< Of the term too.
  std::byte* first;  //!< The left factor, or the image.
  std::byte* second;
  std::byte* term;
  std::byte* result;
};

using MatMulCall = LibraryCall<MatMulSizes>;
using ConvolutionCall = LibraryCall<ConvolutionSizes>;

/*! \brief The same work as calls with at most so many matrices, or elements in any tensor. */
std::vector<MatMulCall> sliceBatch(const MatMulCall& call, int64_t mostMatrices);
std::vector<ConvolutionCall> sliceBatch(const ConvolutionCall& call, int64_t mostElements);

/*! \brief Computes the call on the host, where its buffers must be. */
void runOnHost(const MatMulCall& call);
void runOnHost(const ConvolutionCall& call);

}  // namespace ingot::runtime::gpu
