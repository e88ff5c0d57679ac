/*!
 * \file layout.cc
 * \brief Splits positions into coordinates, and sums those by their strides.
 */
#include "compiler/reference/layout.h"

#include <functional>
#include <numeric>

namespace ingot::reference {

void Layout::addAxis(int64_t extent, int64_t stride) {
  if (extent == 1) return;
  if (!axes_.empty() && axes_.back().stride == extent * stride) {
    axes_.back() = {axes_.back().extent * extent, stride};
  } else {
    axes_.push_back({extent, stride});
  }
}

int64_t Layout::count() const {
  int64_t count = 1;
  for (const Axis& axis : axes_) count *= axis.extent;
  return count;
}

void Layout::map(std::span<const int64_t> positions, int64_t* offsets) const {
  const Axis inner = axes_.empty() ? Axis{1, 0} : axes_.back();
  // Neighbours mostly share a row, which saves their divisions.
  int64_t rowStart = -inner.extent;
  int64_t rowOffset = 0;
  for (int64_t position : positions) {
    if (position < rowStart || position >= rowStart + inner.extent) {
      int64_t rest = position / inner.extent;
      rowStart = rest * inner.extent;
      rowOffset = base_;
      for (int64_t axis = std::ssize(axes_) - 2; axis >= 0; --axis) {
        rowOffset += rest % axes_[axis].extent * axes_[axis].stride;
        rest /= axes_[axis].extent;
      }
    }
    *offsets++ = rowOffset + (position - rowStart) * inner.stride;
  }
}

int64_t countOf(std::span<const int64_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

std::vector<int64_t> stridesOf(std::span<const int64_t> shape) {
  std::vector<int64_t> strides;
  strides.reserve(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    strides.push_back(countOf(shape.subspan(axis + 1)));
  }
  return strides;
}

}  // namespace ingot::reference
