/*!
 * \file complex.cc
 * \brief Complex arithmetic in forms that do not overflow before their result does.
 */
#include "expanders/complex.h"

#include "expanders/arithmetic.h"

namespace ingot::expanders {
namespace {

/*! \brief A power of two keeps the squares in range. Unlike a quotient, it is exact and cheap. */
Tensor magnitude(const Tensor& a, const Tensor& b) {
  bool isWide = a.element().isF64();
  double limit = isWide ? 0x1p448 : 0x1p56;
  double factor = isWide ? 0x1p716 : 0x1p90;
  Tensor size = abs(a) + abs(b);
  auto bySize = [&](double ifLarge) {
    Tensor one = a.scope().fill(1, a.element());
    return where(size > limit, ifLarge, where(size < 1 / limit, 1 / ifLarge, one));
  };
  Tensor scale = bySize(1 / factor);
  Tensor scaled = sqrt(square(a * scale) + square(b * scale)) * bySize(factor);
  return where(isInf(a) | isInf(b), std::numeric_limits<double>::infinity(), scaled);
}

/*! \brief (a + bi) / (c + di) by Smith's method, which scales by the larger of c and d. */
Tensor quotient(const Tensor& a, const Tensor& b, const Tensor& c, const Tensor& d) {
  Tensor mostlyReal = abs(c) >= abs(d);
  Tensor large = where(mostlyReal, c, d);
  Tensor small = where(mostlyReal, d, c);
  Tensor ratio = where(equal(small, 0), 0, small / large);
  Tensor divisor = large + small * ratio;
  return complex(where(mostlyReal, a + b * ratio, a * ratio + b) / divisor,
                 where(mostlyReal, b - a * ratio, b * ratio - a) / divisor);
}

}  // namespace

std::optional<Tensor> applyToComplex(ScalarOp kind, llvm::ArrayRef<Tensor> operands) {
  using enum ScalarOp;
  if (!llvm::is_contained({Add, Sub, Mul, Div, Neg, Abs, Eq, Ne}, kind)) return std::nullopt;
  Tensor a = real(operands[0]);
  Tensor b = imag(operands[0]);
  if (kind == Neg) return complex(-a, -b);
  if (kind == Abs) return magnitude(a, b);
  Tensor c = real(operands[1]);
  Tensor d = imag(operands[1]);
  if (kind == Mul) return complex(a * c - b * d, a * d + b * c);
  if (kind == Div) return quotient(a, b, c, d);
  if (kind == Eq) return equal(a, c) & equal(b, d);
  if (kind == Ne) return notEqual(a, c) | notEqual(b, d);
  return complex(apply(kind, {a, c}), apply(kind, {b, d}));
}

Tensor castComplex(const Tensor& x, mlir::Type element) {
  if (gk::isBool(element)) return notEqual(x, 0);
  if (!gk::isComplex(element)) return cast(real(x), element);
  auto toPart = [&](const Tensor& part) { return cast(part, gk::partOf(element)); };
  return gk::isComplex(x.element()) ? byParts(x, toPart) : complex(toPart(x), 0);
}

Tensor byParts(const Tensor& x, llvm::function_ref<Tensor(const Tensor&)> function) {
  return complex(function(real(x)), function(imag(x)));
}

}  // namespace ingot::expanders
