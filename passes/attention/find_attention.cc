/*!
 * \file find_attention.cc
 * \brief gk-find-attention: makes a `gk.attend` of each softmax between two matrix products.
 */
#include "expanders/formula.h"
#include "passes/attention/passes.h"
#include "passes/attention/softmax.h"

namespace ingot::passes {

#define GEN_PASS_DEF_FINDATTENTIONPASS
#include "passes/attention/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "passes/attention/passes.h.inc"

using namespace mlir;
using namespace gk;

bool comesFromProduct(Value scores) {
  constexpr size_t kMostSteps = 64;
  llvm::SetVector<Value> seen(llvm::from_range, ArrayRef(scores));
  for (size_t next = 0; next < std::min(seen.size(), kMostSteps); ++next) {
    Operation* op = seen[next].getDefiningOp();
    if (isa_and_present<MatMulOp>(op)) return true;
    if (isa_and_present<ElementwiseOp, ReshapeOp>(op)) seen.insert_range(op->getOperands());
  }
  return false;
}

void attend(MatMulOp product) {
  std::optional<Softmax> softmax = softmaxBehind(product.getLhs());
  Shape shape = shapeOf(product.getLhs());
  if (!softmax || shapeOf(softmax->scores).back() != shape[2] || !comesFromProduct(softmax->scores))
    return;
  OpBuilder builder(product);
  expanders::Scope scope(builder,
                         FusedLoc::get(product.getContext(),
                                       {product.getLoc(), softmax->scores.user_begin()->getLoc()}));
  Expr heads = headsOf(product);
  Expr batch = floorDiv(shape[0], heads);
  Expr width = shapeOf(product.getResult())[2];
  expanders::Tensor scores =
      expanders::reshape({scope, softmax->scores}, {batch, heads, shape[1], shape[2]});
  expanders::Tensor values =
      reshape(expanders::widen({scope, product.getRhs()}), {batch, heads, shape[2], width});
  expanders::Tensor result = scope.create<AttendOp>(
      {batch, shape[1], heads, width}, scores.element(), scores.value(), values.value(),
      softmax->zeroesNan, softmax->rounding ? TypeAttr::get(softmax->rounding) : nullptr);
  result = swapAxes(expanders::cast(result, elementOf(product)), 1, 2);
  product.replaceAllUsesWith(reshape(result, shapeOf(product.getResult())).value());
}

struct FindAttentionPass : impl::FindAttentionPassBase<FindAttentionPass> {
  void runOnOperation() override { llvm::for_each(getOperation().getOps<MatMulOp>(), attend); }
};

}  // namespace

void registerAttentionPasses() { registerPasses(); }

}  // namespace ingot::passes
