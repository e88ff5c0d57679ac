/*!
 * \file known_values.cc
 * \brief Evaluates the small tensors that follow from shapes and constants alone.
 */
#include "compiler/import/onnx/known_values.h"

#include <cmath>

#include "dialects/index_map.h"
#include "dialects/weights.h"

namespace ingot::onnx {
namespace {

using namespace mlir;
using gk::Expr;
using gk::ScalarOp;
using Result = std::optional<Known>;

// The longest list of sizes is that of a Split. Floats only ever scale a shape.
constexpr int64_t kMaxIntegers = 256;
constexpr int64_t kMaxFloats = 8;
constexpr int64_t kPlausibleSize = 1024;
// Each op could double an expression.
constexpr int64_t kMaxAtoms = 64;

Known knownFrom(TypedAttr number) {
  if (auto real = dyn_cast<FloatAttr>(number)) return real.getValueAsDouble();
  APInt bits = cast<IntegerAttr>(number).getValue();
  bool isSigned = !number.getType().isUnsignedInteger() && !gk::isBool(number.getType());
  return Expr(isSigned ? bits.getSExtValue() : static_cast<int64_t>(bits.getZExtValue()));
}

/*! \brief 1 if `a < b`, and else 0. */
Expr isLess(const Expr& a, const Expr& b) {
  if (a.asConstant() && b.asConstant()) return a.constantPart() < b.constantPart();
  return gk::min(gk::max(b - a, 0), 1);
}

/*! \brief Toward zero. */
std::optional<Expr> quotient(const Expr& a, const Expr& b) {
  if (a.asConstant() && b.asConstant()) {
    if (b == 0 || b == -1) return a * b;
    return a.constantPart() / b.constantPart();
  }
  if (!isNonNegative(b)) return std::nullopt;
  return floorDiv(gk::max(a, 0), b) - floorDiv(gk::max(0 - a, 0), b);
}

Result onIntegers(ScalarOp kind, const Expr& a, const Expr& b) {
  // Bounds of slices are often the ends of the range, where a difference would wrap.
  auto isExtreme = [](const Expr& x) { return std::abs(x.constantPart() / 2) > gk::kMaxElements; };
  bool areNumbers = a.asConstant() && b.asConstant();
  if (!areNumbers && (isExtreme(a) || isExtreme(b))) return std::nullopt;
  switch (kind) {
      // clang-format off
    case ScalarOp::Add: return a + b;
    case ScalarOp::Sub: return a - b;
    case ScalarOp::Mul: case ScalarOp::And: return a * b;
    case ScalarOp::Div: return quotient(a, b);
    case ScalarOp::Neg: return 0 - a;
    case ScalarOp::Abs: return gk::max(a, 0 - a);
    case ScalarOp::Not: return 1 - a;
    case ScalarOp::Lt: return isLess(a, b);
    case ScalarOp::Le: return 1 - isLess(b, a);
    case ScalarOp::Ne: return isLess(a, b) + isLess(b, a);
    case ScalarOp::Eq: return 1 - isLess(a, b) - isLess(b, a);
    case ScalarOp::Min: return areNumbers ? (isLess(a, b) == 1 ? a : b) : gk::min(a, b);
    case ScalarOp::Max: case ScalarOp::Or: return areNumbers ? (isLess(a, b) == 1 ? b : a) : gk::max(a, b);
      // clang-format on
    case ScalarOp::Rem:
      if (b == 0) return std::nullopt;
      if (isNonNegative(a) && isNonNegative(b)) return gk::mod(a, b);
      if (std::optional<Expr> whole = quotient(a, b)) return a - *whole * b;
      return std::nullopt;
    default:
      return std::nullopt;
  }
}

Result onFloats(ScalarOp kind, double a, double b) {
  switch (kind) {
      // clang-format off
    case ScalarOp::Add: return a + b;
    case ScalarOp::Sub: return a - b;
    case ScalarOp::Mul: return a * b;
    case ScalarOp::Div: return a / b;
    case ScalarOp::Neg: return -a;
    case ScalarOp::Sqrt: return std::sqrt(a);
    case ScalarOp::Floor: return std::floor(a);
    case ScalarOp::Lt: return Expr(a < b);
    case ScalarOp::Le: return Expr(a <= b);
    case ScalarOp::Eq: return Expr(a == b);
    default: return std::nullopt;
      // clang-format on
  }
}

Result convert(const Known& value, Type to) {
  if (const double* real = std::get_if<double>(&value)) {
    if (gk::isFloat(to)) return *real;
    if (gk::isBool(to)) return Expr(*real != 0);
    return std::abs(*real) <= gk::kMaxElements ? Result(Expr(static_cast<int64_t>(*real)))
                                               : Result();
  }
  const Expr& integer = std::get<Expr>(value);
  if (gk::isBool(to)) return onIntegers(ScalarOp::Ne, integer, 0);
  if (!gk::isFloat(to)) return integer;
  return integer.asConstant() ? Result(static_cast<double>(integer.constantPart())) : Result();
}

Result compute(gk::ElementwiseOp op, ArrayRef<Known> operands) {
  ScalarOp kind = op.getScalarOp();
  if (kind == ScalarOp::Cast) return convert(operands[0], gk::elementOf(op->getResult(0)));
  if (kind == ScalarOp::Select) {
    const Expr& condition = std::get<Expr>(operands[0]);
    if (condition.asConstant()) return operands[condition == 0 ? 2 : 1];
    if (!std::holds_alternative<Expr>(operands[1])) return std::nullopt;
    return condition * std::get<Expr>(operands[1]) + (1 - condition) * std::get<Expr>(operands[2]);
  }
  if (const double* a = std::get_if<double>(&operands.front()))
    return onFloats(kind, *a, std::get<double>(operands.back()));
  return onIntegers(kind, std::get<Expr>(operands.front()), std::get<Expr>(operands.back()));
}

/*! \brief The value as its type holds it, if that is sure. */
Result fitTo(Type element, const Known& value) {
  if (const double* real = std::get_if<double>(&value))
    return element.isF32() ? static_cast<float>(*real) : *real;
  const Expr& integer = std::get<Expr>(value);
  int64_t atoms = 0;
  integer.walk([&](const gk::AtomData&) { ++atoms; });
  // A dynamic size is taken to fit in 32 bits, unless it has been scaled far up.
  unsigned bits = element.getIntOrFloatBitWidth();
  bool fits = gk::isBool(element) || ((bits >= 32 || integer.asConstant()) &&
                                      llvm::isIntN(bits, integer.assuming(kPlausibleSize)));
  return fits && atoms <= kMaxAtoms ? Result(value) : std::nullopt;
}

}  // namespace

const KnownElements* KnownValues::find(Value value) const {
  auto found = values_.find(value);
  return found == values_.end() ? nullptr : &found->second;
}

Result KnownValues::at(Value value, const Expr& offset) const {
  const KnownElements* elements = find(value);
  if (!elements || !offset.asConstant() || !isWithin(offset, std::ssize(*elements)) ||
      elements->empty())
    return std::nullopt;
  return (*elements)[offset.constantPart()];
}

Result KnownValues::elementOf(Operation* op, int64_t offset) const {
  Value result = op->getResult(0);
  if (auto constant = dyn_cast<gk::ConstantOp>(op)) return knownFrom(constant.getValue());
  if (auto extent = dyn_cast<gk::ExtentOp>(op)) return extent.getValue().getValues().front();
  if (auto view = dyn_cast<gk::ViewOp>(op)) return at(op->getOperand(0), view.sourceOffset(offset));
  if (auto weight = dyn_cast<gk::WeightOp>(op)) {
    Type element = gk::elementOf(result);
    return knownFrom(
        gk::numberIn(bytesOf(weight).drop_front(offset * gk::bytesOf(element)), element));
  }
  if (auto elementwise = dyn_cast<gk::ElementwiseOp>(op)) {
    return compute(elementwise, llvm::map_to_vector(op->getOperands(),
                                                    [&](Value x) { return (*find(x))[offset]; }));
  }
  gk::Shape shape = gk::shapeOf(result);
  gk::Shape place = gk::delinearize(offset, shape);
  if (auto iota = dyn_cast<gk::IotaOp>(op)) return place[iota.getAxis()];
  if (auto concat = dyn_cast<gk::ConcatOp>(op)) {
    Expr& along = place[concat.getAxis()];
    for (Value part : concat.getInputs()) {
      gk::Shape own = gk::shapeOf(part);
      if (isNonNegative(own[concat.getAxis()] - 1 - along))
        return at(part, gk::linearize(place, own));
      along = along - own[concat.getAxis()];
    }
  }
  if (auto gather = dyn_cast<gk::GatherOp>(op);
      gather && gk::shapeOf(gather.getInput()).size() == 1)
    return at(gather.getInput(), std::get<Expr>((*find(gather.getIndices()))[offset]));
  auto reduce = dyn_cast<gk::ReduceOp>(op);
  if (!reduce || gk::product(shape) != 1 || gk::isFloat(gk::elementOf(result))) return std::nullopt;
  // In the order of gk::Combiner.
  static constexpr std::array kKinds = {ScalarOp::Add, ScalarOp::Mul, ScalarOp::Max, ScalarOp::Min};
  Result total = at(reduce.getInput(), 0);
  for (int64_t next = 1; total && next < std::ssize(*find(reduce.getInput())); ++next) {
    total = onIntegers(kKinds[static_cast<size_t>(reduce.getCombiner())], std::get<Expr>(*total),
                       std::get<Expr>((*find(reduce.getInput()))[next]));
  }
  return total;
}

void KnownValues::evaluate(Operation* op) {
  if (op->getNumResults() != 1 ||
      !llvm::all_of(op->getOperands(), [&](Value x) { return find(x); }))
    return;
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Type element = type.getElementType();
  // Nothing here rounds to 16 bits.
  bool isFloat =
      element.isF32() || element.isF64() || (gk::isFloat(element) && isa<gk::ConstantOp>(op));
  if (!type.hasStaticShape() || (!isFloat && !element.isSignlessInteger()) ||
      type.getNumElements() > (isFloat ? kMaxFloats : kMaxIntegers)) {
    return;
  }
  KnownElements elements;
  for (int64_t offset = 0; offset < type.getNumElements(); ++offset) {
    Result value = elementOf(op, offset);
    if (value) value = fitTo(element, *value);
    if (!value) return;
    elements.push_back(std::move(*value));
  }
  values_[op->getResult(0)] = std::move(elements);
}

}  // namespace ingot::onnx
