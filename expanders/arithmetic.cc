/*!
 * \file arithmetic.cc
 * \brief Brings elementwise operands to one type and shape, and applies a primitive to them.
 */
#include "expanders/arithmetic.h"

#include "expanders/complex.h"
#include "expanders/movement.h"

namespace ingot::expanders {
namespace {

using namespace mlir;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/*! \brief The elements that a primitive takes. */
struct Domain {
  bool (*contains)(Type);
  const char* name;
};

Domain domainOf(ScalarOp kind) {
  using enum ScalarOp;
  if (llvm::is_contained({Select, Copy}, kind)) return {[](Type) { return true; }, "tensors"};
  if (llvm::is_contained({And, Or, Not}, kind)) return {gk::isBool, "bools"};
  if (llvm::is_contained({Real, Imag}, kind)) return {gk::isComplex, "complex numbers"};
  if (llvm::is_contained({Max, Min, Eq, Ne, Lt, Le}, kind)) return {gk::isReal, "real numbers"};
  if (llvm::is_contained({Add, Sub, Mul, Div, Rem, Pow, Neg, Abs}, kind)) {
    return {gk::isNumber, "floats or integers"};
  }
  if (kind == Bitand) return {gk::isInteger, "integers"};
  if (kind == Threefry) return {[](Type word) { return word.isUnsignedInteger(64); }, "uint64"};
  if (kind == Complex) {
    return {[](Type part) { return part.isF32() || part.isF64(); }, "float32 or float64"};
  }
  return {gk::isFloat, "floats"};
}

/*! \brief The value of an integer tensor that is a view of a non-negative constant. */
std::optional<uint64_t> naturalConstant(const Tensor& x) {
  Value value = x.value();
  while (auto view = value.getDefiningOp<gk::ViewOp>()) value = view->getOperand(0);
  auto constant = value.getDefiningOp<gk::ConstantOp>();
  if (!constant) return std::nullopt;
  APInt bits = mlir::cast<IntegerAttr>(constant.getValue()).getValue();
  return bits.isNegative() ? std::nullopt : std::optional(bits.getZExtValue());
}

/*! \brief Squares and multiplies, wrapping. A negative exponent gives 1 / a^n toward zero. */
Tensor integerPower(const Tensor& base, const Tensor& exponent) {
  Tensor result = base.scope().fill(1, base.element(), base.shape());
  Tensor factor = base;
  if (std::optional<uint64_t> constant = naturalConstant(exponent)) {
    for (uint64_t rest = *constant; rest != 0; rest /= 2, factor = square(factor)) {
      if (rest % 2 != 0) result = result * factor;
    }
    return result;
  }
  Tensor rest = exponent;
  for (int64_t bit = 0; bit < 8 * gk::bytesOf(base.element()); ++bit) {
    Tensor half = rest / 2;
    result = where(notEqual(half + half, rest), result * factor, result);
    factor = square(factor);
    rest = half;
  }
  return where((exponent < 0) & notEqual(abs(base), 1), 0, result);
}

/*! \brief Gives all operands one shape, and numbers the element type of `model`. */
SmallVector<Tensor, 3> unify(ArrayRef<Operand> operands, const Tensor& model) {
  Shape shape;
  for (const Operand& operand : operands) {
    if (operand.tensor) shape = broadcastShape(model.scope(), shape, operand.tensor->shape());
  }
  SmallVector<Tensor, 3> unified;
  for (const Operand& operand : operands) {
    unified.push_back(operand.tensor ? broadcastTo(*operand.tensor, shape)
                                     : model.scope().fill(operand.number, model.element(), shape));
  }
  return unified;
}

}  // namespace

Tensor apply(ScalarOp kind, ArrayRef<Operand> operands) {
  ArrayRef<Operand> alike = operands.drop_front(kind == ScalarOp::Select ? 1 : 0);
  const Operand* first = llvm::find_if(alike, [](Arg x) { return x.tensor.has_value(); });
  assert(first != alike.end() && "numbers alone have no element type");
  const Tensor& model = *first->tensor;
  Scope& scope = model.scope();
  for (const Operand& operand : alike) {
    if (operand.tensor) requireSameElement(model, *operand.tensor);
  }
  SmallVector<Tensor, 3> inputs = unify(operands, model);
  if (scope.failed()) return scope.poison();

  if (gk::isComplex(model.element())) {
    if (std::optional<Tensor> result = applyToComplex(kind, inputs)) return *result;
  }
  if (Domain domain = domainOf(kind); !domain.contains(model.element())) {
    return scope.fail("needs {0}, not {1}", domain.name, model.str());
  }
  if (kind == ScalarOp::Select && !gk::isBool(inputs[0].element())) {
    return scope.fail("needs bools for the condition, not {0}", operands[0].tensor->str());
  }
  if (kind == ScalarOp::Pow && gk::isInteger(model.element())) {
    return integerPower(inputs[0], inputs[1]);
  }
  auto values = llvm::map_to_vector(inputs, std::mem_fn(&Tensor::value));
  return {scope, gk::createElementwise(scope.builder(), scope.location(), kind, values)};
}

Tensor cast(const Tensor& x, Type element) {
  if (x.element() == element) return x;
  if (gk::isComplex(x.element()) || gk::isComplex(element)) return castComplex(x, element);
  return x.scope().create<gk::CastOp>(x.shape(), element, x.value());
}

Type workingType(ArrayRef<Tensor> floats) {
  OpBuilder& builder = floats.front().scope().builder();
  bool wide = llvm::any_of(floats, [](const Tensor& x) { return x.element().isF64(); });
  return wide ? builder.getF64Type() : builder.getF32Type();
}

Tensor widen(const Tensor& x) { return gk::isFloat(x.element()) ? cast(x, workingType(x)) : x; }

Tensor rint(const Tensor& x) {
  Tensor size = abs(x);
  Tensor below = floor(size);
  Tensor rest = size - below;
  Tensor isOdd = notEqual(floor(below * 0.5) * 2, below);
  Tensor whole = where((rest > 0.5) | (equal(rest, 0.5) & isOdd), below + 1, below);
  return where(x < 0, -whole, where(x > 0, whole, x));
}

Tensor isInf(const Tensor& x) {
  if (gk::isComplex(x.element())) return isInf(real(x)) | isInf(imag(x));
  return gk::isFloat(x.element()) ? equal(abs(x), kInfinity) : notEqual(x, x);
}

Tensor isFinite(const Tensor& x) {
  if (gk::isComplex(x.element())) return isFinite(real(x)) & isFinite(imag(x));
  return gk::isFloat(x.element()) ? abs(x) < kInfinity : equal(x, x);
}

}  // namespace ingot::expanders
