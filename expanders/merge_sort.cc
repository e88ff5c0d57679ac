/*!
 * \file merge_sort.cc
 * \brief A stable merge sort, with one kernel for each doubling of the runs.
 *
 * Each element of a merged run finds its source by bisection, so all of them work side by side. A
 * run is never longer than the count that is asked for, which makes a top-k cheap.
 */
#include "expanders/merge_sort.h"

#include "expanders/formula.h"

namespace ingot::expanders {
namespace {

/*! \brief Whether `a` comes strictly before `b`. NaN is the largest. */
Tensor precedes(const Tensor& a, const Tensor& b, bool descending) {
  if (descending) return precedes(b, a, false);
  return gk::isFloat(a.element()) ? ~((b <= a) | isNan(a)) : a < b;
}

/*! \brief For pairs of sorted runs, [pairs, 2 * length], the flat source of each merged element. */
Tensor mergeSources(const Tensor& pairs, int64_t length, int64_t count, bool descending) {
  Scope& scope = pairs.scope();
  Shape shape = {pairs.extent(0), count};
  Tensor keys = flatten(pairs);
  bool isShort = keys.extent(0).asConstant().value_or(INT64_MAX) <= INT32_MAX;
  mlir::Type index = scope.builder().getIntegerType(isShort ? 32 : 64);
  Tensor first = cast(scope.iota(shape, 0), index) * (2 * length);
  Tensor place = cast(scope.iota(shape, 1), index);
  auto leftGoesFirst = [&](const Tensor& left, const Tensor& right) {
    return ~precedes(gather(keys, first + length + minimum(right, length - 1), 0),
                     gather(keys, first + clamp(left, 0, length - 1), 0), descending);
  };
  // How many of the elements before this one come from the left run.
  Tensor taken = maximum(place - length, 0);
  Tensor most = minimum(place, length);
  auto step = static_cast<int64_t>(llvm::bit_floor<uint64_t>(std::min(length, count - 1)));
  for (; step > 0; step /= 2) {
    Tensor more = minimum(taken + step, most);
    taken = where(leftGoesFirst(more - 1, place - more), more, taken);
  }
  Tensor right = place - taken;
  Tensor isLeft = (taken < length) & ((right >= length) | leftGoesFirst(taken, right));
  return first + where(isLeft, taken, right + length);
}

}  // namespace

void expandOrdering(gk::RoutineOp op) {
  bool orders = op.getRoutine() == gk::Routine::Order;
  if (!orders && op.getRoutine() != gk::Routine::Sort) return;
  mlir::OpBuilder builder(op);
  Scope scope(builder, op.getLoc());
  Tensor keys(scope, op.getOperand(0));
  Expr rows = keys.extent(0);
  Expr wanted = gk::shapeOf(op.getResult())[1];
  int64_t runs = keys.extent(1).asConstant().value_or(0);
  int64_t longest = wanted.asConstant().value_or(runs);
  if (runs == 0 || longest == 0) return;

  Number last = op.getDescending()            ? lowestOf(keys.element())
                : gk::isFloat(keys.element()) ? Number(NAN)
                                              : highestOf(keys.element());
  Tensor positions =
      cast(scope.iota(keys.shape(), 1), builder.getIntegerType(runs <= INT32_MAX ? 32 : 64));
  for (int64_t length = 1; runs > 1; runs = (runs + 1) / 2) {
    auto inPairs = [&](const Tensor& x, Number filler) {
      return reshape(pad(reshape(x, {rows, runs, length}), 1, 0, runs % 2, filler),
                     {rows * ((runs + 1) / 2), 2 * length});
    };
    Tensor pairs = inPairs(keys, last);
    int64_t count = std::min(2 * length, longest);
    // The copy keeps the padding out of every step of the bisection.
    if (runs % 2 == 1) pairs = apply(ScalarOp::Copy, {pairs});
    Tensor sources = mergeSources(pairs, length, count, op.getDescending());
    keys = gather(flatten(pairs), sources, 0);
    if (orders) positions = gather(flatten(inPairs(positions, 0)), sources, 0);
    length = count;
  }
  Tensor result = slice(orders ? asInt64(positions) : keys, 1, {0, wanted});
  if (!result) return;
  op.replaceAllUsesWith(result.value());
  op.erase();
}

}  // namespace ingot::expanders
