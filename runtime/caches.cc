/*!
 * \file caches.cc
 * \brief Appends rows to a key-value cache, in place if the caller's buffer has room for them.
 */
#include "runtime/caches.h"

#include <algorithm>
#include <cstring>

namespace ingot::runtime {
namespace {

constexpr size_t kAppendWords = sizeof(AppendSizes) / sizeof(int64_t);
// Waking a thread takes as long as copying this much.
constexpr int64_t kBytesWorthSharing = 64 << 10;

/*! \brief Whether a tensor is the first rows of a dense one that has `capacity` along an axis. */
bool isPrefix(const TensorView& tensor, size_t axis, int64_t capacity) {
  int64_t expected = 1;
  int64_t dense = 1;
  for (size_t i = tensor.shape.size(); i-- > 0;) {
    if (tensor.shape[i] > 1 && (tensor.strides ? tensor.strides[i] : dense) != expected)
      return false;
    if (__builtin_mul_overflow(dense, tensor.shape[i], &dense) ||
        __builtin_mul_overflow(expected, i == axis ? capacity : tensor.shape[i], &expected)) {
      return false;
    }
  }
  return true;
}

std::optional<int64_t> capacityOf(const TensorView& tensor, size_t axis) {
  int64_t capacity = tensor.shape[axis];
  for (size_t i = 0; tensor.strides && i < axis; ++i) {
    if (tensor.shape[i] <= 1) continue;
    capacity = tensor.strides[i];
    for (int64_t extent : tensor.shape.subspan(axis + 1)) capacity /= std::max<int64_t>(extent, 1);
  }
  if (capacity < tensor.shape[axis] || !isPrefix(tensor, axis, capacity)) return std::nullopt;
  return capacity;
}

}  // namespace

bool isValidAppend(const Plan& plan, const Launch& launch) {
  if (launch.members.size() != 1 || launch.members[0].sizes.size() != kAppendWords ||
      launch.buffers.size() != 3 || launch.buffers[0].space != BufferRef::Space::kInput ||
      launch.buffers[2].space != BufferRef::Space::kOutput) {
    return false;
  }
  const SizeOp& axis = plan.sizeProgram[launch.members[0].sizes[0]];
  size_t rank = plan.inputs[launch.buffers[0].index].shape.size();
  return axis.kind == SizeOp::Kind::kConstant && static_cast<size_t>(axis.a) < rank &&
         plan.outputs[launch.buffers[2].index].shape.size() == rank;
}

void appendRows(const Launch& launch, std::span<const int64_t> sizes,
                std::span<void* const> buffers, Executor& executor) {
  auto size = [&](size_t word) { return sizes[launch.members[0].sizes[word]]; };
  AppendSizes s = {size(0), size(1), size(2), size(3), size(4)};
  const auto* past = static_cast<const std::byte*>(buffers[0]);
  const auto* fresh = static_cast<const std::byte*>(buffers[1]);
  auto* result = static_cast<std::byte*>(buffers[2]);
  int64_t moved = past == result ? 0 : s.past;
  auto copy = [&](int64_t first, int64_t last) {
    for (int64_t block = first; block < last; ++block) {
      std::memcpy(result + block * s.result, past + block * s.past, moved);
      std::memcpy(result + block * s.result + s.past, fresh + block * s.fresh, s.fresh);
    }
  };
  if (s.blocks * (moved + s.fresh) < kBytesWorthSharing) return copy(0, s.blocks);
  executor.parallelFor(s.blocks, copy);
}

GrowingCaches::GrowingCaches(const Plan& plan) : plan_(plan) {
  for (const Launch& launch : plan.launches) {
    if (launch.routine != Routine::kAppend) continue;
    auto axis = static_cast<size_t>(plan.sizeProgram[launch.members[0].sizes[0]].a);
    caches_.push_back({launch.buffers[0].index, launch.buffers[2].index, axis});
  }
}

std::optional<int64_t> GrowingCaches::findSpareRows(Views inputs, Views outputs) const {
  std::optional<int64_t> spare;
  if (inputs.size() != plan_.inputs.size() || outputs.size() != plan_.outputs.size()) return spare;
  for (const Cache& cache : caches_) {
    const TensorView& past = inputs[cache.input];
    const TensorView& grown = outputs[cache.output];
    if (past.shape.size() <= cache.axis || grown.shape.size() <= cache.axis ||
        reinterpret_cast<uintptr_t>(grown.data) % bytesOf(plan_.outputs[cache.output].dtype) != 0) {
      return std::nullopt;
    }
    std::optional<int64_t> capacity = capacityOf(grown, cache.axis);
    if (!capacity) return std::nullopt;
    bool isKept = past.data == grown.data && isPrefix(past, cache.axis, *capacity);
    int64_t own = *capacity - grown.shape[cache.axis];
    if ((!isKept && past.shape[cache.axis] != 0) || spare.value_or(own) != own) return std::nullopt;
    spare = own;
  }
  return spare;
}

GrowingCaches::Views GrowingCaches::withoutCaches(Views inputs) {
  static constexpr int64_t kNothing = 0;
  views_.assign(inputs.begin(), inputs.end());
  for (const Cache& cache : caches_)
    views_[cache.input] = {inputs[cache.input].dtype, {&kNothing, 1}};
  return views_;
}

GrowingCaches::Views GrowingCaches::asDense(Views inputs, Views outputs) {
  views_.assign(inputs.begin(), inputs.end());
  views_.insert(views_.end(), outputs.begin(), outputs.end());
  for (const Cache& cache : caches_)
    views_[cache.input].strides = views_[inputs.size() + cache.output].strides = nullptr;
  return views_;
}

}  // namespace ingot::runtime
