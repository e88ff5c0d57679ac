/*!
 * \file lower_precision.cc
 * \brief gk-lower-precision: rounds the factors of products with weights to 16 bits.
 */
#include "dialects/routines.h"
#include "passes/layout/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_LOWERPRECISIONPASS
#include "passes/layout/passes.h.inc"

namespace {

using namespace mlir;
using namespace gk;

// No real factor is behind more views and borders.
constexpr int kMostSteps = 12;

bool onlyMoves(Operation* op) {
  auto isBorder = [](Value part) { return part.getDefiningOp<ConstantOp>(); };
  return isa_and_present<ViewOp>(op) ||
         (isa_and_present<ConcatOp>(op) &&
          llvm::count_if(op->getOperands(), isBorder) + 1 == op->getNumOperands());
}

Value rounded(OpBuilder& builder, Value value, Type narrow, int steps = kMostSteps) {
  Operation* op = value.getDefiningOp();
  if (steps == 0 || !onlyMoves(op)) {
    Value stored = createElementwise(builder, value.getLoc(), ScalarOp::Cast, value, narrow);
    return createElementwise(builder, value.getLoc(), ScalarOp::Cast, stored, elementOf(value));
  }
  IRMapping operands;
  for (Value operand : op->getOperands())
    operands.map(operand, rounded(builder, operand, narrow, steps - 1));
  return builder.clone(*op, operands)->getResult(0);
}

struct LowerPrecisionPass : impl::LowerPrecisionPassBase<LowerPrecisionPass> {
  using LowerPrecisionPassBase::LowerPrecisionPassBase;

  void runOnOperation() override {
    Type narrow = findElement(&getContext(), element);
    if (!narrow || !(narrow.isF16() || narrow.isBF16())) {
      getOperation().emitError("cannot lower the precision to ") << element;
      return signalPassFailure();
    }
    DenseSet<Value> fixed;
    auto isFixed = [&](Value value) { return fixed.contains(value); };
    SmallVector<MatMulOp> products;
    for (Operation& op : getOperation().getOps()) {
      if (!isBarrier(&op) && llvm::all_of(op.getOperands(), isFixed)) {
        fixed.insert_range(op.getResults());
      } else if (isa<MatMulOp>(op) && elementOf(op.getResult(0)).isF32() &&
                 llvm::any_of(op.getOperands(), isFixed)) {
        products.push_back(cast<MatMulOp>(op));
      }
    }
    for (MatMulOp product : products) {
      OpBuilder builder(product);
      for (OpOperand& factor : product->getOpOperands())
        factor.set(rounded(builder, factor.get(), narrow));
    }
  }
};

}  // namespace
}  // namespace ingot::passes
