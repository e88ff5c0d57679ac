/*!
 * \file sampling.cc
 * \brief Formulas that read a tensor between its elements.
 */
#include "expanders/sampling.h"

#include "expanders/positions.h"

namespace ingot::expanders {
namespace {

/*! \brief An element without weight adds nothing, even if it is infinite. */
Tensor weighted(const Tensor& elements, const Tensor& weights) {
  return where(equal(weights, 0), 0, elements * cast(weights, elements.element()));
}

}  // namespace

Tensor weightAt(Filter filter, const Tensor& distance, double slope) {
  Tensor d = abs(distance);
  if (filter != Filter::kCubic) return maximum(1 - d, 0);
  Tensor near = ((slope + 2) * d - (slope + 3)) * d * d + 1;
  return where(d < 1, near, where(d < 2, slope * (d - 1) * square(d - 2), 0));
}

Tensor resample(const Tensor& x, int64_t axis, const Tensor& places, const Resampling& how) {
  Scope& scope = x.scope();
  Expr extent = x.extent(axis);
  auto read = [&](const Tensor& at) {
    return gather(x, clamp(asInt64(at), 0, scope.size(extent - 1)), axis);
  };
  if (how.filter == Filter::kNearest) return read(places);
  Expr reach = how.stretch ? how.stretch->second : how.filter == Filter::kCubic ? 2 : 1;
  Shape grid = {2 * reach, places.extent(0)};
  Tensor at = floor(places) + asFloat64(scope.iota(grid, 0) - scope.size(reach - 1));
  Tensor weights = weightAt(
      how.filter, how.stretch ? (at - places) * how.stretch->first : at - places, how.slope);
  if (how.excludesOutside) weights = where(isInside(at, extent), weights, 0);
  if (how.excludesOutside || how.stretch) weights = weights / reduceSum(weights, 0);
  Shape after(std::max<int64_t>(x.rank() - axis - 1, 0), 1);
  if (!reach.asConstant() || reach.constantPart() > 2)
    return dropAxes(reduceSum(weighted(read(at), reshape(weights, joined(grid, after))), axis),
                    axis);
  auto term = [&](int64_t tap) {
    return weighted(read(pick(at, 0, tap)), reshape(pick(weights, 0, tap), joined(grid[1], after)));
  };
  Tensor sum = term(0);
  for (int64_t tap = 1; tap < 2 * reach.constantPart(); ++tap) sum = sum + term(tap);
  return sum;
}

Taps tapsAround(Filter filter, const Tensor& places) {
  if (filter == Filter::kNearest)
    return {{asInt64(rint(places)), places.scope().fill(1, places.element())}};
  Taps taps;
  int64_t reach = filter == Filter::kCubic ? 2 : 1;
  for (int64_t offset = 1 - reach; offset <= reach; ++offset)
    taps.push_back(
        {asInt64(floor(places) + offset), weightAt(filter, places - floor(places) - offset)});
  return taps;
}

Results sampleCorners(const Tensor& x, const Tensor& planes, llvm::ArrayRef<Taps> axes) {
  Scope& scope = x.scope();
  std::vector<std::pair<Position, Tensor>> corners = {
      {Position(scope), scope.fill(1, x.element())}};
  corners[0].first.flat = planes;
  for (auto [axis, taps] : llvm::enumerate(axes)) {
    for (const auto& [position, weight] : std::exchange(corners, {})) {
      for (const Tap& tap : taps)
        corners.emplace_back(position, weight * cast(tap.weight, x.element()))
            .first.descend(tap.index, x.extent(static_cast<int64_t>(axis) + 1));
    }
  }
  Results terms;
  for (const auto& [position, weight] : corners)
    terms.push_back(where(position.isValid,
                          gather(flatten(x), where(position.isValid, position.flat, 0), 0) * weight,
                          0));
  return terms;
}

}  // namespace ingot::expanders
