/*!
 * \file views.cc
 * \brief Merges views, and removes those that move nothing.
 */
#include "llvm/Support/CheckedArithmetic.h"
#include "passes/simplify/rules.h"

namespace ingot::passes::simplify {
namespace {

using namespace mlir;

/*! \brief For the views whose result type alone says what they do. */
template <typename Op>
Value simplifyResize(Op op, Rewriter& rewriter) {
  Value input = op.getInput();
  if (input.getType() == op.getType()) return input;
  auto first = input.getDefiningOp<Op>();
  return first ? rewriter.create<Op>(op.getType(), first.getInput()) : Value();
}

Value simplifyTranspose(gk::TransposeOp op, Rewriter& rewriter) {
  if (auto first = op.getInput().getDefiningOp<gk::TransposeOp>()) {
    auto both = llvm::map_to_vector(op.getPermutation(),
                                    [&](int64_t axis) { return first.getPermutation()[axis]; });
    return rewriter.transpose(first.getInput(), both);
  }
  ArrayRef<int64_t> extents = op.getInput().getType().getShape();
  auto moved =
      llvm::filter_to_vector(op.getPermutation(), [&](int64_t axis) { return extents[axis] != 1; });
  if (!llvm::is_sorted(moved)) return {};
  return rewriter.create<gk::ReshapeOp>(op.getType(), op.getInput());
}

bool takesEverything(gk::SliceOp op) {
  return op.getType() == op.getInput().getType() &&
         llvm::all_of(op.getStarts().getValues(),
                      [](const gk::Expr& start) { return start == 0; }) &&
         llvm::all_of(op.getSteps(), [](int64_t step) { return step == 1; });
}

Value simplifySlice(gk::SliceOp op, Rewriter& rewriter) {
  if (takesEverything(op)) return op.getInput();
  auto first = op.getInput().getDefiningOp<gk::SliceOp>();
  if (!first) return {};
  gk::Shape starts;
  SmallVector<int64_t> steps;
  for (auto [outerStart, outerStep, start, step] :
       llvm::zip(first.getStarts().getValues(), first.getSteps(), op.getStarts().getValues(),
                 op.getSteps())) {
    std::optional<int64_t> both = llvm::checkedMul(outerStep, step);
    if (!both || *both < -gk::kMaxElements || *both > gk::kMaxElements) return {};
    starts.push_back(outerStart + start * outerStep);
    steps.push_back(*both);
  }
  return rewriter.create<gk::SliceOp>(op.getType(), first.getInput(),
                                      gk::SizesAttr::get(op.getContext(), starts), steps);
}

}  // namespace

Value simplifyView(gk::ViewOp op, Rewriter& rewriter) {
  if (TypedAttr constant = constantOf(op->getOperand(0))) {
    return rewriter.fill(op->getResult(0).getType(), constant);
  }
  return llvm::TypeSwitch<Operation*, Value>(op)
      .Case<gk::ReshapeOp, gk::BroadcastOp>(
          [&](auto view) { return simplifyResize(view, rewriter); })
      .Case([&](gk::TransposeOp view) { return simplifyTranspose(view, rewriter); })
      .Case([&](gk::SliceOp view) { return simplifySlice(view, rewriter); })
      .Default(Value());
}

}  // namespace ingot::passes::simplify
