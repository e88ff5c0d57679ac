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

/*! \brief softmax(queries * keys' * scale + bias) * values, for each head. */
struct AttentionSizes {
  /*! \brief The first element, and the strides of all axes but the last, which is dense. */
  struct Layout {
    int64_t start, batch, head, row;
  };

  int64_t batch, heads, keyHeads, queries, keys, depth, width;
  int64_t scaleBits;             //!< Of a float32.
  int64_t biasBatch, biasHeads;  //!< 1 where all share it, and 0 without a bias. It is dense.
  Layout query, key, value, result;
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

struct AttentionCall {
  explicit AttentionCall(const Step& step);

  AttentionSizes sizes;
  DType type;
  // Each is past the start that its layout gives.
  std::byte *queries, *keys, *values, *bias, *result;
};

/*! \brief The same work as calls with at most so many matrices, or elements in any tensor. */
std::vector<MatMulCall> sliceBatch(const MatMulCall& call, int64_t mostMatrices);
std::vector<ConvolutionCall> sliceBatch(const ConvolutionCall& call, int64_t mostElements);

/*! \brief Computes the call on the host, where its buffers must be. */
void runOnHost(const MatMulCall& call);
void runOnHost(const ConvolutionCall& call);
void runOnHost(const AttentionCall& call);

}  // namespace ingot::runtime::gpu
