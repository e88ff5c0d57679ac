/*!
 * \file casts.cc
 * \brief Removes the casts that change no value.
 */
#include "passes/simplify/rules.h"

namespace ingot::passes::simplify {
namespace {

using namespace mlir;

/*! \brief How far back `isRounded` looks, which keeps the pass linear. */
constexpr int kMaxViews = 8;

bool isSigned(Type element) { return gk::isInteger(element) && !element.isUnsignedInteger(); }

/*! \brief The width of the largest whole numbers that an element holds without gaps. */
unsigned wholeBits(Type element) {
  if (auto floats = dyn_cast<FloatType>(element)) {
    return APFloat::semanticsPrecision(floats.getFloatSemantics());
  }
  return element.getIntOrFloatBitWidth() - (isSigned(element) ? 1 : 0);
}

/*! \brief Whether every value of `from` is a value of `to`. */
bool isLossless(Type from, Type to) {
  if (from == to) return true;
  if (gk::isFloat(from)) return gk::isFloat(to) && gk::bytesOf(to) > gk::bytesOf(from);
  if (isSigned(from) && !isSigned(to) && !gk::isFloat(to)) return false;
  return wholeBits(to) >= wholeBits(from);
}

/*! \brief Whether a kernel holds the value with no more precision than its type has. */
bool isRounded(Value value) {
  if (!isNarrowFloat(gk::elementOf(value))) return true;
  for (int views = 0; views < kMaxViews; ++views) {
    Operation* op = value.getDefiningOp();
    if (!op || isa<gk::CastOp, gk::ConstantOp>(op)) return true;
    if (!isa<gk::ViewOp>(op)) break;
    value = op->getOperand(0);
  }
  return false;
}

}  // namespace

Value simplifyCast(gk::CastOp op, Rewriter& rewriter) {
  Value input = op.getInput();
  Type via = gk::elementOf(input);
  Type to = gk::elementOf(op);
  if (via == to && isRounded(input)) return input;

  auto first = input.getDefiningOp<gk::CastOp>();
  if (!first) return {};
  Value source = first.getInput();
  Type from = gk::elementOf(source);
  if (!isLossless(from, via)) return {};
  // A 16-bit value that is kept in float32 loses bits in a cast to its own type.
  if ((from == via || from == to) && !isRounded(source)) return {};
  // Out of range, an integer wraps where the float that stands for it would saturate.
  bool saturates = gk::isInteger(from) && gk::isFloat(via) && gk::isInteger(to);
  if (saturates && !isLossless(from, to)) return {};
  return rewriter.compute(gk::ScalarOp::Cast, source, to);
}

}  // namespace ingot::passes::simplify
