/*!
 * \file inverse_trigonometric.cc
 * \brief asin, acos, atan and atan2.
 */
#include <numbers>

#include "codegen/math/coefficients.h"
#include "codegen/math/functions.h"
#include "codegen/math/real.h"

namespace ingot::codegen::math {
namespace {

using std::numbers::pi;

/// x + x^3 P(z), where z = x^2.
Real oddSeries(Real x, Real z, const Table& tail) {
  Real cube = x * z;
  return fma(cube, polynomial(z, tail), x);
}

/// asin(a) where a is `small`, and acos(a) / 2 = asin(sqrt((1 - a) / 2)) elsewhere.
Real reducedAsin(Real a, Mask small) {
  Real square = a * a;
  Real z = select(small, square, fma(a, -0.5, 0.5));
  return oddSeries(select(small, a, sqrt(z)), z, kAsin);
}

/// atan(ratio) for a ratio in [0, 1], or atan(1 / ratio) where `inverted`.
Real firstQuadrantAtan(Real ratio, Mask inverted) {
  Real angle = oddSeries(ratio, ratio * ratio, kAtan);
  return select(inverted, pi / 2 - angle, angle);
}

}  // namespace

mlir::Value asin(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  Real a = abs(x);
  Mask small = a < 0.5;
  Real angle = reducedAsin(a, small);
  return copySign(select(small, angle, fma(angle, -2, pi / 2)), x).value();
}

mlir::Value acos(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  Real a = abs(x);
  Mask small = a < 0.5;
  Real angle = copySign(reducedAsin(a, small), x);
  Real nearEnd = fma(angle, 2, select(x < 0, pi, x.constant(0)));
  return select(small, pi / 2 - angle, nearEnd).value();
}

mlir::Value atan(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  Real a = abs(x);
  Mask steep = a > 1;
  return copySign(firstQuadrantAtan(select(steep, 1 / a, a), steep), x).value();
}

mlir::Value atan2(mlir::ImplicitLocOpBuilder& b, mlir::Value ordinate, mlir::Value abscissa) {
  Real y(b, ordinate);
  Real x(b, abscissa);
  Real rise = abs(y);
  Real run = abs(x);
  Mask steep = rise > run;
  Real smaller = select(steep, run, rise);
  Real ratio = smaller / select(steep, rise, run);
  // 0 / 0 counts as 0, and inf / inf as 1.
  Real ofEquals = select(run == 0, run, 1);
  Real angle = firstQuadrantAtan(select(rise == run, ofEquals, ratio), steep);
  Mask leftHalf = x.bits().isNegative();
  return copySign(select(leftHalf, pi - angle, angle), y).value();
}

}  // namespace ingot::codegen::math
