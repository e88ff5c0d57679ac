/*!
 * \file layout.h
 * \brief Where each element of a view lies in the tensor under it.
 */
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ingot::reference {

/*! \brief The element at coordinates c lies at `base + sum(c[i] * stride[i])`. */
class Layout {
 public:
  Layout() = default;
  explicit Layout(int64_t base) : base_(base) {}

  /*! \brief Adds an axis inside those that it has. */
  void addAxis(int64_t extent, int64_t stride);

  int64_t count() const;

  /*! \brief The offsets of the elements at row-major `positions`. The two may be one array. */
  void map(std::span<const int64_t> positions, int64_t* offsets) const;

 private:
  struct Axis {
    int64_t extent;
    int64_t stride;
  };

  int64_t base_ = 0;
  std::vector<Axis> axes_;
};

int64_t countOf(std::span<const int64_t> shape);

/*! \brief The strides of a dense, row-major tensor. */
std::vector<int64_t> stridesOf(std::span<const int64_t> shape);

}  // namespace ingot::reference
