/*!
 * \file error_function.cc
 * \brief erf and erfc.
 */
#include <numbers>

#include "codegen/math/coefficients.h"
#include "codegen/math/functions.h"
#include "codegen/math/real.h"
#include "codegen/math/reduction.h"

namespace ingot::codegen::math {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

/// erfc is computed 2^kHeadroom times too large, so that only its last step can be subnormal.
constexpr int kHeadroom = 64;
constexpr double kUndoHeadroom = 0x1p-64;

/// 2^kHeadroom erfc(a) for a >= 0, from erfc(a) = t exp(G(a t - 1/2) - a^2) with t = 1 / (a + 2).
/// G falls as t rises, which cancels much of the rounding error in t.
Real enlargedErfc(Real a) {
  // At this bound the power of two below is exactly 0.
  a = atMost(a, a.pick(11.49, 27.44));
  Real t = 1 / (a + 2);
  Real g = polynomial(fma(a, t, -0.5), kErfc);
  Real minusA = -a;
  Nearest nearest(fma(minusA, a, g), log2e, a.exponentBias() + kHeadroom);
  Real n = nearest.value();
  // a^2 is never rounded by itself: exp would multiply that error by a^2.
  llvm::ArrayRef<double> parts = a.pick(kShortLn2);
  Real reducedSquare = fma(minusA, a, n * -parts[0]);
  Real r = reducedSquare + fma(n, -parts[1], g);
  Real scale = t * nearest.powerOfTwo();
  Real slope = scale * r;
  return fma(slope, polynomial(r, kExpm1), scale);
}

/// erf(a) = -expm1(-a - a P(a)) for a >= 0: one formula for the whole range, with no division.
Real erfFloat32(Real a) {
  a = atMost(a, 4);
  Real y = -fma(a, polynomial(a, kErf), a);
  Nearest nearest(y, log2e, a.exponentBias());
  Real r = fma(nearest.value(), -ln2, y);
  Real scale = nearest.powerOfTwo();
  Real slope = -(scale * r);
  Real ratio = polynomial(r, kExpm1);
  return fma(slope, ratio, 1 - scale);
}

Real erfFloat64(Real a) {
  Real nearZero = fma(a, polynomial(a * a, kErf), a);
  Real nearOne = fma(enlargedErfc(a), -kUndoHeadroom, 1);
  return select(a < 1, nearZero, nearOne);
}

}  // namespace

mlir::Value erf(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  return copySign(x.isF32() ? erfFloat32(abs(x)) : erfFloat64(abs(x)), x).value();
}

// erfc(-a) = 2 - erfc(a), in one fma so that a large a meets no subnormal on its way to 2.
mlir::Value erfc(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  Mask negative = x < 0;
  Real factor = select(negative, x.constant(-kUndoHeadroom), kUndoHeadroom);
  Real offset = select(negative, x.constant(2), 0);
  return fma(enlargedErfc(abs(x)), factor, offset).value();
}

}  // namespace ingot::codegen::math
