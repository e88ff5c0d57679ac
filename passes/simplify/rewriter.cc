/*!
 * \file rewriter.cc
 * \brief Builds what replaces an op, and recognises constants.
 */
#include "passes/simplify/rewriter.h"

namespace ingot::passes::simplify {

using namespace mlir;

Value Rewriter::transpose(Value input, ArrayRef<int64_t> permutation) {
  gk::Shape from = gk::shapeOf(input);
  gk::Shape to;
  for (int64_t axis : permutation) to.push_back(from[axis]);
  return create<gk::TransposeOp>(gk::tensorType(to, gk::elementOf(input)), input, permutation);
}

TypedAttr constantOf(Value value) {
  auto constant = value.getDefiningOp<gk::ConstantOp>();
  return constant ? constant.getValue() : TypedAttr();
}

std::optional<APFloat> floatConstantOf(Value value) {
  auto number = dyn_cast_if_present<FloatAttr>(constantOf(value));
  return number ? std::optional(number.getValue()) : std::nullopt;
}

gk::ElementwiseOp asComputation(Operation* op) {
  return isa<gk::CopyOp>(op) ? gk::ElementwiseOp() : dyn_cast<gk::ElementwiseOp>(op);
}

void replace(Operation* op, ValueRange replacements) {
  op->replaceAllUsesWith(replacements);
  op->erase();
}

void eraseDeadOps(Block& block) {
  for (Operation& op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isOpTriviallyDead(&op)) op.erase();
  }
}

}  // namespace ingot::passes::simplify
