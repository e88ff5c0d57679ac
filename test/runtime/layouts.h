/*!
 * \file layouts.h
 * \brief Random strided views into an arena, and where each of their elements lies.
 */
#pragma once

#include <algorithm>
#include <numeric>
#include <random>

#include "runtime/tensor.h"

namespace ingot::test {

struct Layout {
  /*! \brief Axes in any order, each perhaps stepped or reversed. */
  Layout(runtime::Shape extents, std::mt19937& random) : shape(std::move(extents)), strides(shape) {
    std::vector<size_t> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    for (size_t axis : order) {
      int64_t step = span * (random() % 3 == 0 ? 2 : 1);
      span = step * shape[axis];
      strides[axis] = random() % 4 == 0 ? -step : step;
      if (strides[axis] < 0) first += step * (shape[axis] - 1);
    }
  }

  /*! \brief In elements from the start of the arena, in row-major order. */
  std::vector<int64_t> positions() const {
    std::vector<int64_t> all = {first};
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      std::vector<int64_t> outer = std::exchange(all, {});
      for (int64_t start : outer) {
        for (int64_t i = 0; i < shape[axis]; ++i) all.push_back(start + i * strides[axis]);
      }
    }
    return all;
  }

  runtime::TensorView view(runtime::DType dtype, uint8_t* arena) const {
    return {dtype, shape, arena + first * bytesOf(dtype), strides.data()};
  }

  runtime::Shape shape;
  std::vector<int64_t> strides;
  int64_t first = 0;
  int64_t span = 1;
};

}  // namespace ingot::test
