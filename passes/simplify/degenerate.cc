/*!
 * \file degenerate.cc
 * \brief Ops that extents of 0 or 1 leave nothing to compute.
 */
#include "passes/simplify/rules.h"

namespace ingot::passes::simplify {
namespace {

using namespace mlir;

ArrayRef<int64_t> extentsOf(Value tensor) { return cast<ShapedType>(tensor.getType()).getShape(); }

bool isEmpty(Value tensor) { return llvm::is_contained(extentsOf(tensor), 0); }

/*! \brief A tensor without elements needs no operands. A complex one is made of two constants. */
Value simplifyEmpty(Operation* op, Rewriter& rewriter) {
  if (isa<gk::ConstantOp>(op)) return {};
  Value result = op->getResult(0);
  Type element = gk::elementOf(result);
  if (!gk::isComplex(element)) return rewriter.zeros(result.getType());
  if (isa<gk::ComplexOp>(op) && llvm::all_of(op->getOperands(), constantOf)) return {};
  Value part = rewriter.zeros(gk::withElement(result.getType(), gk::partOf(element)));
  return rewriter.compute(gk::ScalarOp::Complex, {part, part});
}

Value reduceNothing(gk::Combiner combiner, RankedTensorType type, Rewriter& rewriter) {
  if (combiner == gk::Combiner::Sum) return rewriter.zeros(type);
  if (combiner == gk::Combiner::Prod) return rewriter.ones(type);
  bool lowest = combiner == gk::Combiner::Max;
  Type element = type.getElementType();
  if (auto floats = dyn_cast<FloatType>(element)) {
    return rewriter.fill(type, APFloat::getInf(floats.getFloatSemantics(), lowest));
  }
  unsigned width = element.getIntOrFloatBitWidth();
  bool isUnsigned = element.isUnsignedInteger() || gk::isBool(element);
  APInt highest = isUnsigned ? APInt::getMaxValue(width) : APInt::getSignedMaxValue(width);
  return rewriter.fill(type, IntegerAttr::get(element, lowest ? ~highest : highest));
}

Value simplifyReduce(gk::ReduceOp op, Rewriter& rewriter) {
  if (isEmpty(op.getInput())) return reduceNothing(op.getCombiner(), op.getType(), rewriter);
  return op.getInput().getType() == op.getType() ? op.getInput() : Value();
}

Value simplifyConcat(gk::ConcatOp op, Rewriter& rewriter) {
  SmallVector<Value> parts = llvm::to_vector(op.getInputs());
  llvm::erase_if(parts, isEmpty);
  if (parts.size() == 1) return parts.front();
  TypedAttr constant = constantOf(parts.front());
  if (constant && llvm::all_of(parts, [&](Value part) { return constantOf(part) == constant; })) {
    return rewriter.fill(op.getType(), constant);
  }
  if (parts.size() == op.getInputs().size()) return {};
  return rewriter.create<gk::ConcatOp>(op.getType(), parts, op.getAxis());
}

Value simplifyExtent(gk::ExtentOp op, Rewriter& rewriter) {
  std::optional<int64_t> size = op.getValue().getValues().front().asConstant();
  return size ? rewriter.fill(op.getType(), IntegerAttr::get(gk::elementOf(op), *size)) : Value();
}

}  // namespace

Value simplifyDegenerate(Operation* op, Rewriter& rewriter) {
  if (isEmpty(op->getResult(0))) return simplifyEmpty(op, rewriter);
  return llvm::TypeSwitch<Operation*, Value>(op)
      .Case([&](gk::ReduceOp reduce) { return simplifyReduce(reduce, rewriter); })
      .Case([&](gk::ConcatOp concat) { return simplifyConcat(concat, rewriter); })
      .Case([&](gk::ExtentOp extent) { return simplifyExtent(extent, rewriter); })
      .Case([&](gk::ScanOp scan) {
        return extentsOf(scan)[scan.getAxis()] == 1 ? scan.getInput() : Value();
      })
      .Case([&](gk::IotaOp iota) {
        return extentsOf(iota)[iota.getAxis()] == 1 ? rewriter.zeros(iota.getType()) : Value();
      })
      .Case([&](gk::MatMulOp product) {
        return isEmpty(product.getLhs()) ? rewriter.zeros(product.getType()) : Value();
      })
      .Default(Value());
}

}  // namespace ingot::passes::simplify
