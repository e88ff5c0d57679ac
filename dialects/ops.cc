/*!
 * \file ops.cc
 * \brief The generated part of every op, and the builder of elementwise ops.
 */
#include "dialects/expr_parser.h"
#include "dialects/gk.h"

#define GET_OP_CLASSES
#include "dialects/ops.cc.inc"

namespace ingot::gk {

using namespace mlir;

Value createElementwise(OpBuilder& builder, Location loc, ScalarOp kind, ValueRange operands,
                        Type element) {
  if (kind != ScalarOp::Cast) element = elementOf(operands.back());
  if (llvm::is_contained({ScalarOp::Eq, ScalarOp::Ne, ScalarOp::Lt, ScalarOp::Le}, kind)) {
    element = builder.getI1Type();
  } else if (kind == ScalarOp::Real || kind == ScalarOp::Imag) {
    element = partOf(element);
  } else if (kind == ScalarOp::Complex) {
    element = ComplexType::get(element);
  }
  OperationState state(loc, ("gk." + stringifyScalarOp(kind)).str());
  state.addOperands(operands);
  state.addTypes(withElement(operands.back().getType(), element));
  return builder.create(state)->getResult(0);
}

OperandRange KernelOp::getStoredValues() { return getBody()->getTerminator()->getOperands(); }

}  // namespace ingot::gk
