/*!
 * \file logarithm.cc
 * \brief log, log1p, and the inverse hyperbolic functions built on them.
 */
#include <numbers>

#include "codegen/math/coefficients.h"
#include "codegen/math/functions.h"
#include "codegen/math/real.h"
#include "codegen/math/reduction.h"

namespace ingot::codegen::math {
namespace {

using std::numbers::ln2;

/// log(1 + f) for 1 + f in [sqrt(1/2), sqrt(2)].
Real logNearOne(Real f) {
  if (f.isF32()) return fma(f * f, polynomial(f, kLog), f);
  // In float64 a division costs less than the 14 terms it saves. Note that 2 s = f - s f.
  Real s = f / (f + 2);
  Real z = s * s;
  return fma(s, fma(z, polynomial(z, kLog), -f), f);
}

Real logOf(Decomposed x) { return fma(x.exponent, ln2, logNearOne(x.mantissa - 1)); }

/// `result` where x is positive and finite, and log(x) elsewhere.
Real withLogSpecialCases(Real x, Real result) {
  result = select(x < kInfinity, result, x);
  result = select(x == 0, -kInfinity, result);
  return select(x < 0, kNaN, result);
}

/// log1p(x), except for the sign of a zero.
Real logOfOnePlus(Real x) {
  Real sum = 1 + x;
  Real lost = x - (sum - 1);
  return withLogSpecialCases(sum, logOf(decompose(sum, sum.bits())) + lost / sum);
}

/// log1p(excess), or log(2 x) where x is so large that the excess, about 2 x, may have overflowed.
Real inverseHyperbolic(Real x, Real excess) {
  Mask large = x > 1 / x.epsilon();
  Real result = logOfOnePlus(select(large, x, excess));
  return select(large, result + ln2, result);
}

}  // namespace

mlir::Value log(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  return withLogSpecialCases(x, logOf(decompose(x, normalizedBits(x)))).value();
}

mlir::Value log1p(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  return copySign(logOfOnePlus(x), x).value();
}

// asinh(a) = log(a + sqrt(a^2 + 1)), with the 1 taken out of the root without cancellation.
mlir::Value asinh(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  Real a = abs(x);
  Real excess = fma(a, a / (1 + sqrt(fma(a, a, 1))), a);
  return copySign(inverseHyperbolic(a, excess), x).value();
}

// acosh(1 + t) = log1p(t + sqrt(t^2 + 2 t)).
mlir::Value acosh(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  Real t = x - 1;
  return select(x < 1, kNaN, inverseHyperbolic(x, t + sqrt(fma(t, t, t + t)))).value();
}

}  // namespace ingot::codegen::math
