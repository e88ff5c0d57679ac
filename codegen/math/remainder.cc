/*!
 * \file remainder.cc
 * \brief fmod, by exact long division.
 */
#include "codegen/math/functions.h"
#include "codegen/math/real.h"
#include "codegen/math/reduction.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace ingot::codegen::math {
namespace {

namespace scf = mlir::scf;

/// Takes as many multiples of `divisor` from `rest` as one exact quotient can count.
Real divisionStep(Real rest, Real divisor) {
  // The divisor times a power of two, large enough to keep the quotient below 1 / epsilon.
  Bits fraction = normalizedBits(divisor) & rest.fractionMask();
  Real mantissa = (fraction | rest.bitsOf(2 * rest.epsilon())).asReal();
  Real magnitude = (rest.bits() & rest.bitsOf(kInfinity)).asReal();
  Real multiple = atLeast(mantissa * magnitude, divisor);
  // The quotient may have been rounded up to the next whole number; either way fma is exact.
  Real next = fma(-floor(rest / multiple), multiple, rest);
  Mask overshot = next < 0;
  next = select(overshot, next + multiple, next);
  return select(rest >= divisor, next, rest);
}

}  // namespace

mlir::Value fmod(mlir::ImplicitLocOpBuilder& b, mlir::Value dividend, mlir::Value modulus) {
  Real x(b, dividend);
  Real a = abs(x);
  Real divisor = abs(Real(b, modulus));
  Mask finite = a < kInfinity;
  Real start = select(finite & (divisor > 0), a, kNaN);

  // One pass settles every lane whose quotient is below 2^22, or 2^51 in float64.
  auto loop = scf::WhileOp::create(
      b, dividend.getType(), start.value(),
      [&](mlir::OpBuilder&, mlir::Location, mlir::ValueRange state) {
        Real rest = divisionStep(Real(b, state[0]), divisor);
        scf::ConditionOp::create(b, (rest >= divisor).any(), rest.value());
      },
      [&](mlir::OpBuilder&, mlir::Location, mlir::ValueRange state) {
        scf::YieldOp::create(b, state);
      });
  return copySign(Real(b, loop.getResult(0)), x).value();
}

}  // namespace ingot::codegen::math
