/*!
 * \file exponential.cc
 * \brief exp, expm1 and tanh.
 */
#include <numbers>

#include "codegen/math/coefficients.h"
#include "codegen/math/functions.h"
#include "codegen/math/real.h"
#include "codegen/math/reduction.h"

namespace ingot::codegen::math {

using std::numbers::ln2;
using std::numbers::log2e;

// exp(x) = exp(r) * 2^n * 2^n, where x = 2 n ln 2 + r. Two equal factors reach both the subnormal
// and the largest results, in fewer instructions than splitting an odd exponent would take.
mlir::Value exp(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  // At the lower bound the factor is exactly 0, so exp(-inf) pays for no underflow.
  x = clamp(x, -2 * ln2 * x.exponentBias(), x.pick(89, 710));
  Nearest nearest(x, log2e / 2, x.exponentBias());
  Real n = nearest.value();
  Real r = x;
  for (double part : x.pick(kLn2)) r = fma(n, -2 * part, r);
  Real scale = nearest.powerOfTwo();
  return (polynomial(r, kExp) * scale * scale).value();
}

// expm1(x) = 2^n expm1(r) + (2^n - 1), where x = n ln 2 + r; halved so that 2^n cannot overflow.
mlir::Value expm1(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  Real r = clamp(x, -40, x.pick(89, 710));
  Nearest nearest(r, log2e, x.exponentBias() - 1);
  Real n = nearest.value();
  for (double part : x.pick(kLn2)) r = fma(n, -part, r);
  Real scale = nearest.powerOfTwo();
  Real half = fma(scale * r, polynomial(r, kExpm1), scale - 0.5);
  return select(abs(x) < x.epsilon() / 4, x, half + half).value();
}

// tanh(x) = e / (e + 2), where e = expm1(2 x). The quotient hides errors in a large e, so one part
// of ln 2 is enough.
mlir::Value tanh(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  double saturated = x.pick(10, 20);
  x = clamp(x, -saturated, saturated);
  Nearest nearest(x, 2 * log2e, x.exponentBias());
  Real r = fma(nearest.value(), -ln2 / 2, x);
  Real scale = nearest.powerOfTwo();
  // Unlike scale - 1, this addend is -0 for small x, which keeps the sign of a zero.
  Real addend = -(1 - scale);
  Real e = fma(scale * r, polynomial(r, kExpm1OfTwice), addend);
  return (e / (e + 2)).value();
}

}  // namespace ingot::codegen::math
