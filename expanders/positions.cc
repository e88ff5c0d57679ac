/*!
 * \file positions.cc
 * \brief Formulas that find, check and follow positions.
 */
#include "expanders/positions.h"

#include "dialects/mesh.h"

#include "expanders/control.h"

namespace ingot::expanders {

using llvm::ArrayRef;

Tensor fromFront(const Tensor& indices, const Expr& extent) {
  requireInteger(indices, "the indices");
  Tensor wide = asInt64(indices);
  if (indices.element().isUnsignedInteger()) return wide;
  return where(wide < 0, wide + indices.scope().size(extent), wide);
}

Tensor isInside(const Tensor& indices, const Expr& extent) {
  return (asInt64(indices) >= 0) & (asInt64(indices) < indices.scope().size(extent));
}

Position::Position(Scope& scope)
    : flat(scope.size(0)), isValid(scope.fill(1, scope.builder().getI1Type())) {}

void Position::descend(const Tensor& index, const Expr& extent) {
  isValid = isValid & isInside(index, extent);
  flat = flat * flat.scope().size(extent) + asInt64(index);
}

std::pair<Tensor, int64_t> selectRows(const Tensor& x, const Tensor& tuples) {
  Scope& scope = x.scope();
  int64_t depth = tuples.extent(-1).asConstant().value_or(-1);
  if (!scope.require(tuples.rank() > 0 && depth >= 1 && depth <= x.rank(),
                     "needs indices whose last extent is from 1 to {0}, not {1}", x.rank(),
                     tuples.str())) {
    return {scope.poison(), 0};
  }
  if (depth == 1) return {dropAxes(asInt64(tuples), -1), depth};
  Position position(scope);
  for (int64_t axis : llvm::seq(depth)) position.descend(pick(tuples, -1, axis), x.extent(axis));
  return {position.checked(), depth};
}

Tensor positionsAlong(const Tensor& x, const Tensor& indices, int64_t axis) {
  Scope& scope = x.scope();
  axis = x.axis(axis);
  if (!requireRank(indices, x.rank(), "the indices")) return scope.poison();
  Position position(scope);
  for (int64_t own : llvm::seq(x.rank()))
    position.descend(own == axis ? indices : scope.iota(indices.shape(), own), x.extent(own));
  return position.checked();
}

Tensor withBatches(const Tensor& gathered, ArrayRef<Expr> table, int64_t batches,
                   std::optional<int64_t> free) {
  if (!gathered) return gathered;
  auto op = gathered.value().getDefiningOp<gk::GatherOp>();
  Shape indices = gk::shapeOf(op.getIndices());
  Shape sizes;
  for (int64_t axis : llvm::seq(batches)) {
    if (axis == free || table[axis] != indices[axis] || table[axis] == 1) continue;
    sizes.append({table[axis], gk::product(table.drop_front(axis + 1)),
                  gk::product(ArrayRef(indices).drop_front(axis + 1))});
  }
  if (!sizes.empty())
    op->setDiscardableAttr(gk::kBatchesAttr, gk::SizesAttr::get(op.getContext(), sizes));
  return gathered;
}

Tensor takeAlong(const Tensor& x, const Tensor& indices, int64_t axis) {
  return withBatches(gather(flatten(x), positionsAlong(x, indices, axis), 0), x.shape(), x.rank(),
                     x.axis(axis));
}

Tensor scatterAt(std::optional<Combiner> combiner, const Tensor& x, int64_t axes,
                 const Tensor& positions, const Tensor& updates) {
  Tensor rows = conform(updates, joined(positions.shape(), extentsFrom(x, axes)), "updates");
  return reshape(
      scatter(combiner, asMatrix(x, axes), flatten(positions), asMatrix(rows, positions.rank())),
      x.shape());
}

Tensor diagonalNumbers(Scope& scope, const Expr& rows, const Expr& columns) {
  return scope.iota({rows, columns}, 1) - scope.iota({rows, columns}, 0);
}

Tensor diagonal(const Tensor& x, int64_t offset) {
  Scope& scope = x.scope();
  int64_t row = std::max<int64_t>(-offset, 0);
  int64_t column = std::max<int64_t>(offset, 0);
  Expr count = gk::max(gk::min(x.extent(-2) - row, x.extent(-1) - column), 0);
  Tensor steps = scope.iota(count, 0);
  Tensor positions = (steps + row) * scope.size(x.extent(-1)) + steps + column;
  return gather(reshape(x, joined(extentsBefore(x, -2), x.extent(-2) * x.extent(-1))), positions,
                -1);
}

Tensor squareMatrices(const Tensor& x, llvm::StringRef role) {
  if (x.rank() < 2 || !mayBeEqual(x.extent(-2), x.extent(-1)))
    return x.scope().fail("needs square matrices for {0}, not {1}", role, x.str());
  return conform(x, resized(x, -1, x.extent(-2)), role);
}

Tensor countTrue(const Tensor& mask) { return reshape(reduceSum(asInt64(mask), {}), {}); }

Tensor positionsOfTrue(const Tensor& mask, const Expr& count) {
  Scope& scope = mask.scope();
  // An element counts towards the next that holds, which is the last of them.
  Tensor before = scan(Combiner::Sum, asInt64(mask), 0) - asInt64(mask);
  Tensor last = scatterAt(Combiner::Max, broadcastTo(scope.size(0), count + 1), 1, before,
                          scope.iota(mask.shape(), 0));
  return slice(last, 0, {0, count});
}

Tensor tally(const Tensor& positions, const Expr& count) {
  Scope& scope = positions.scope();
  return scatterAt(Combiner::Sum, broadcastTo(scope.size(0), count), 1, positions,
                   broadcastTo(scope.size(1), positions.shape()));
}

Results unravel(const Tensor& positions, ArrayRef<Expr> shape) {
  Results coordinates(shape.size(), asInt64(positions));
  for (size_t axis = shape.size(); axis-- > 1;) {
    Tensor extent = positions.scope().size(shape[axis]);
    coordinates[axis - 1] = coordinates[axis] / extent;
    coordinates[axis] = coordinates[axis] - coordinates[axis - 1] * extent;
  }
  return coordinates;
}

Tensor orderAlong(const Tensor& x, int64_t axis, const Expr& count, bool descending) {
  mlir::Builder& builder = x.scope().builder();
  Tensor keys = moveAxis(widen(x), axis, -1);
  if (gk::bytesOf(keys.element()) < 4) keys = cast(keys, builder.getI32Type());
  Tensor rows = asMatrix(keys, -1);
  Tensor order = callRoutine(gk::Routine::Order, rows, {rows.extent(0), count},
                             builder.getI64Type(), descending);
  return moveAxis(reshape(order, resized(keys, -1, count)), -1, axis);
}

Tensor searchSorted(const Tensor& sorted, const Tensor& values, bool orEqual) {
  Scope& scope = sorted.scope();
  Tensor length = scope.size(sorted.extent(0));
  auto advance = [&](const Tensor& known, Arg step) {
    Tensor next = minimum(known + step, length);
    Tensor element = gather(sorted, next - 1, 0);
    Tensor isBefore = orEqual ? (element <= values) | isNan(values)
                              : (element < values) | (isNan(values) & ~isNan(element));
    return where(isBefore, next, known);
  };
  Tensor known = broadcastTo(scope.size(0), values.shape());
  if (std::optional<int64_t> count = sorted.extent(0).asConstant()) {
    for (auto step = static_cast<int64_t>(llvm::bit_floor<uint64_t>(*count)); step > 0; step /= 2)
      known = advance(known, step);
    return known;
  }
  Loop loop(length > 0, {known, (length + 1) / 2});
  Tensor step = loop.states()[1];
  // A last step of 1 follows the one that halving comes to.
  loop.repeat(step > 0,
              {advance(loop.states()[0], maximum(step, 1)), where(step > 1, (step + 1) / 2, 0)});
  return loop.states()[0];
}

}  // namespace ingot::expanders
