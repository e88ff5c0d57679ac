/*!
 * \file softmax.cc
 * \brief Recognises the softmax and the heads of attention, however they are spelled.
 */
#include "passes/attention/softmax.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;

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

}  // namespace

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

Expr headsOf(MatMulOp product) {
  Value value = product;
  while (value.hasOneUse() && isa<ReshapeOp, CastOp>(*value.user_begin()))
    value = value.user_begin()->getResult(0);
  auto turn = value.hasOneUse() ? dyn_cast<TransposeOp>(*value.user_begin()) : nullptr;
  if (!turn || turn.getPermutation() != ArrayRef<int64_t>{0, 2, 1, 3}) return 1;
  Shape shape = shapeOf(value);
  return shape[0] * shape[1] == shapeOf(product.getResult())[0] ? shape[1] : 1;
}

}  // namespace ingot::passes
