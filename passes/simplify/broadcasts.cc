/*!
 * \file broadcasts.cc
 * \brief Moves broadcasts below elementwise ops, so that the work is done on the small tensor.
 */
#include "passes/simplify/rules.h"

namespace ingot::passes::simplify {

using namespace mlir;

Value sinkBroadcasts(gk::ElementwiseOp op, Rewriter& rewriter) {
  SmallVector<Value, 3> sources;
  for (Value operand : op->getOperands()) {
    if (auto broadcast = operand.getDefiningOp<gk::BroadcastOp>()) {
      sources.push_back(broadcast.getInput());
    } else if (!constantOf(operand)) {
      return {};
    }
  }
  if (sources.empty()) return {};

  Value result = op->getResult(0);
  gk::Shape full = gk::shapeOf(result);
  gk::Shape small(full.size(), 1);
  for (Value source : sources) {
    for (auto [needed, extent, fullExtent] : llvm::zip(small, gk::shapeOf(source), full)) {
      if (extent != 1) needed = needed == 1 || needed == extent ? extent : fullExtent;
    }
  }
  if (small == full) return {};

  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    if (TypedAttr constant = constantOf(operand)) {
      return rewriter.fill(gk::tensorType(small, constant.getType()), constant);
    }
    return rewriter.broadcast(operand.getDefiningOp<gk::BroadcastOp>().getInput(), small);
  });
  Value computed = rewriter.compute(op.getScalarOp(), operands, gk::elementOf(result));
  return rewriter.broadcast(computed, full);
}

}  // namespace ingot::passes::simplify
