/*!
 * \file multiply_bytes.cc
 * \brief gk-multiply-bytes: packs the factors of quantised products into words.
 */
#include "expanders/control.h"
#include "passes/layout/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_MULTIPLYBYTESPASS
#include "passes/layout/passes.h.inc"

namespace {

using namespace mlir;
using namespace expanders;

constexpr int64_t kWordBytes = 4;

/*! \brief The tensor of which a factor is a widened view, or null. */
Value narrowSource(Value factor) {
  while (auto view = factor.getDefiningOp<gk::ViewOp>()) factor = view->getOperand(0);
  auto widening = factor.getDefiningOp<gk::CastOp>();
  return widening ? widening.getInput() : Value();
}

Value sameView(OpBuilder& builder, Value factor, Value source) {
  auto view = factor.getDefiningOp<gk::ViewOp>();
  if (!view) return source;
  Value operand = sameView(builder, view->getOperand(0), source);
  Operation* copy = builder.clone(*view);
  copy->setOperand(0, operand);
  copy->getResult(0).setType(gk::withElement(factor.getType(), gk::elementOf(source)));
  return copy->getResult(0);
}

void packFactors(gk::MatMulOp product) {
  Value left = narrowSource(product.getLhs());
  Value right = narrowSource(product.getRhs());
  Type word = gk::elementOf(product);
  if (!left || !right || !word.isSignlessInteger(32) || product.getBytewise() ||
      !gk::elementOf(left).isUnsignedInteger(8) || !gk::elementOf(right).isSignlessInteger(8)) {
    return;
  }
  OpBuilder builder(product);
  Scope scope(builder, product.getLoc());
  auto inWords = [&](Value factor, Value source, int64_t axis) {
    Tensor bytes(scope, sameView(builder, factor, source));
    Expr words = ceilDiv(bytes.extent(axis), kWordBytes);
    Tensor padded = pad(bytes, axis, 0, words * kWordBytes - bytes.extent(axis), 0);
    Shape split = joined(joined(extentsBefore(bytes, axis), {words, kWordBytes}),
                         extentsFrom(bytes, axis + 1));
    Tensor packed = axis == 2 ? padded : moveAxis(reshape(padded, split), 2, 3);
    return callRoutine(gk::Routine::Reinterpret, packed, resized(bytes, axis, words), word).value();
  };
  Value lhs = inWords(product.getLhs(), left, 2);
  Value rhs = inWords(product.getRhs(), right, 1);
  if (scope.failed()) return;
  product->setOperands({lhs, rhs});
  product.setBytewise(true);
}

struct MultiplyBytesPass : impl::MultiplyBytesPassBase<MultiplyBytesPass> {
  void runOnOperation() override {
    llvm::for_each(getOperation().getOps<gk::MatMulOp>(), packFactors);
  }
};

}  // namespace
}  // namespace ingot::passes
