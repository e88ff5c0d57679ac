/*!
 * \file overlap.cc
 * \brief Refuses a call that would write one tensor over another.
 */
#include "runtime/overlap.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace ingot::runtime {
namespace {

/*! \brief Steps in bytes and their counts, shortest first. The first step is within an element. */
struct Lattice {
  explicit Lattice(const TensorView& tensor)
      : begin(reinterpret_cast<intptr_t>(tensor.data)), steps{{1, bytesOf(tensor.dtype)}} {
    int64_t dense = 1;
    for (size_t axis = tensor.shape.size(); axis-- > 0; dense *= tensor.shape[axis]) {
      if (tensor.shape[axis] == 1) continue;
      int64_t step = (tensor.strides ? tensor.strides[axis] : dense) * bytesOf(tensor.dtype);
      if (step < 0) begin += step * (tensor.shape[axis] - 1);
      steps.emplace_back(std::abs(step), tensor.shape[axis]);
    }
    std::ranges::sort(steps);
  }

  /*! \brief From the first byte to past the last, taking only the steps shorter than `period`. */
  int64_t span(int64_t period = INT64_MAX) const {
    int64_t bytes = 1;
    for (auto [step, count] : steps) bytes += step < period ? step * (count - 1) : 0;
    return bytes;
  }

  bool mayRepeat() const {
    int64_t bytes = 1;
    for (auto [step, count] : steps) {
      if (step < bytes) return true;
      bytes += step * (count - 1);
    }
    return false;
  }

  bool repeatsEvery(int64_t period) const {
    return std::ranges::all_of(steps,
                               [&](auto s) { return s.first < period || s.first % period == 0; });
  }

  /*! \brief Tells apart what lies side by side, and what interleaves as columns of a matrix do. */
  bool mayMeet(const Lattice& other) const {
    if (begin + span() <= other.begin || other.begin + other.span() <= begin) return false;
    return std::ranges::none_of(steps, [&](auto step) {
      int64_t period = step.first;
      if (period == 0) return false;
      int64_t shift = ((other.begin - begin) % period + period) % period;
      return repeatsEvery(period) && other.repeatsEvery(period) && span(period) <= shift &&
             shift + other.span(period) <= period;
    });
  }

  intptr_t begin;
  std::vector<std::pair<int64_t, int64_t>> steps;
};

}  // namespace

OverlapCheck::OverlapCheck(const Plan& plan)
    : plan_(plan),
      isWritten_(plan.inputs.size() + plan.outputs.size()),
      stretches_(isWritten_.size()),
      order_(isWritten_.size()) {
  for (size_t i = 0; i < plan.outputs.size(); ++i) {
    int32_t updates = plan.outputs[i].updates;
    isWritten_[updates >= 0 ? updates : plan.inputs.size() + i] = 1;
  }
  std::iota(order_.begin(), order_.end(), 0);
}

Status OverlapCheck::check(std::span<const TensorView> inputs,
                           std::span<const TensorView> outputs) {
  bool hasStrided = false;
  for (size_t i = 0; i < stretches_.size(); ++i) {
    bool isInput = i < inputs.size();
    if (!isInput && !isWritten(i)) continue;
    const TensorView& tensor = isInput ? inputs[i] : outputs[i - inputs.size()];
    auto begin = reinterpret_cast<uintptr_t>(tensor.data);
    bool isDense = tensor.isDense();
    Stretch stretch = {begin, isDense ? begin + tensor.bytes() : begin};
    hasStrided |= !isDense;
    hasPassed_ &= stretch == stretches_[i];
    stretches_[i] = stretch;
  }
  if (!hasPassed_) {
    if (Status status = checkStretches(); !status.ok()) return status;
    hasPassed_ = true;
  }
  return hasStrided ? checkStrided(inputs, outputs) : Status();
}

Status OverlapCheck::checkStretches() {
  std::ranges::sort(order_, {}, [&](uint32_t tensor) { return stretches_[tensor].begin; });
  struct Reach {
    uintptr_t end = 0;
    uint32_t tensor = 0;
  } any, written;
  for (uint32_t tensor : order_) {
    auto [begin, end] = stretches_[tensor];
    if (begin == end) continue;
    if (begin < written.end) return refuse(written.tensor, tensor);
    if (isWritten(tensor) && begin < any.end) return refuse(tensor, any.tensor);
    if (end > any.end) any = {end, tensor};
    if (isWritten(tensor)) written = {end, tensor};
  }
  return {};
}

Status OverlapCheck::checkStrided(std::span<const TensorView> inputs,
                                  std::span<const TensorView> outputs) const {
  std::vector<std::pair<size_t, Lattice>> lattices;
  for (size_t i = 0; i < stretches_.size(); ++i) {
    const TensorView& tensor = i < inputs.size() ? inputs[i] : outputs[i - inputs.size()];
    if ((i < inputs.size() || isWritten(i)) && tensor.elements() > 0)
      lattices.emplace_back(i, Lattice(tensor));
  }
  for (const auto& [i, lattice] : lattices) {
    if (stretches_[i].begin != stretches_[i].end) continue;
    if (isWritten(i) && lattice.mayRepeat())
      return failure(describe(i), " is written, but its strides let elements share memory");
    for (const auto& [j, other] : lattices) {
      if (i != j && (isWritten(i) || isWritten(j)) && lattice.mayMeet(other) &&
          other.mayMeet(lattice))
        return isWritten(i) ? refuse(i, j) : refuse(j, i);
    }
  }
  return {};
}

Status OverlapCheck::refuse(size_t written, size_t other) const {
  return failure(describe(written), " is written, but overlaps ", describe(other));
}

std::string OverlapCheck::describe(size_t tensor) const {
  size_t inputs = plan_.inputs.size();
  return tensor < inputs ? "input '" + plan_.inputs[tensor].name + "'"
                         : "output '" + plan_.outputs[tensor - inputs].name + "'";
}

}  // namespace ingot::runtime
