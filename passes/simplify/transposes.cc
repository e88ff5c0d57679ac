/*!
 * \file transposes.cc
 * \brief Moves transposes below elementwise ops and reductions, where they cancel or shrink.
 *
 * An op is turned if everything above it comes from transposes with one permutation, and
 * everything below it ends in transposes or reductions. The moved transposes then merge, or are
 * left with only the results of the reductions to move.
 */
#include "dialects/index_map.h"
#include "passes/simplify/rules.h"

namespace ingot::passes::simplify {
namespace {

using namespace mlir;

/*! \brief For each op, the permutation that can be moved from its operands to its result. */
using Permutations = llvm::DenseMap<Operation*, DenseI64ArrayAttr>;

/*! \brief Whether it is a constant or a repeated vector, such as a bias, which turns for free. */
bool suitsAnyLayout(Value value) {
  auto broadcast = value.getDefiningOp<gk::BroadcastOp>();
  if (!broadcast) return static_cast<bool>(constantOf(value));
  ArrayRef<int64_t> extents = broadcast.getInput().getType().getShape();
  return llvm::count_if(extents, [](int64_t extent) { return extent != 1; }) <= 1;
}

DenseI64ArrayAttr sharedPermutation(Operation* op, const Permutations& movable) {
  DenseI64ArrayAttr shared;
  for (Value operand : op->getOperands()) {
    if (suitsAnyLayout(operand)) continue;
    auto transpose = operand.getDefiningOp<gk::TransposeOp>();
    DenseI64ArrayAttr own =
        transpose ? transpose.getPermutationAttr() : movable.lookup(operand.getDefiningOp());
    if (!own || (shared && own != shared)) return {};
    shared = own;
  }
  return shared;
}

Permutations findMovable(Block& block) {
  Permutations movable;
  for (Operation& op : block) {
    bool reduces = isa<gk::ReduceOp>(op);
    if (!reduces && !asComputation(&op)) continue;
    DenseI64ArrayAttr permutation = sharedPermutation(&op, movable);
    if (permutation && (!reduces || gk::breaksRows(op.getOperand(0), permutation)))
      movable[&op] = permutation;
  }
  auto absorbs = [&](Operation* user) {
    return isa<gk::TransposeOp>(user) || movable.contains(user);
  };
  for (Operation& op : llvm::reverse(block)) {
    if (movable.contains(&op) && !isa<gk::ReduceOp>(op) && !llvm::all_of(op.getUsers(), absorbs))
      movable.erase(&op);
  }
  // A reduction stays beside the other readers of its operand, with which it may share a kernel.
  for (gk::ReduceOp reduce : block.getOps<gk::ReduceOp>()) {
    if (movable.contains(reduce) && !llvm::all_of(reduce.getInput().getUsers(), absorbs))
      movable.erase(reduce);
  }
  return movable;
}

/*! \brief The value whose transpose by `permutation` is `value`. */
Value untransposed(Value value, ArrayRef<int64_t> permutation, Rewriter& rewriter) {
  if (auto transpose = value.getDefiningOp<gk::TransposeOp>()) return transpose.getInput();
  gk::Shape turned = gk::shapeOf(value);
  gk::Shape shape(turned.size());
  SmallVector<int64_t> inverse(turned.size());
  for (auto [to, from] : llvm::enumerate(permutation)) {
    shape[from] = turned[to];
    inverse[from] = to;
  }
  auto broadcast = value.getDefiningOp<gk::BroadcastOp>();
  if (!broadcast) return rewriter.transpose(value, inverse);
  return rewriter.broadcast(rewriter.transpose(broadcast.getInput(), inverse), shape);
}

/*! \brief The reduction of `input`, whose transpose by `permutation` is the op's own. */
Value reduceUntransposed(gk::ReduceOp op, Value input, ArrayRef<int64_t> permutation,
                         Rewriter& rewriter) {
  auto axes = llvm::map_to_vector(op.getAxes(), [&](int64_t axis) { return permutation[axis]; });
  llvm::sort(axes);
  gk::Shape shape = gk::shapeOf(input);
  for (int64_t axis : axes) shape[axis] = 1;
  return rewriter.create<gk::ReduceOp>(gk::tensorType(shape, gk::elementOf(op)), op.getCombiner(),
                                       input, axes);
}

}  // namespace

bool sinkTransposes(Block& block) {
  Permutations movable = findMovable(block);
  bool moved = false;
  for (Operation& op : llvm::make_early_inc_range(block)) {
    if (!movable.erase(&op)) continue;
    // Asks again, because an operand stays as it is if it has a use that absorbs nothing.
    DenseI64ArrayAttr permutation = sharedPermutation(&op, Permutations());
    if (!permutation) continue;
    Rewriter rewriter(&op);
    auto operands = llvm::map_to_vector(op.getOperands(), [&](Value operand) {
      return untransposed(operand, permutation, rewriter);
    });
    auto reduce = dyn_cast<gk::ReduceOp>(op);
    Value computed = reduce ? reduceUntransposed(reduce, operands[0], permutation, rewriter)
                            : rewriter.compute(asComputation(&op).getScalarOp(), operands,
                                               gk::elementOf(op.getResult(0)));
    replace(&op, rewriter.transpose(computed, permutation));
    moved = true;
  }
  return moved;
}

}  // namespace ingot::passes::simplify
