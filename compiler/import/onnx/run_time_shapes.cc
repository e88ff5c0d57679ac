/*!
 * \file run_time_shapes.cc
 * \brief The forms of ops whose shapes, axes or bounds only a call can tell.
 */
#include "compiler/import/onnx/run_time_shapes.h"

#include "expanders/positions.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

/*! \brief An input of integers as an int64 vector, whose length must be fixed. */
Tensor listAt(const Node& node, size_t input) {
  Tensor list = flatten(node[input]);
  requireInteger(list, "input " + std::to_string(input));
  node.scope.require(
      list.extent(0).asConstant().value_or(INT64_MAX) <= 2 * gk::kMaxRank,
      "the length of input {0} decides a rank or the axes, so it must be fixed and short", input);
  return asInt64(list);
}

int64_t lengthOf(const Tensor& list) { return list ? list.extent(0).constantPart() : 0; }

Tensor productOf(const Tensor& list) { return reduce(Combiner::Prod, list, 0); }

/*! \brief [rank, count]: whether an entry of the list stands for an axis. Without axes, entry i
 * does for axis i. */
Tensor matchAxes(const Node& node, size_t input, int64_t rank, int64_t count) {
  Scope& scope = node.scope;
  Tensor axes = node.has(input)
                    ? fromFront(conform(listAt(node, input), Expr(count), "the axes"), rank)
                    : scope.iota({count}, 0);
  Tensor matches = equal(scope.iota({rank, 1}, 0), axes);
  if (node.has(input) || count > rank)
    node.demand(equal(countTrue(reduceMax(matches, 1)), count),
                "the axes must be distinct, and within the rank");
  return matches;
}

/*! \brief For each axis, the entry that stands for it, or else `fallback`. */
Tensor byAxis(const Tensor& matches, const Tensor& entries, Arg fallback) {
  Tensor own = conform(entries, matches.extent(1), "a list of the same axes");
  return where(flatten(reduceMax(matches, 1)), flatten(reduceSum(where(matches, own, 0), 1)),
               fallback);
}

/*! \brief The axes that a list may stand for. */
Axes possibleAxes(const Node& node, size_t input, int64_t count) {
  if (count == 0 || !node[0]) return {};
  if (!node.has(input)) return llvm::to_vector<4>(llvm::seq(std::min(count, node[0].rank())));
  return node[0].axes(node.isFixed(input) ? node.integers(input) : Axes());
}

Shape measureSome(const Node& node, const Tensor& values, const Axes& axes) {
  if (axes.empty()) return {};
  return node.measured(
      stack(llvm::map_to_vector(axes, [&](int64_t axis) { return pick(values, 0, axis); }), 0));
}

}  // namespace

Tensor vectorOf(Scope& scope, llvm::ArrayRef<Expr> sizes) {
  if (sizes.empty()) return broadcastTo(scope.size(0), {0});
  return stack(llvm::map_to_vector(sizes, [&](const Expr& size) { return scope.size(size); }), 0);
}

Tensor namedAxes(const Node& node, size_t input, int64_t rank) {
  return flatten(reduceMax(matchAxes(node, input, rank, lengthOf(listAt(node, input))), 1));
}

Shape withoutAxes(const Node& node, llvm::ArrayRef<Expr> shape, size_t input) {
  int64_t rank = std::ssize(shape) - lengthOf(listAt(node, input));
  Tensor kept = positionsOfTrue(~namedAxes(node, input, std::ssize(shape)), rank);
  return node.measured(gather(vectorOf(node.scope, shape), kept, 0));
}

Tensor aroundAxis(const Node& node, const Tensor& x, size_t input) {
  Tensor isNamed = namedAxes(node, input, x.rank());
  Tensor isPast = scan(Combiner::Sum, asInt64(isNamed), 0) > 0;
  Tensor extents = vectorOf(node.scope, x.shape());
  auto part = [&](const Tensor& isIn) { return productOf(where(isIn, extents, 1)); };
  return reshape(x,
                 node.measured(concat({part(~isPast), part(isNamed), part(isPast & ~isNamed)}, 0)));
}

