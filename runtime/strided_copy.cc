/*!
 * \file strided_copy.cc
 * \brief Copies tile by tile, so that both sides are used a cache line at a time.
 */
#include "runtime/strided_copy.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

namespace ingot::runtime {
namespace {

constexpr int64_t kTileElements = 4096;
constexpr int64_t kSharedFromBytes = 128 << 10;

/*! \brief Steps are in bytes. */
struct Axis {
  int64_t extent = 1;
  int64_t step = 0;
  int64_t denseStep = 0;
};

/*! \brief Innermost first, merged where they can be. The second has the shortest step of the rest.
 */
std::vector<Axis> axesOf(const TensorView& tensor) {
  std::vector<Axis> axes;
  int64_t dense = bytesOf(tensor.dtype);
  for (size_t i = tensor.shape.size(); i-- > 0; dense *= tensor.shape[i]) {
    Axis axis = {tensor.shape[i],
                 tensor.strides ? tensor.strides[i] * bytesOf(tensor.dtype) : dense, dense};
    if (axis.extent == 1) continue;
    if (!axes.empty() && axis.step == axes.back().step * axes.back().extent) {
      axes.back().extent *= axis.extent;
    } else {
      axes.push_back(axis);
    }
  }
  if (axes.size() < 2) axes.resize(2);
  auto length = [](const Axis& axis) { return std::abs(axis.step); };
  std::iter_swap(axes.begin() + 1,
                 std::ranges::min_element(axes.begin() + 1, axes.end(), {}, length));
  return axes;
}

template <size_t Bytes, bool Packs>
void copyTile(std::byte* strided, std::byte* dense, Axis rows, Axis columns) {
  auto move = [](std::byte* here, std::byte* there, size_t bytes) {
    std::memcpy(Packs ? there : here, Packs ? here : there, bytes);
  };
  for (int64_t row = 0; row < rows.extent; ++row) {
    std::byte* here = strided + row * rows.step;
    std::byte* there = dense + row * rows.denseStep;
    if (columns.step == Bytes) {
      move(here, there, columns.extent * Bytes);
      continue;
    }
    for (int64_t i = 0; i < columns.extent; ++i)
      move(here + i * columns.step, there + i * Bytes, Bytes);
  }
}

template <bool Packs>
void copy(const TensorView& tensor, std::byte* dense, Executor& executor) {
  if (tensor.elements() == 0) return;
  constexpr std::array kCopiers = {copyTile<1, Packs>, copyTile<2, Packs>, copyTile<4, Packs>,
                                   copyTile<8, Packs>, copyTile<16, Packs>};
  auto* copier = kCopiers[std::countr_zero<uint64_t>(bytesOf(tensor.dtype))];
  std::vector<Axis> axes = axesOf(tensor);
  bool turns = axes[1].extent > 1 && std::abs(axes[1].step) < std::abs(axes[0].step);
  int64_t width = std::min(axes[0].extent, turns ? 64 / bytesOf(tensor.dtype) : kTileElements);
  std::array<int64_t, 2> tile = {width, turns ? 64 : kTileElements / width};
  auto tilesAlong = [&](size_t i) {
    return i < 2 ? (axes[i].extent - 1) / tile[i] + 1 : axes[i].extent;
  };
  int64_t tasks = 1;
  for (size_t i = 0; i < axes.size(); ++i) tasks *= tilesAlong(i);

  auto run = [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      auto* here = static_cast<std::byte*>(tensor.data);
      std::byte* there = dense;
      std::array<Axis, 2> part = {axes[0], axes[1]};
      int64_t rest = task;
      for (size_t i = 0; i < axes.size(); rest /= tilesAlong(i++)) {
        int64_t first = rest % tilesAlong(i) * (i < 2 ? tile[i] : 1);
        here += first * axes[i].step;
        there += first * axes[i].denseStep;
        if (i < 2) part[i].extent = std::min(tile[i], axes[i].extent - first);
      }
      copier(here, there, part[1], part[0]);
    }
  };
  if (tensor.bytes() < kSharedFromBytes) return run(0, tasks);
  executor.parallelFor(tasks, run);
}

}  // namespace

void pack(const TensorView& from, std::byte* to, Executor& executor) {
  copy<true>(from, to, executor);
}

void unpack(std::byte* from, const TensorView& to, Executor& executor) {
  copy<false>(to, from, executor);
}

}  // namespace ingot::runtime
