/*!
 * \file constants.cc
 * \brief Evaluates elementwise ops on constants.
 */
#include <cmath>

#include "llvm/ADT/APSInt.h"
#include "passes/simplify/rules.h"

namespace ingot::passes::simplify {
namespace {

using namespace mlir;
using gk::ScalarOp;
using llvm::APSInt;

constexpr auto kNearest = APFloat::rmNearestTiesToEven;

APSInt integerOf(Attribute constant) {
  auto integer = cast<IntegerAttr>(constant);
  Type type = integer.getType();
  return APSInt(integer.getValue(), type.isUnsignedInteger() || gk::isBool(type));
}

double doubleOf(Attribute constant) { return cast<FloatAttr>(constant).getValueAsDouble(); }

template <typename Number>
std::optional<bool> compare(ScalarOp kind, const Number& a, const Number& b) {
  // clang-format off
  switch (kind) {
    case ScalarOp::Eq: return a == b;
    case ScalarOp::Ne: return a != b;
    case ScalarOp::Lt: return a < b;
    case ScalarOp::Le: return a <= b;
    default: return std::nullopt;
  }
  // clang-format on
}

std::optional<APInt> evaluate(ScalarOp kind, const APSInt& a, const APSInt& b) {
  // clang-format off
  switch (kind) {
    case ScalarOp::Add: return a + b;
    case ScalarOp::Sub: return a - b;
    case ScalarOp::Mul: return a * b;
    case ScalarOp::Div: return b.isZero() ? b : a / b;
    case ScalarOp::Rem: return b.isZero() ? b : a % b;
    case ScalarOp::Max: return std::max(a, b);
    case ScalarOp::Min: return std::min(a, b);
    case ScalarOp::Neg: return -a;
    case ScalarOp::Abs: return a.isNegative() ? -a : a;
    case ScalarOp::Bitand:
    case ScalarOp::And: return a & b;
    case ScalarOp::Or: return a | b;
    case ScalarOp::Not: return ~a;
    default: return std::nullopt;
  }
  // clang-format on
}

/*! \brief Float64 is wide enough that rounding its sum, product or root again does no harm. */
std::optional<double> evaluate(ScalarOp kind, double a, double b) {
  // clang-format off
  switch (kind) {
    case ScalarOp::Add: return a + b;
    case ScalarOp::Sub: return a - b;
    case ScalarOp::Mul: return a * b;
    case ScalarOp::Div: return a / b;
    case ScalarOp::Rem: return std::fmod(a, b);
    case ScalarOp::Max: return std::isnan(a) || a > b ? a : b;
    case ScalarOp::Min: return std::isnan(a) || a < b ? a : b;
    case ScalarOp::Pow: return std::pow(a, b);
    case ScalarOp::Atan2: return std::atan2(a, b);
    case ScalarOp::Neg: return -a;
    case ScalarOp::Abs: return std::abs(a);
    case ScalarOp::Floor: return std::floor(a);
    case ScalarOp::Sqrt: return std::sqrt(a);
    case ScalarOp::Rsqrt: return 1 / std::sqrt(a);
    case ScalarOp::Exp: return std::exp(a);
    case ScalarOp::Expm1: return std::expm1(a);
    case ScalarOp::Log: return std::log(a);
    case ScalarOp::Log1p: return std::log1p(a);
    case ScalarOp::Tanh: return std::tanh(a);
    case ScalarOp::Sin: return std::sin(a);
    case ScalarOp::Cos: return std::cos(a);
    case ScalarOp::Asin: return std::asin(a);
    case ScalarOp::Acos: return std::acos(a);
    case ScalarOp::Atan: return std::atan(a);
    case ScalarOp::Asinh: return std::asinh(a);
    case ScalarOp::Acosh: return std::acosh(a);
    case ScalarOp::Erf: return std::erf(a);
    case ScalarOp::Erfc: return std::erfc(a);
    default: return std::nullopt;
  }
  // clang-format on
}

/*!
 * \brief A computed float as a constant of `element`, or null.
 *
 * A kernel would keep a 16-bit result in float32, so one that 16 bits cannot hold is left to it.
 */
TypedAttr floatResult(double exact, Type element) {
  APFloat value(exact);
  bool inexact = false;
  if (!element.isF64()) value.convert(APFloat::IEEEsingle(), kNearest, &inexact);
  if (isNarrowFloat(element)) {
    value.convert(cast<FloatType>(element).getFloatSemantics(), kNearest, &inexact);
    if (inexact && !value.isNaN()) return {};
  }
  return FloatAttr::get(element, value);
}

TypedAttr boolResult(bool value, Type element) {
  return IntegerAttr::get(element, APInt(1, value));
}

TypedAttr foldFloats(ScalarOp kind, ArrayRef<Attribute> operands, Type element) {
  double a = doubleOf(operands.front());
  double b = doubleOf(operands.back());
  if (kind == ScalarOp::Fma) {
    double factor = doubleOf(operands[1]);
    double sum = element.isF64() ? std::fma(a, factor, b) : std::fmaf(a, factor, b);
    return floatResult(sum, element);
  }
  if (std::optional<bool> holds = compare(kind, a, b)) return boolResult(*holds, element);
  std::optional<double> value = evaluate(kind, a, b);
  return value ? floatResult(*value, element) : TypedAttr();
}

TypedAttr foldIntegers(ScalarOp kind, ArrayRef<Attribute> operands, Type element) {
  APSInt a = integerOf(operands.front());
  APSInt b = integerOf(operands.back());
  if (std::optional<bool> holds = compare(kind, a, b)) return boolResult(*holds, element);
  std::optional<APInt> value = evaluate(kind, a, b);
  return value ? IntegerAttr::get(element, *value) : TypedAttr();
}

TypedAttr castFloat(APFloat value, Type element) {
  bool unused = false;
  if (gk::isBool(element)) return boolResult(!value.isZero(), element);
  if (auto floats = dyn_cast<FloatType>(element)) {
    value.convert(floats.getFloatSemantics(), kNearest, &unused);
    return FloatAttr::get(element, value);
  }
  APSInt integer(element.getIntOrFloatBitWidth(), element.isUnsignedInteger());
  value.convertToInteger(integer, APFloat::rmTowardZero, &unused);  // Saturates; NaN gives 0.
  return IntegerAttr::get(element, integer);
}

TypedAttr castInteger(const APSInt& value, Type element) {
  if (gk::isBool(element)) return boolResult(!value.isZero(), element);
  if (auto floats = dyn_cast<FloatType>(element)) {
    APFloat nearest(floats.getFloatSemantics());
    nearest.convertFromAPInt(value, value.isSigned(), kNearest);
    return FloatAttr::get(element, nearest);
  }
  return IntegerAttr::get(element, value.extOrTrunc(element.getIntOrFloatBitWidth()));
}

TypedAttr fold(ScalarOp kind, ArrayRef<Attribute> operands, Type element) {
  auto number = dyn_cast<FloatAttr>(operands.front());
  if (kind == ScalarOp::Cast) {
    return number ? castFloat(number.getValue(), element)
                  : castInteger(integerOf(operands.front()), element);
  }
  return number ? foldFloats(kind, operands, element) : foldIntegers(kind, operands, element);
}

}  // namespace

Value foldConstants(gk::ElementwiseOp op, Rewriter& rewriter) {
  if (isa<gk::SelectOp>(op)) return {};  // It needs only its condition to be constant.
  SmallVector<Attribute, 3> operands;
  for (Value operand : op->getOperands()) {
    if (!operands.emplace_back(constantOf(operand))) return {};
  }
  Value result = op->getResult(0);
  TypedAttr value = fold(op.getScalarOp(), operands, gk::elementOf(result));
  return value ? rewriter.fill(result.getType(), value) : Value();
}

}  // namespace ingot::passes::simplify
