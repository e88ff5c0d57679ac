/*!
 * \file tensor.h
 * \brief Tensors, borrowed and owned.
 */
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/buffer.h"
#include "runtime/dtype.h"
#include "runtime/status.h"

namespace ingot::runtime {

using Shape = std::vector<int64_t>;

/*! \brief A shape as messages show it: `[2, 3]`. */
std::string formatShape(std::span<const int64_t> shape);

/*! \brief The size of a tensor. Fails on a negative extent or on overflow. */
Result<int64_t> countBytes(DType dtype, std::span<const int64_t> shape);

/*! \brief A tensor whose shape and elements belong to someone else. */
struct TensorView {
  DType dtype = DType::kFloat32;
  std::span<const int64_t> shape;
  void* data = nullptr;  //!< May be null when there are no elements.
  /*! \brief In elements; null for row-major order. Only `Model::run` takes any other order. */
  const int64_t* strides = nullptr;

  bool isDense() const { return !strides || stridesAreDense(); }
  bool stridesAreDense() const;
  int64_t elements() const {
    int64_t count = 1;
    for (int64_t extent : shape) count *= extent;
    return count;
  }
  int64_t bytes() const { return elements() * bytesOf(dtype); }
};

/*! \brief A row-major tensor that owns its elements. Moving it leaves its views valid. */
class Tensor {
 public:
  /*! \brief A tensor with uninitialised elements. */
  static Result<Tensor> allocate(DType dtype, Shape shape);
  static Result<Tensor> copyOf(const TensorView& source);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int64_t elements() const { return bytes() / bytesOf(dtype_); }
  int64_t bytes() const { return buffer_.bytes(); }
  std::byte* data() const { return buffer_.data(); }
  TensorView view() const { return {dtype_, shape_, data()}; }

  /*! \brief The tensor's memory as values of type `T`. */
  template <typename T>
  std::span<T> as() const {
    return {reinterpret_cast<T*>(data()), static_cast<size_t>(bytes()) / sizeof(T)};
  }

 private:
  Tensor(DType dtype, Shape shape, Buffer buffer);

  DType dtype_;
  Shape shape_;
  Buffer buffer_;
};

std::vector<TensorView> viewsOf(std::span<const Tensor> tensors);

}  // namespace ingot::runtime
