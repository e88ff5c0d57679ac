/*!
 * \file power.cc
 * \brief pow and rsqrt.
 */
#include <numbers>

#include "codegen/math/coefficients.h"
#include "codegen/math/functions.h"
#include "codegen/math/real.h"
#include "codegen/math/reduction.h"

namespace ingot::codegen::math {
namespace {

/// The unevaluated sum high + low. exp multiplies the relative error of y log(x) by up to 745, so
/// pow needs the logarithm to more than working precision.
struct Pair {
  Real high;
  Real low;
};

Pair exactProduct(Real a, Real b) {
  Real high = a * b;
  return {high, fma(a, b, -high)};
}

/// Exact unless 0 < |large| < |small|.
Pair exactSum(Real large, Real small) {
  Real high = large + small;
  return {high, (large - high) + small};
}

/// log(m) = u + u^3 / 12 + u^5 P(u^2), where u = 2 (m - 1) / (m + 1).
Pair logOfMantissa(Real m) {
  Real f = m - 1;
  Real inverse = 1 / fma(m, 0.5, 0.5);
  Real u = f * inverse;
  Real remainder = f - u;
  Real uLow = fma(u * -0.5, f, remainder) * inverse;
  Pair square = exactProduct(u, u);
  Pair cube = exactProduct(u, square.high);
  Real cubeLow = fma(u, square.low, cube.low);

  llvm::ArrayRef<double> twelfth = m.pick(kTwelfth);
  Real high = fma(cube.high, twelfth[0], u);
  Real low = fma(cube.high, twelfth[0], u - high);
  low = fma(cubeLow, twelfth[0], low);
  // The slope of the logarithm in u is 1 / (1 - u^2 / 4).
  low = fma(uLow, polynomial(square.high, {1, 0.25, 0.0625}), low);
  Real tail = fma(square.high, polynomial(square.high, kPreciseLog), twelfth[1]);
  return {high, fma(cube.high, tail, low)};
}

/// log(a) for a >= 0. The low part means nothing where the high part is not finite.
Pair preciseLog(Real a) {
  auto [exponent, mantissa] = decompose(a, normalizedBits(a));
  Pair nearOne = logOfMantissa(mantissa);
  llvm::ArrayRef<double> ln2 = a.pick(kShortLn2);
  Pair sum = exactSum(exponent * ln2[0], nearOne.high);
  sum = exactSum(sum.high, fma(exponent, ln2[1], sum.low + nearOne.low));
  Real high = select(a < kInfinity, sum.high, a);
  return {select(a == 0, -kInfinity, high), sum.low};
}

/// exp(x), close enough before its last rounding that a power that is a float comes out exact.
Real preciseExp(Pair x) {
  double limit = x.high.pick(110, 750);
  Real high = clamp(x.high, -limit, limit);
  Real low = select(high == x.high, x.low, 0);

  Nearest nearest(high, std::numbers::log2e, 2 * high.exponentBias());
  Real n = nearest.value();
  llvm::ArrayRef<double> ln2 = high.pick(kLn2);
  Real reduced = fma(n, -ln2[0], high);
  Pair r = exactSum(reduced, fma(n, -ln2[1], low));
  Real quadratic = polynomial(r.high, high.pick(kExpm1).drop_front());
  Real result = 1 + (r.high + fma(r.high * r.high, quadratic, r.low));

  // 2^n may be out of range, so it is applied in two halves.
  Bits both = nearest.lowBits();
  Bits first = (both >> 1) << high.fractionBits();
  Bits second = (both << high.fractionBits()) - first;
  result = result * first.asReal();
  return result * second.asReal();
}

}  // namespace

mlir::Value pow(mlir::ImplicitLocOpBuilder& b, mlir::Value base, mlir::Value exponent) {
  Real x(b, base);
  Real y(b, exponent);
  Real a = abs(x);
  Pair logarithm = preciseLog(a);
  Pair product = exactProduct(y, logarithm.high);
  Real result = preciseExp({product.high, fma(y, logarithm.low, product.low)});
  // Covers 0 * inf and 0 * NaN. A base of -1 then gets its sign, or NaN, below.
  Mask zeroExponent = y == 0;
  result = select(zeroExponent | (a == 1), 1, result);

  Real whole = roundEven(y);
  Real half = y * 0.5;
  Real withSign = select(roundEven(half) != half, copySign(result, x), result);
  Mask negative = x < 0;
  Real fractional = select(negative & (x > -kInfinity), kNaN, result);
  return select(whole == y, withSign, fractional).value();
}

mlir::Value rsqrt(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  return (1 / sqrt(Real(b, operand))).value();
}

}  // namespace ingot::codegen::math
