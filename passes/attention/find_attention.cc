/*!
 * \file find_attention.cc
 * \brief gk-find-attention: makes a `gk.attend` of each softmax between two matrix products.
 */
#include "expanders/formula.h"
#include "passes/attention/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_FINDATTENTIONPASS
#include "passes/attention/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "passes/attention/passes.h.inc"

using namespace mlir;
using namespace gk;

struct Softmax {
  Value scores;
  bool zeroesNan = false;
  Type rounding;
};

bool holds(Value value, double number) {
  auto constant = value.getDefiningOp<ConstantOp>();
  auto real = constant ? dyn_cast<FloatAttr>(constant.getValue()) : nullptr;
  return real && real.getValue().isExactlyValue(number);
}

/*! \brief What a broadcast repeats, or the value itself. */
Value repeated(Value value) {
  auto broadcast = value.getDefiningOp<BroadcastOp>();
  return broadcast ? broadcast.getInput() : value;
}

bool reducesRows(Value value, Combiner combiner, Value terms) {
  auto reduce = value.getDefiningOp<ReduceOp>();
  return reduce && reduce.getCombiner() == combiner && reduce.getInput() == terms &&
         reduce.getAxes() == ArrayRef<int64_t>(std::ssize(shapeOf(terms)) - 1);
}

/*! \brief The terms that a value divides by their sum along the last axis, or null. */
Value normalized(Value value) {
  if (auto division = value.getDefiningOp<DivOp>())
    return reducesRows(repeated(division.getRhs()), Combiner::Sum, division.getLhs())
               ? division.getLhs()
               : Value();
  for (int side = 0; value.getDefiningOp<MulOp>() && side < 2; ++side) {
    Value terms = value.getDefiningOp()->getOperand(side);
    auto inverse = repeated(value.getDefiningOp()->getOperand(1 - side)).getDefiningOp<DivOp>();
    if (inverse && holds(inverse.getLhs(), 1) &&
        reducesRows(inverse.getRhs(), Combiner::Sum, terms))
      return terms;
  }
  return {};
}

/*! \brief The value that a selection keeps where it is not NaN, or null. */
Value withNanZeroed(Value value) {
  auto select = value.getDefiningOp<SelectOp>();
  auto test = select ? select.getCondition().getDefiningOp<NeOp>() : nullptr;
  bool isGuard = test && test.getLhs() == select.getB() && test.getRhs() == select.getB();
  return isGuard && holds(select.getA(), 0) && test->hasOneUse() ? select.getB() : Value();
}

std::optional<Softmax> softmaxBehind(Value value) {
  Softmax softmax;
  for (unsigned uses = 1;;) {
    Operation* op = value.getDefiningOp();
    if (!op || !value.hasNUses(uses) || !isFloat(elementOf(value)) || elementOf(value).isF64())
      return std::nullopt;
    if (!elementOf(value).isF32()) {
      if (softmax.rounding && softmax.rounding != elementOf(value)) return std::nullopt;
      softmax.rounding = elementOf(value);
    }
    if (Value guarded = withNanZeroed(value)) {
      softmax.zeroesNan = true;
      std::tie(value, uses) = std::pair(guarded, 3);
    } else if (isa<ReshapeOp, CastOp>(op)) {
      std::tie(value, uses) = std::pair(op->getOperand(0), 1);
    } else {
      break;
    }
  }
  Value terms = normalized(value);
  auto exp = terms && terms.hasNUses(2) ? terms.getDefiningOp<ExpOp>() : nullptr;
  auto shift = exp ? exp.getInput().getDefiningOp<SubOp>() : nullptr;
  if (!shift || !elementOf(value).isF32() ||
      !reducesRows(repeated(shift.getRhs()), Combiner::Max, shift.getLhs()))
    return std::nullopt;
  softmax.scores = shift.getLhs();
  return softmax;
}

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

/*! \brief The extent of the heads, if the result's only reader puts the queries before those. */
Expr headsOf(MatMulOp product) {
  Value value = product;
  while (value.hasOneUse() && isa<ReshapeOp, CastOp>(*value.user_begin()))
    value = value.user_begin()->getResult(0);
  auto turn = value.hasOneUse() ? dyn_cast<TransposeOp>(*value.user_begin()) : nullptr;
  if (!turn || turn.getPermutation() != ArrayRef<int64_t>{0, 2, 1, 3}) return 1;
  Shape shape = shapeOf(value);
  return shape[0] * shape[1] == shapeOf(product.getResult())[0] ? shape[1] : 1;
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
