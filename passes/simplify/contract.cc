/*!
 * \file contract.cc
 * \brief The pass `gk-contract`: reciprocals of constants, and fused multiply-adds.
 */
#include "passes/simplify/passes.h"
#include "passes/simplify/rewriter.h"

namespace ingot::passes {

#define GEN_PASS_DEF_CONTRACTPASS
#include "passes/simplify/passes.h.inc"

namespace {

using namespace mlir;
using namespace simplify;
using gk::ScalarOp;

/*! \brief Whether the last bit of an operand can change the result by much more, or make it NaN. */
bool hasEdges(Operation* op) {
  if (isa<gk::CastOp>(op)) return !gk::isFloat(gk::elementOf(op->getResult(0)));
  return isa<gk::FloorOp, gk::RemOp, gk::EqOp, gk::NeOp, gk::LtOp, gk::LeOp, gk::AsinOp, gk::AcosOp,
             gk::AcoshOp>(op);
}

/*! \brief Marks the divisions that such ops depend on: 41 * (1 / 41) floors to 0. */
void markExactDivisions(Block& block) {
  DenseSet<Value> delicate;
  for (Operation& op : llvm::reverse(block)) {
    bool needed = llvm::any_of(op.getResults(), [&](Value x) { return delicate.contains(x); });
    if (needed || hasEdges(&op)) delicate.insert_range(op.getOperands());
    if (needed && isa<gk::DivOp>(op) && gk::isFloat(gk::elementOf(op.getResult(0))))
      op.setAttr(gk::kExactAttr, UnitAttr::get(op.getContext()));
  }
}

void multiplyByReciprocal(gk::DivOp op) {
  std::optional<APFloat> divisor = floatConstantOf(op.getRhs());
  if (!divisor || op->hasAttr(gk::kExactAttr) || isNarrowFloat(gk::elementOf(op))) return;
  APFloat one = APFloat::getOne(divisor->getSemantics());
  APFloat reciprocal = one / *divisor;
  // A factor above 1 that was rounded up could overflow where the quotient does not.
  if (abs(*divisor) < one || !reciprocal.isNormal()) return;
  Rewriter rewriter(op);
  Value factor = rewriter.fill(op.getType(), reciprocal);
  replace(op, rewriter.compute(ScalarOp::Mul, {op.getLhs(), factor}));
}

gk::MulOp productUsedOnce(Value value) {
  return value.hasOneUse() ? value.getDefiningOp<gk::MulOp>() : gk::MulOp();
}

Value negate(Value value, Rewriter& rewriter) {
  std::optional<APFloat> constant = floatConstantOf(value);
  return constant ? rewriter.fill(value.getType(), -*constant)
                  : rewriter.compute(ScalarOp::Neg, value);
}

void contractSum(Operation* op) {
  if (!gk::isFloat(gk::elementOf(op->getResult(0)))) return;
  gk::MulOp left = productUsedOnce(op->getOperand(0));
  gk::MulOp product = left ? left : productUsedOnce(op->getOperand(1));
  if (!product) return;

  // The result stands for both source ops.
  op->setLoc(FusedLoc::get(op->getContext(), {op->getLoc(), product.getLoc()}));
  Rewriter rewriter(op);
  Value a = product.getLhs();
  Value b = product.getRhs();
  Value addend = op->getOperand(left ? 1 : 0);
  if (isa<gk::SubOp>(op)) {
    Value& factor = constantOf(b) ? b : a;
    Value& negated = left ? addend : factor;
    negated = negate(negated, rewriter);
  }
  replace(op, rewriter.compute(ScalarOp::Fma, {a, b, addend}));
  product.erase();
}

struct ContractPass : passes::impl::ContractPassBase<ContractPass> {
  void runOnOperation() override {
    for (Block& block : getOperation()) {
      markExactDivisions(block);
      for (Operation& op : llvm::make_early_inc_range(block)) {
        if (auto division = dyn_cast<gk::DivOp>(op)) {
          multiplyByReciprocal(division);
        } else if (isa<gk::AddOp, gk::SubOp>(op)) {
          contractSum(&op);
        }
      }
      eraseDeadOps(block);
    }
  }
};

}  // namespace
}  // namespace ingot::passes
