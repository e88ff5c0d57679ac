/*!
 * \file selection.cc
 * \brief Ops whose results have as many elements as the data decide.
 */
#include "expanders/control.h"
#include "expanders/families.h"
#include "expanders/positions.h"

namespace ingot::expanders {
namespace {

Tensor asMask(const Tensor& x) { return flatten(cast(x, x.scope().builder().getI1Type())); }

Tensor findTrue(const Call& call, const Tensor& mask) {
  return positionsOfTrue(mask, measure(call, countTrue(mask))[0]);
}

Results expandNonZero(const Call& call) {
  Tensor positions = findTrue(call, asMask(call[0]));
  if (call[0].rank() == 0) return call.scope.fill(0, positions.element(), {positions.extent(0), 0});
  return stack(unravel(positions, call[0].shape()), 1);
}

/*! \brief The input, and the attribute `axis`. Without that, the input is flattened. */
std::pair<Tensor, int64_t> withAxis(const Call& call) {
  if (!call.options.has("axis")) return {flatten(call[0]), 0};
  return {call[0], call.options.axis("axis", call[0])};
}

Results expandCompress(const Call& call) {
  requireRank(call[1], 1, "condition");
  auto [x, axis] = withAxis(call);
  return gather(x, findTrue(call, asMask(call[1])), axis);
}

/*! \brief A stable sort by each column in turn, from the last to the first. */
Tensor orderRows(const Tensor& rows) {
  Scope& scope = rows.scope();
  Expr count = rows.extent(0);
  if (rows.extent(1) == 1) return orderAlong(flatten(rows), 0, count);
  return forSteps(scope, rows.extent(1), scope.iota(count, 0),
                  [&](const Tensor& step, llvm::ArrayRef<Tensor> order) -> Results {
                    Tensor keys = gather(gather(reverse(rows, 1), step, 1), order[0], 0);
                    return gather(order[0], orderAlong(keys, 0, count), 0);
                  })[0];
}

Results expandUnique(const Call& call) {
  Scope& scope = call.scope;
  auto [x, axis] = withAxis(call);
  Tensor rows = asMatrix(moveAxis(x, axis, 0), 1);
  Expr length = rows.extent(0);
  Tensor order = orderRows(rows);
  Tensor places = scope.iota(length, 0);
  Tensor own = gather(rows, order, 0);
  Tensor before = gather(own, maximum(places - 1, 0), 0);
  Tensor isFirst = flatten(reduceMax(notEqual(own, before) & ~(isNan(own) & isNan(before)), 1)) |
                   equal(places, 0);

  Tensor starts = findTrue(call, isFirst);
  Expr count = starts.extent(0);
  Tensor groups = scan(Combiner::Sum, asInt64(isFirst), 0) - 1;
  Tensor first = gather(order, starts, 0);
  if (!call.options.flag("sorted")) {
    Tensor byAppearance = orderAlong(first, 0, count);
    first = gather(first, byAppearance, 0);
    groups = gather(orderAlong(byAppearance, 0, count), groups, 0);
  }
  Tensor inverse = scatterAt(Combiner::Sum, broadcastTo(scope.size(0), length), 1, order, groups);
  return {gather(x, first, axis), inverse, first, tally(groups, count)};
}

Results expandBroadcastGradientArgs(const Call& call) {
  Expr rank = gk::max(call[0].extent(0), call[1].extent(0));
  auto aligned = [&](const Tensor& shape) {
    requireRank(shape, 1, "a shape");
    return pad(asInt64(shape), 0, rank - shape.extent(0), 0, 1);
  };
  Tensor a = aligned(call[0]);
  Tensor b = aligned(call[1]);
  check(equal(a, b) | equal(a, 1) | equal(b, 1), "the shapes cannot be broadcast");
  Tensor differ =
      anyOf(notEqual(a, b)) | notEqual(call.scope.size(call[0].extent(0) - call[1].extent(0)), 0);
  Results masks = {equal(a, 1) & differ, equal(b, 1) & differ};
  Shape counts = measure(call, stack({countTrue(masks[0]), countTrue(masks[1])}, 0));
  return {positionsOfTrue(masks[0], counts.front()), positionsOfTrue(masks[1], counts.back())};
}

}  // namespace

Family selection() {
  const Input x = {"x", Elements::kAny};
  const Option axis = Option::integer("axis");
  return {
      {.name = "NonZero",
       .inputs = {x},
       .outputs = {{"coordinates"}},
       .options = {sizeNames()},
       .summary = "The coordinates of what is not zero, as int64 [count, rank], in row-major order",
       .formula = expandNonZero},
      {.name = "Compress",
       .inputs = {x, {"condition", Elements::kAny}},
       .outputs = {{"y"}},
       .options = {axis, sizeNames()},
       .summary = "The slices along axis, or the elements, where a vector of conditions holds",
       .formula = expandCompress},
      {.name = "Unique",
       .inputs = {x},
       .outputs = {{"y"}, {"inverse"}, {"first"}, {"counts"}},
       .options = {axis, Option::flag("sorted").byDefault(false), sizeNames()},
       .summary = "The distinct slices along axis, or elements, as they appear or sorted. All NaN "
                  "count as one",
       .formula = expandUnique},
      {.name = "BroadcastGradientArgs",
       .aliases = {"DynamicBroadcastGradientArgs"},
       .inputs = {{"a", Elements::kIntegers}, {"b", Elements::kIntegers}},
       .outputs = {{"axes_a"}, {"axes_b"}},
       .options = {sizeNames()},
       .summary = "For each of two shapes, the axes that a broadcast's gradient is summed over: "
                  "those where it has 1, "
                  "or none if the shapes are equal",
       .formula = expandBroadcastGradientArgs},
  };
}

}  // namespace ingot::expanders
