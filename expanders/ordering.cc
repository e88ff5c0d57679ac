/*!
 * \file ordering.cc
 * \brief Sorting, searching what is sorted, and histograms.
 */
#include "expanders/control.h"
#include "expanders/families.h"
#include "expanders/positions.h"

namespace ingot::expanders {
namespace {

Results expandSort(const Call& call) {
  int64_t axis = call.options.axis("axis", call[0]);
  Tensor keys = moveAxis(widen(call[0]), axis, -1);
  if (gk::bytesOf(keys.element()) < 4) keys = cast(keys, call.scope.builder().getI32Type());
  Tensor rows = asMatrix(keys, -1);
  Tensor sorted = callRoutine(gk::Routine::Sort, rows, rows.shape(), rows.element(),
                              call.options.flag("descending"));
  return moveAxis(reshape(sorted, keys.shape()), -1, axis);
}

Results expandArgSort(const Call& call) {
  int64_t axis = call.options.axis("axis", call[0]);
  return orderAlong(call[0], axis, call[0].extent(axis), call.options.flag("descending"));
}

Results expandTopK(const Call& call) {
  int64_t axis = call.options.axis("axis", call[0]);
  Tensor indices =
      orderAlong(call[0], axis, call.options.sizes("k", 1)[0], call.options.flag("largest"));
  return {takeAlong(call[0], indices, axis), indices};
}

Results expandSearchSorted(const Call& call) {
  requireRank(call[0], 1, "sorted");
  return searchSorted(call[0], call[1], call.options.flag("right"));
}

/*! \brief The bin is estimated, and then corrected against the edges as they are stored. */
Results countInEqualBins(const Call& call, const Tensor& x) {
  Scope& scope = call.scope;
  int64_t bins = call.options.sizes("bins", 1)[0];
  double low = call.options.real("low");
  double high = call.options.real("high");
  if (!scope.require(bins > 0 && bins < INT32_MAX && low <= high && std::isfinite(high - low),
                     "needs from 1 to 2^31 - 2 bins, and a finite range that does not descend"))
    return {};
  if (low == high) std::tie(low, high) = std::pair(low - 0.5, high + 0.5);
  double width = (high - low) / static_cast<double>(bins);
  // The copy keeps the product from being contracted, so that it rounds as NumPy's does.
  Tensor steps = apply(ScalarOp::Copy, {asFloat64(scope.iota({bins + 1}, 0)) * width});
  Tensor edges =
      cast(where(equal(scope.iota({bins + 1}, 0), bins), high, steps + low), x.element());

  bool isTiny = 1 / width > std::numeric_limits<float>::max();
  Tensor scaled = isTiny ? (asFloat64(x) - low) / width : (x - low) * (1 / width);
  Tensor bin = clamp(cast(scaled, scope.builder().getI32Type()), 0, bins - 1);
  Tensor isAbove = (x >= gather(edges, bin + 1, 0)) & (bin < bins - 1);
  bin = where(x < gather(edges, bin, 0), bin - 1, where(isAbove, bin + 1, bin));
  return {slice(tally(where((x >= low) & (x <= high), bin, bins), bins + 1), 0, {0, bins}), edges};
}

Results expandHistogram(const Call& call) {
  Tensor x = flatten(gk::isFloat(call[0].element()) ? widen(call[0]) : asFloat64(call[0]));
  if (call.inputs.size() == 1) return countInEqualBins(call, x);
  requireRank(call[1], 1, "edges");
  if (!gk::isFloat(call[1].element()) || call[1].element().isF64()) x = asFloat64(x);
  // A float64 does not hold every integer.
  if (gk::isInteger(call[0].element()) && call[0].element() == call[1].element())
    x = flatten(call[0]);
  Tensor edges = cast(call[1], x.element());
  Expr bins = edges.extent(0) - 1;
  check(slice(edges, 0, {0, bins}) <= slice(edges, 0, {1, bins}), "the edges must ascend");
  Tensor after = searchSorted(edges, x, /*orEqual=*/true);
  after = where(equal(x, pick(edges, 0, bins)), call.scope.size(bins), after);
  return {slice(tally(after, bins + 2), 0, {1, bins}), call[1]};
}

}  // namespace

Family ordering() {
  const Input x = {"x", Elements::kAny};
  const Option axis = Option::integer("axis").byDefault(-1);
  const Option descending = Option::flag("descending").byDefault(false);
  return {
      {.name = "Sort",
       .inputs = {x},
       .outputs = {{"y", "x"}},
       .options = {axis, descending},
       .summary = "x in order along axis; NaN is the largest",
       .formula = expandSort},
      {.name = "ArgSort",
       .inputs = {x},
       .outputs = {{"indices"}},
       .options = {axis, descending},
       .summary = "The int64 positions in that order; of equal elements, the first comes first",
       .formula = expandArgSort},
      {.name = "TopK",
       .inputs = {x},
       .outputs = {{"values"}, {"indices"}},
       .options = {Option::integer("k").byDefault(1).orOperand(1), axis,
                   Option::flag("largest").byDefault(true)},
       .summary = "The first k of that order, from the largest or the smallest on",
       .formula = expandTopK},
      {.name = "SearchSorted",
       .inputs = {{"sorted", Elements::kReals},
                  {.name = "values", .elements = Elements::kReals, .typeOf = "sorted"}},
       .outputs = {{"indices"}},
       .options = {Option::flag("right").byDefault(false)},
       .summary =
           "Where each value would go in an ascending vector: before its equals, or to their right",
       .formula = expandSearchSorted},
      {.name = "Histogram",
       .inputs = {{"x", Elements::kReals},
                  {.name = "edges", .elements = Elements::kReals, .optional = true}},
       .outputs = {{"counts"}, {"bin_edges"}},
       .options = {Option::integer("bins").byDefault(10), Option::real("low", -INFINITY),
                   Option::real("high", -INFINITY)},
       .summary = "The int64 counts between edges, or in equal bins from low to high. Only the "
                  "last bin holds its "
                  "upper edge; NaN and what lies outside are dropped",
       .formula = expandHistogram},
  };
}

}  // namespace ingot::expanders
