/*!
 * \file library_call.cc
 * \brief Reads the arguments of a call, and cuts one that is too large along its batch.
 */
#include "runtime/gpu/library_call.h"

#include <algorithm>
#include <bit>

namespace ingot::runtime::gpu {
namespace {

/*! \brief Eight elements of any type are a multiple of 16 bytes, so such slices stay aligned. */
int64_t sliceLength(int64_t all, int64_t most) {
  return all <= most ? all : std::max<int64_t>(most < 8 ? most : most / 8 * 8, 1);
}

}  // namespace

AttentionCall::AttentionCall(const Step& step) : type(step.launch->resultType) {
  std::memcpy(&sizes, step.words.data(), sizeof(sizes));
  std::span buffers = std::span(step.words).subspan(kWordsOf<AttentionSizes>);
  auto at = [&](uint64_t buffer, int64_t start) {
    return std::bit_cast<std::byte*>(buffer) + start * bytesOf(type);
  };
  queries = at(buffers[0], sizes.query.start);
  keys = at(buffers[1], sizes.key.start);
  values = at(buffers[2], sizes.value.start);
  bias = buffers.size() == 5 ? at(buffers[3], 0) : nullptr;
  result = at(buffers.back(), sizes.result.start);
}

std::vector<MatMulCall> sliceBatch(const MatMulCall& call, int64_t mostMatrices) {
  const MatMulSizes& s = call.sizes;
  int64_t length = sliceLength(s.batch, mostMatrices);
  std::vector<MatMulCall> slices;
  for (int64_t first = 0; first < s.batch; first += length) {
    MatMulCall& slice = slices.emplace_back(call);
    int64_t resultBytes = first * s.m * s.n * bytesOf(call.resultType);
    slice.sizes.batch = std::min(length, s.batch - first);
    slice.first += first * s.lhs.batchStride * bytesOf(call.factorType);
    slice.second += first * s.rhs.batchStride * bytesOf(call.factorType);
    slice.result += resultBytes;
    if (s.term == MatMulSizes::kMatrix) slice.term += resultBytes;
  }
  return slices;
}

std::vector<ConvolutionCall> sliceBatch(const ConvolutionCall& call, int64_t mostElements) {
  const ConvolutionSizes& s = call.sizes;
  int64_t image = s.channels * s.height.image * s.width.image;
  int64_t result = s.filters * s.height.result * s.width.result;
  int64_t length = sliceLength(s.images, mostElements / std::max({image, result, int64_t{1}}));
  std::vector<ConvolutionCall> slices;
  for (int64_t first = 0; first < s.images; first += length) {
    ConvolutionCall& slice = slices.emplace_back(call);
    slice.sizes.images = std::min(length, s.images - first);
    slice.first += first * image * bytesOf(call.factorType);
    slice.result += first * result * bytesOf(call.resultType);
  }
  return slices;
}

}  // namespace ingot::runtime::gpu
