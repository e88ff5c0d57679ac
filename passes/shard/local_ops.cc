/*!
 * \file local_ops.cc
 * \brief Builds one rank's part of an op.
 */
#include "expanders/positions.h"
#include "passes/shard/local.h"

namespace ingot::passes::shard {
namespace {

using namespace mlir;
using namespace expanders;

/*! \brief Adding it changes nothing, not even the sign of a zero. */
Number neutralOf(Type element) { return gk::isFloat(element) ? Number(-0.0) : Number(int64_t{0}); }

/*! \brief The indices into a whole axis, as a rank with one stretch of it sees them. */
struct Masked {
  Masked(const Tensor& given, const Expr& extent, Span own)
      : indices(asInt64(given)),
        isOwn((indices >= own.first) & (indices < own.last)),
        first(own.first),
        isValid((indices >= 0) & (indices < extent.constantPart())) {}

  /*! \brief An index of another rank becomes `spare`. One of no rank still fails the call. */
  Tensor local(int64_t spare) const {
    return where(isOwn, indices - first,
                 where(isValid, indices.scope().fill(spare, indices.element()), -1));
  }

  Tensor indices;
  Tensor isOwn;
  int64_t first;
  Tensor isValid;
};

Tensor lookUp(gk::GatherOp op, const Tensor& table, const Tensor& indices, Span own,
              const Shape& shape) {
  Tensor nothing = table.scope().fill(neutralOf(table.element()), table.element(), shape);
  if (own.count() == 0) return nothing;
  auto axis = static_cast<int64_t>(op.getAxis());
  Masked masked(indices, gk::shapeOf(op.getInput())[axis], own);
  Shape aligned(shape.size(), 1);
  llvm::copy(indices.shape(), aligned.begin() + axis);
  return where(reshape(masked.isOwn, aligned), gather(table, masked.local(0), axis), nothing);
}

/*! \brief Counts the indices of a gather within the batches that the rank holds. */
Tensor withinOwnBatches(gk::GatherOp op, const Sharing& sharing, const Tensor& given,
                        const Coordinates& rank) {
  Scope& scope = given.scope();
  Shape rows = {gk::shapeOf(op.getInput())[op.getAxis()]};
  Tensor indices = asInt64(given);
  Tensor isValid = isInside(indices, rows[0]);
  Layout held(rank.size());
  for (auto [axis, choice] : llvm::enumerate(sharing.choices)) {
    if (choice.kind != Choice::Kind::kBatched) continue;
    Split split = choice.operands[0]->movedTo(0);
    Shape around = localShapeAround(rows, held, rank, split);
    Span own = split.spans()[rank[axis]];
    Tensor outer = around[0] == 1 ? scope.size(0) : indices / scope.size(around[1] * around[2]);
    indices = indices - outer * scope.size(around[2] * (split.units() - own.count())) -
              scope.size(around[2] * own.first);
    held[axis] = split;
  }
  if (llvm::none_of(held, std::mem_fn(&Placement::has_value))) return given;
  return where(isValid, clamp(indices, 0, scope.size(localShape(rows, held, rank)[0] - 1)), -1);
}

Tensor buildScatter(gk::ScatterOp op, const Sharing& sharing, ArrayRef<Tensor> operands,
                    std::optional<Span> own, const Coordinates& rank) {
  Tensor base = operands[0];
  Combiner combiner = op.getCombiner();
  // Of the ranks that divide the updates, only the first counts what was there before.
  for (auto [choice, place] : llvm::zip(sharing.choices, rank)) {
    if (!choice.partial || place == 0 || combiner >= Combiner::Max) continue;
    base = base.scope().fill(combiner == Combiner::Sum ? neutralOf(base.element()) : int64_t{1},
                             base.element(), base.shape());
  }
  if (!own) return scatter(combiner, base, operands[1], operands[2]);
  Masked masked(operands[1], gk::shapeOf(op.getInput())[0], *own);
  Tensor withSpareRow =
      scatter(combiner, pad(base, 0, 0, 1, 0), masked.local(own->count()), operands[2]);
  return slice(withSpareRow, 0, {0, own->count()});
}

void shiftStarts(gk::SliceOp local, gk::SliceOp whole, const Sharing& sharing,
                 const Coordinates& rank) {
  Shape starts(whole.getStarts().getValues());
  for (auto [choice, place] : llvm::zip(sharing.choices, rank)) {
    if (choice.kind != Choice::Kind::kShifted) continue;
    int64_t axis = choice.result->axis();
    Span from = (*choice.operands[0]->stretches(gk::shapeOf(whole.getInput())))[place];
    Span to = (*choice.result->stretches(gk::shapeOf(whole.getResult())))[place];
    starts[axis] = starts[axis] + to.first * whole.getSteps()[axis] - from.first;
  }
  local.setStartsAttr(gk::SizesAttr::get(whole.getContext(), starts));
}

}  // namespace

Tensor buildOp(Scope& scope, Operation* op, const Sharing& sharing, ArrayRef<Tensor> given,
               const Coordinates& rank) {
  Shape shape = localShape(gk::shapeOf(op->getResult(0)), sharing.result(), rank);
  Type element = gk::elementOf(op->getResult(0));
  bool isSplit = !llvm::all_of(sharing.choices, std::mem_fn(&Choice::isWhole));
  if (isSplit && gk::product(shape) == 0) return scope.fill(0, element, shape);

  Results operands(given.begin(), given.end());
  std::optional<Span> own;
  for (auto [choice, place] : llvm::zip(sharing.choices, rank)) {
    if (choice.kind == Choice::Kind::kMasked)
      own = (*choice.operands[0]->stretches(gk::shapeOf(op->getOperand(0))))[place];
    if (choice.partial && isa<gk::ReduceOp, gk::MatMulOp>(op)) {
      llvm::transform(operands, operands.begin(), widen);
      element = operands[0].element();
    }
  }
  if (auto gather = dyn_cast<gk::GatherOp>(op); gather && isSplit) {
    if (own) return lookUp(gather, operands[0], operands[1], *own, shape);
    operands[1] = withinOwnBatches(gather, sharing, operands[1], rank);
  }
  if (auto scatter = dyn_cast<gk::ScatterOp>(op); scatter && isSplit)
    return buildScatter(scatter, sharing, operands, own, rank);
  if (scope.failed()) return scope.poison();

  Operation* local = scope.builder().clone(*op);
  local->removeDiscardableAttr(gk::kShardingAttr);
  local->setOperands(llvm::map_to_vector(operands, std::mem_fn(&Tensor::value)));
  local->getResult(0).setType(gk::tensorType(shape, element));
  if (auto slice = dyn_cast<gk::SliceOp>(local))
    shiftStarts(slice, mlir::cast<gk::SliceOp>(op), sharing, rank);
  return {scope, local->getResult(0)};
}

}  // namespace ingot::passes::shard
