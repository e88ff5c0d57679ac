/*!
 * \file transposes.cc
 * \brief Moves transposes below elementwise ops where they then meet other transposes.
 *
 * An op is turned if everything above it comes from transposes with one permutation, and
 * everything below it ends in transposes. The moved transposes then all merge or cancel.
 */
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
    if (!asComputation(&op)) continue;
    if (DenseI64ArrayAttr permutation = sharedPermutation(&op, movable)) movable[&op] = permutation;
  }
  auto absorbs = [&](Operation* user) {
    return isa<gk::TransposeOp>(user) || movable.contains(user);
  };
  for (Operation& op : llvm::reverse(block)) {
    if (movable.contains(&op) && !llvm::all_of(op.getUsers(), absorbs)) movable.erase(&op);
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
    Value computed = rewriter.compute(asComputation(&op).getScalarOp(), operands,
                                      gk::elementOf(op.getResult(0)));
    replace(&op, rewriter.transpose(computed, permutation));
    moved = true;
  }
  return moved;
}

}  // namespace ingot::passes::simplify
