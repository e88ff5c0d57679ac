/*!
 * \file reductions.cc
 * \brief The shape and type rules of reductions, scans, matrix products and scattered sums.
 */
#include "expanders/reductions.h"

#include "expanders/arithmetic.h"
#include "expanders/complex.h"
#include "expanders/control.h"
#include "expanders/movement.h"

namespace ingot::expanders {
namespace {

using namespace mlir;

bool requireNumbers(const Tensor& x) {
  if (!gk::isNumber(x.element())) x.scope().fail("needs floats or integers, not {0}", x.str());
  return static_cast<bool>(x);
}

}  // namespace

Tensor reduce(Combiner combiner, const Tensor& x, ArrayRef<int64_t> axes) {
  if (gk::isComplex(x.element()) && combiner == Combiner::Sum) {
    return byParts(x, [&](const Tensor& part) { return reduceSum(part, axes); });
  }
  bool orders = combiner == Combiner::Max || combiner == Combiner::Min;
  if (!orders || !gk::isBool(x.element())) requireNumbers(x);
  Axes sorted = x.axes(axes);
  if (sorted.empty()) return x;
  Shape shape = x.shape();
  for (int64_t axis : sorted) shape[axis] = 1;
  return x.scope().create<gk::ReduceOp>(shape, x.element(), combiner, x.value(),
                                        ArrayRef<int64_t>(sorted));
}

Tensor anyOf(const Tensor& x) { return reshape(reduceMax(x, {}), {}); }

Tensor allOf(const Tensor& x) { return reshape(reduce(Combiner::Min, x, {}), {}); }

Expr countOver(const Tensor& x, ArrayRef<int64_t> axes) {
  Expr count = 1;
  for (int64_t axis : x.axes(axes)) count = count * x.extent(axis);
  return count;
}

Tensor reduceMean(const Tensor& x, ArrayRef<int64_t> axes) {
  Tensor sum = reduceSum(widen(x), axes);
  return cast(sum / x.scope().size(countOver(x, axes), sum.element()), x.element());
}

Tensor positionOfExtreme(Combiner extreme, const Tensor& x, int64_t axis, mlir::Type element) {
  Tensor positions = cast(x.scope().iota(x.shape(), axis), element);
  Tensor wins = equal(x, reduce(extreme, x, axis)) | isNan(x);
  Tensor last = x.scope().size(gk::max(x.extent(axis) - 1, 0), element);
  return reduce(Combiner::Min, where(wins, positions, last), axis);
}

Moments momentsOf(const Tensor& x, ArrayRef<int64_t> axes) {
  Tensor mean = reduceMean(x, axes);
  Tensor centered = x - mean;
  return {mean, centered, reduceMean(square(centered), axes)};
}

Tensor sumToShape(const Tensor& x, ArrayRef<Expr> shape) {
  if (!x) return x;
  Shape aligned = joined(Shape(x.rank() - shape.size(), 1), shape);
  Axes stretched;
  for (auto [axis, extent] : llvm::enumerate(aligned)) {
    if (extent == 1 && x.extent(axis) != 1) stretched.push_back(axis);
  }
  Tensor sum = stretched.empty() ? x : reduceSum(widen(x), stretched);
  for (auto [axis, extent] : llvm::enumerate(aligned)) {
    if (extent == sum.extent(axis)) continue;
    // Only a call knows whether this dynamic extent is 1.
    Tensor isOne = equal(x.scope().size(extent, x.scope().builder().getI64Type()), 1);
    sum = where(isOne, reduceSum(sum, static_cast<int64_t>(axis)), slice(sum, axis, {0, extent}));
  }
  return reshape(cast(sum, x.element()), shape);
}

Tensor scan(Combiner combiner, const Tensor& x, int64_t axis) {
  if (gk::isComplex(x.element()) && combiner == Combiner::Sum) {
    return byParts(x, [&](const Tensor& part) { return scan(combiner, part, axis); });
  }
  requireNumbers(x);
  Tensor wide = widen(x);
  auto position = static_cast<uint64_t>(x.axis(axis));
  return cast(
      x.scope().create<gk::ScanOp>(x.shape(), wide.element(), combiner, wide.value(), position),
      x.element());
}

Tensor matmul(const Tensor& a, const Tensor& b) {
  Scope& scope = a.scope();
  if (!requireNumbers(a) || !requireSameElement(a, b)) return scope.poison();
  Expr rows = a.extent(-2);
  Expr depth = a.extent(-1);
  Expr columns = b.extent(-1);
  if (a.rank() < 2 || b.rank() < 2 || !mayBeEqual(depth, b.extent(-2))) {
    return scope.fail("cannot multiply {0} by {1}", gk::toString(a.shape()),
                      gk::toString(b.shape()));
  }
  Shape aBatch(ArrayRef<Expr>(a.shape()).drop_back(2));
  Shape bBatch(ArrayRef<Expr>(b.shape()).drop_back(2));
  Shape batch = broadcastShape(scope, aBatch, bBatch);
  Tensor lhs = broadcastTo(a, joined(batch, {rows, depth}));
  Tensor rhs = conform(b, joined(bBatch, {depth, columns}), "the right operand");

  // With one right-hand matrix for the whole batch, the batch is only more rows.
  bool shared = gk::product(bBatch) == 1;
  Expr count = shared ? 1 : gk::product(batch);
  Expr allRows = shared ? gk::product(batch) * rows : rows;
  if (!shared) rhs = broadcastTo(rhs, joined(batch, {depth, columns}));
  lhs = reshape(lhs, {count, allRows, depth});
  rhs = reshape(rhs, {count, depth, columns});
  Tensor product =
      scope.create<gk::MatMulOp>({count, allRows, columns}, a.element(), lhs.value(), rhs.value());
  return reshape(product, joined(batch, {rows, columns}));
}

void expandAttend(gk::AttendOp op) {
  OpBuilder builder(op);
  Scope scope(builder, op.getLoc());
  Tensor scores(scope, op.getScores());
  Tensor e = exp(scores - reduceMax(scores, -1));
  Tensor p = widen(cast(e / reduceSum(e, -1), op.getRounding().value_or(e.element())));
  if (op.getZeroesNan()) p = where(isNan(p), 0, p);
  op.replaceAllUsesWith(swapAxes(matmul(p, {scope, op.getValues()}), 1, 2).value());
  op.erase();
}

void expandBytewise(gk::MatMulOp op) {
  if (!op.getBytewise()) return;
  OpBuilder builder(op);
  Scope scope(builder, op.getLoc());
  auto bytesOf = [&](Value factor, Type byte, int64_t axis) {
    Tensor words(scope, factor);
    Tensor bytes = callRoutine(gk::Routine::Reinterpret, words, joined(words.shape(), {4}), byte);
    return cast(reshape(moveAxis(bytes, 3, axis + 1), resized(words, axis, words.extent(axis) * 4)),
                words.element())
        .value();
  };
  op->setOperands({bytesOf(op.getLhs(), builder.getIntegerType(8, false), 2),
                   bytesOf(op.getRhs(), builder.getI8Type(), 1)});
  op.setBytewise(false);
}

Tensor scatter(std::optional<Combiner> combiner, const Tensor& x, const Tensor& indices,
               const Tensor& updates) {
  if (!combiner) {
    Scope& scope = x.scope();
    Tensor later = scope.iota({updates.extent(0), 1}, 0) + scope.size(x.extent(0));
    Tensor sources = scatter(Combiner::Max, scope.iota({x.extent(0), 1}, 0), indices, later);
    return gather(concat({x, updates}, 0), flatten(sources), 0);
  }
  requireNumbers(x);
  requireSameElement(x, updates);
  requireInteger(indices, "the indices");
  Tensor start = widen(x);
  Tensor rows = widen(updates);
  Tensor sum = x.scope().create<gk::ScatterOp>(x.shape(), start.element(), *combiner, start.value(),
                                               indices.value(), rows.value());
  return cast(sum, x.element());
}

}  // namespace ingot::expanders
