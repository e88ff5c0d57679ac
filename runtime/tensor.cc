/*!
 * \file tensor.cc
 * \brief Sizes, allocates and copies tensors.
 */
#include "runtime/tensor.h"

#include <algorithm>
#include <utility>

namespace ingot::runtime {

std::string formatShape(std::span<const int64_t> shape) {
  std::string text = "[";
  for (int64_t extent : shape) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(extent);
  }
  return text + "]";
}

Result<int64_t> countBytes(DType dtype, std::span<const int64_t> shape) {
  int64_t bytes = bytesOf(dtype);
  bool empty = false;
  for (int64_t extent : shape) {
    if (extent < 0) return failure("shape ", formatShape(shape), " has a negative extent");
    empty |= extent == 0;
    // An empty tensor is held to the limit too, so that no stride of it can overflow.
    if (__builtin_mul_overflow(bytes, std::max<int64_t>(extent, 1), &bytes)) {
      return failure("shape ", formatShape(shape), " is too large");
    }
  }
  return empty ? 0 : bytes;
}

bool TensorView::stridesAreDense() const {
  uint64_t dense = 1;
  for (size_t axis = shape.size(); axis-- > 0; dense *= shape[axis]) {
    if (shape[axis] != 1 && static_cast<uint64_t>(strides[axis]) != dense)
      return std::ranges::find(shape, 0) != shape.end();
  }
  return true;
}

Tensor::Tensor(DType dtype, Shape shape, Buffer buffer)
    : dtype_(dtype), shape_(std::move(shape)), buffer_(std::move(buffer)) {}

Result<Tensor> Tensor::allocate(DType dtype, Shape shape) {
  Result<int64_t> bytes = countBytes(dtype, shape);
  if (!bytes.ok()) return bytes.status();
  Result<Buffer> buffer = Buffer::allocate(*bytes);
  if (!buffer.ok()) return buffer.status();
  return Tensor(dtype, std::move(shape), std::move(*buffer));
}

Result<Tensor> Tensor::copyOf(const TensorView& source) {
  Result<Tensor> copy = allocate(source.dtype, Shape(source.shape.begin(), source.shape.end()));
  if (copy.ok()) std::copy_n(static_cast<std::byte*>(source.data), copy->bytes(), copy->data());
  return copy;
}

std::vector<TensorView> viewsOf(std::span<const Tensor> tensors) {
  std::vector<TensorView> views;
  views.reserve(tensors.size());
  for (const Tensor& tensor : tensors) views.push_back(tensor.view());
  return views;
}

}  // namespace ingot::runtime
