/*!
 * \file lane_tables.cc
 * \brief The float32 functions that AVX-512 computes faster from tables held in registers.
 */
#include "codegen/math/coefficients.h"
#include "codegen/math/functions.h"
#include "codegen/math/reduction.h"
#include "codegen/math/tables.h"

namespace ingot::codegen::math {
namespace {

using std::numbers::ln2;
using std::numbers::log2e;

constexpr double kStep = 1.0 / 16;
/// The last piece of erf gives exactly 1 here, which is within an ulp of all that follows.
constexpr double kErfIsOne = 3.87;

/// x exp(r) 2^floor(n), for an r within half a step of 0.
Real timesExp(Real x, Real r, Real n) {
  return timesPowerOfTwo(fma(x * r, polynomial(r, kShortExpm1), x), n);
}

}  // namespace

// exp(x) = 2^floor(n) 2^frac(n) exp(r), where x = n ln 2 + r and n is a multiple of 1/16.
mlir::Value expOnAvx512(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  // Skylake takes 100 ns over an exponent of -300, as over a subnormal, and none over one of -1000.
  Real r = clamp(Real(b, operand), -800, 89);
  NearestStep nearest(r, kStep, log2e);
  Real n = nearest.value();
  for (double part : kLn2.f32) r = fma(n, -part, r);
  return timesExp(lookUp(kRootsOfTwo[0], nearest.steps()), r, n).value();
}

// log(2^e m) = e ln 2 - log(c) + log(1 + r), where r = m c - 1 for a c near 1 / m. The exponent and
// the mantissa of every special value already give its logarithm.
mlir::Value logOnAvx512(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  Real m = mantissaNearOne(x);
  Bits piece = NearestStep(m, kStep).steps();
  Real r = fma(m, lookUp(kLogPieces[0], piece), -1);
  Real ofMantissa = fma(r, polynomial(r, kShortLog), lookUp(kLogPieces[1], piece));
  return fma(exponentOf(x) - exponentOf(m), ln2, ofMantissa).value();
}

// A polynomial around each multiple of 1/4.
mlir::Value erfOnAvx512(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  Real a = atMost(abs(x), kErfIsOne);
  NearestStep centre(a, 0.25);
  return copySign(piecewise(a - centre.value(), kErfPieces, centre.steps()), x).value();
}

// erfc(a) = R(a) exp(-a^2), where R is a polynomial on each quarter of an octave of a + 3/4.
mlir::Value erfcOnAvx512(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  constexpr int kBitsInPiece = 21;
  Real x(b, operand);
  Real a = atMost(abs(x), 11.2);
  Bits shifted = (a + 0.75).bits();
  Real start = (shifted & -(int64_t{1} << kBitsInPiece)).asReal() - 0.75;
  Real scaled = piecewise(a - start, kErfcPieces, shifted >> kBitsInPiece);

  NearestStep nearest(a * a, kStep, -log2e);
  Real n = nearest.value();
  // a^2 is never rounded by itself: exp would multiply that error by a^2.
  Real r = fma(n, -kShorterLn2[1], fma(-a, a, n * -kShorterLn2[0]));
  Real tail = timesExp(scaled * lookUp(kRootsOfTwo[0], nearest.steps()), r, n);
  return select(x < 0, 2 - tail, tail).value();
}

}  // namespace ingot::codegen::math
