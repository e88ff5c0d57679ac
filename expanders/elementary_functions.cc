/*!
 * \file elementary_functions.cc
 * \brief The roots, logarithms and trigonometric functions that are no primitives.
 */
#include <numbers>

#include "expanders/families.h"

namespace ingot::expanders {
namespace {

using In = const Tensor&;

/*! \brief One step of Newton's method makes up for the rounding of the exponent. */
Tensor cbrt(In x) {
  Tensor size = abs(x);
  Tensor rough = power(size, 1.0 / 3);
  Tensor root = rough + (size / rough / rough - rough) / 3;
  return where(isFinite(x) & (size > 0), where(x < 0, -root, root), x);
}

/*! \brief It is exact at the powers of the base, so that rounding it down counts digits. */
template <int Base>
Tensor logarithm(In x) {
  Tensor estimate = log(asFloat64(x)) * (1 / std::log(Base));
  if (!x.element().isF64()) return cast(estimate, x.element());
  Tensor whole = rint(estimate);
  return where(equal(power(Base, whole), x), whole, estimate);
}

/*! \brief e^|x| / 2 where the other term no longer counts. It overflows no sooner than it must. */
Tensor unlessLarge(In size, In moderate) {
  constexpr double kNearLn2 = 0x1.63p-1;  // Few enough bits to be subtracted exactly.
  Tensor nearly = exp(size - kNearLn2);
  return where(size < 80, moderate, nearly + nearly * std::expm1(kNearLn2 - std::numbers::ln2));
}

Tensor sinh(In x) {
  Tensor grown = expm1(abs(x));
  Tensor size = unlessLarge(abs(x), 0.5 * (grown + grown / (grown + 1)));
  return where(x < 0, -size, where(x > 0, size, x));
}

Tensor cosh(In x) {
  Tensor whole = exp(abs(x));
  return unlessLarge(abs(x), 0.5 * whole + 0.5 / whole);
}

}  // namespace

Family elementaryFunctions() {
  return {
      pointwise("Cbrt", "The real cube root", cbrt),
      pointwise("Rcbrt", "1 / Cbrt(x)", [](In x) { return 1 / cbrt(x); }),
      pointwise("Log2", "The logarithm to base 2, exact at its powers", logarithm<2>),
      pointwise("Log10", "The logarithm to base 10, exact at its powers", logarithm<10>),
      pointwise("Tan", "sin(x) / cos(x)", [](In x) { return sin(x) / cos(x); }),
      pointwise("Sinh", "The hyperbolic sine", sinh),
      pointwise("Cosh", "The hyperbolic cosine", cosh),
      pointwise("Atanh", "The inverse hyperbolic tangent",
                [](In x) { return 0.5 * (log1p(x) - log1p(-x)); }),
      pointwise("Degrees", "x·180/π", [](In x) { return x * (180 / std::numbers::pi); }),
      pointwise("Radians", "x·π/180", [](In x) { return x * (std::numbers::pi / 180); }),
      {.name = "Hypot",
       .inputs = operands({"a", "b"}),
       .outputs = {{"y", "a"}},
       .summary = "√(a² + b²), which overflows no sooner than it must",
       .formula = [](const Call& call) -> Results { return abs(complex(call[0], call[1])); }},
  };
}

}  // namespace ingot::expanders