Tensor reshapeAtRunTime(const Node& node) {
  Tensor x = node[0];
  Tensor shape = listAt(node, 1);
  if (!node.options.flag("allowzero")) {
    Shape own = x.shape();
    own.resize(lengthOf(shape), -2);
    shape = where(equal(shape, 0), vectorOf(node.scope, own), shape);
  }
  Tensor isOpen = equal(shape, -1) & equal(countTrue(equal(shape, -1)), 1);
  Tensor rest = node.scope.size(gk::product(x.shape())) / productOf(where(isOpen, 1, shape));
  return reshape(x, node.measured(where(isOpen, rest, shape)));
}

Tensor unsqueezeAtRunTime(const Node& node) {
  Tensor x = node[0];
  Tensor isNew = namedAxes(node, 1, x.rank() + lengthOf(listAt(node, 1)));
  Tensor sources = where(isNew, 0, minimum(scan(Combiner::Sum, asInt64(~isNew), 0), x.rank()));
  return reshape(x,
                 node.measured(gather(vectorOf(node.scope, joined({1}, x.shape())), sources, 0)));
}

Tensor sliceAtRunTime(const Node& node) {
  Scope& scope = node.scope;
  Tensor x = node[0];
  int64_t count = lengthOf(listAt(node, 1));
  Tensor matches = matchAxes(node, 3, x.rank(), count);
  Tensor extents = vectorOf(scope, x.shape());
  Tensor steps = broadcastTo(scope.size(1), extents.shape());
  if (node.has(4))
    steps = clamp(byAxis(matches, listAt(node, 4), 1), -gk::kMaxElements, gk::kMaxElements);
  if (!node.isFixed(4) || (node.has(4) && llvm::is_contained(node.integers(4), 0)))
    node.demand(notEqual(steps, 0), "a step is 0");
  Tensor backward = asInt64(steps < 0);
  auto place = [&](const Tensor& bound, Arg lowest) {
    return clamp(where(bound < 0, bound + extents, bound), lowest, extents - backward);
  };
  Tensor first = place(byAxis(matches, listAt(node, 1), 0), 0);
  Tensor stop = place(byAxis(matches, listAt(node, 2), extents), -backward);
  Tensor counts =
      maximum((where(steps < 0, first - stop, stop - first) + abs(steps) - 1) / abs(steps), 0);
  Axes axes = possibleAxes(node, 3, count);
  for (auto [axis, size] : llvm::zip(axes, measureSome(node, counts, axes)))
    x = gather(x, pick(first, 0, axis) + scope.iota(size, 0) * pick(steps, 0, axis), axis);
  return x;
}

Tensor padAtRunTime(const Node& node) {
  Scope& scope = node.scope;
  Tensor x = node[0];
  StringRef mode = node.options.text("mode", "constant");
  scope.require(llvm::is_contained({"constant", "edge", "reflect", "wrap"}, mode),
                "there is no mode '{0}'", mode);
  int64_t count = node.has(3) ? lengthOf(listAt(node, 3)) : x.rank();
  Tensor pads = clamp(conform(listAt(node, 1), Expr(2 * count), "the pads"), -gk::kMaxElements,
                      gk::kMaxElements);
  Tensor matches = matchAxes(node, 3, x.rank(), count);
  Tensor heads = byAxis(matches, slice(pads, 0, {0, count}), 0);
  Tensor tails = byAxis(matches, slice(pads, 0, {count, count}), 0);
  Tensor extents = vectorOf(scope, x.shape());
  // A negative width cuts elements off, before any are repeated.
  Tensor left = extents + minimum(heads, 0) + minimum(tails, 0);
  Axes axes = possibleAxes(node, 3, count);
  for (auto [axis, size] :
       llvm::zip(axes, measureSome(node, where(left < 0, left, extents + heads + tails), axes))) {
    Tensor head = pick(heads, 0, axis);
    Tensor length = pick(left, 0, axis);
    Tensor at = scope.iota(size, 0) - maximum(head, 0);
    Tensor period = maximum(2 * length - 2, 1);
    Tensor source = mode == "wrap"      ? (at % length + length) % length
                    : mode == "reflect" ? minimum(abs(at) % period, period - abs(at) % period)
                                        : clamp(at, 0, length - 1);
    Tensor index = source + maximum(-head, 0);
    if (mode == "constant") {
      Tensor filler = scalar(node.orElse(2, 0, x.element()), "the value");
      index = where(equal(source, at) & (at >= 0), index, scope.size(x.extent(axis)));
      x = concat({x, broadcastTo(filler, resized(x, axis, 1))}, axis);
    }
    x = gather(x, index, axis);
  }
  return x;
}

}  // namespace ingot::onnx
