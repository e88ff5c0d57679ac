/*!
 * \file suppression.cc
 * \brief Keeps each box that overlaps no earlier one too much.
 */
#include "runtime/routines/routines.h"

namespace ingot::runtime {
namespace {

template <typename Real>
struct Box {
  Real low[2];
  Real high[2];

  Real area() const { return (high[0] - low[0]) * (high[1] - low[1]); }

  bool overlaps(const Box& other, Real limit) const {
    Real common = 1;
    for (int axis : {0, 1})
      common *= std::max<Real>(
          std::min(high[axis], other.high[axis]) - std::max(low[axis], other.low[axis]), 0);
    return common > 0 && common / (area() + other.area() - common) > limit;
  }
};

template <typename Real>
void suppress(RoutineTensors tensors) {
  int64_t length = tensors[0].shape[1];
  Real limit = *static_cast<const Real*>(tensors[1].data);
  int64_t most = *static_cast<const int64_t*>(tensors[2].data);
  std::vector<Box<Real>> kept;
  for (int64_t i = 0; i < tensors[3].elements(); ++i) {
    if (i % length == 0) kept.clear();
    const Box<Real>& box = static_cast<const Box<Real>*>(tensors[0].data)[i];
    bool stays = std::ssize(kept) < most &&
                 std::ranges::none_of(
                     kept, [&](const Box<Real>& other) { return box.overlaps(other, limit); });
    if (stays) kept.push_back(box);
    static_cast<bool*>(tensors[3].data)[i] = stays;
  }
}

}  // namespace

Status suppressBoxes(RoutineTensors tensors) {
  (tensors[0].dtype == DType::kFloat32 ? suppress<float> : suppress<double>)(tensors);
  return {};
}

}  // namespace ingot::runtime
