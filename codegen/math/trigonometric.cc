/*!
 * \file trigonometric.cc
 * \brief sin and cos, with an argument reduction that is accurate for every finite input.
 */
#include <numbers>

#include "codegen/math/coefficients.h"
#include "codegen/math/functions.h"
#include "codegen/math/real.h"
#include "codegen/math/reduction.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace ingot::codegen::math {
namespace {

namespace scf = mlir::scf;

/// An angle of quadrant * pi / 2 + rest. Only the quadrant's two lowest bits count.
struct Angle {
  Bits quadrant;
  Real rest;
};

/// A running sum of quarter turns, modulo 4, as whole + high + low with |high| <= 1/2.
struct QuarterTurns {
  Real whole;
  Real high;
  Real low;

  void add(Real term) {
    term = fma(roundEven(term * 0.25), -4, term);
    term = takeWholePart(term);
    Real sum = high + term;
    Real added = sum - high;
    Real lostFromHigh = high - (sum - added);
    low = low + (lostFromHigh + (term - added));
    high = takeWholePart(sum);
  }

 private:
  Real takeWholePart(Real x) {
    Real nearest = roundEven(x);
    whole = whole + nearest;
    return x - nearest;
  }
};

/// Multiplies a float64 by 2 / pi one digit at a time (Payne and Hanek). Every product is exact,
/// and its whole turns are dropped before it is added. The digits are a queue of loop-carried
/// scalars, so they need no table in memory.
QuarterTurns countQuarterTurns(Real a, llvm::ArrayRef<double> digits) {
  enum Carried : uint8_t { kScaled, kWhole, kHigh, kLow, kDigit };
  mlir::ImplicitLocOpBuilder& b = a.builder();
  auto scalar = [&](double value) -> mlir::Value {
    return mlir::arith::ConstantOp::create(b, b.getF64FloatAttr(value));
  };
  mlir::Value zero = a.constant(0).value();
  mlir::Value end = scalar(0);
  llvm::SmallVector<mlir::Value> initial = {a.value(), zero, zero, zero};
  for (double digit : digits) initial.push_back(scalar(digit));

  // scf calls these with `b` itself, moved into the region.
  auto step = [&](mlir::OpBuilder&, mlir::Location, mlir::ValueRange state) {
    mlir::Value digit = state[kDigit];
    if (mlir::isa<mlir::VectorType>(zero.getType()))
      digit = mlir::vector::BroadcastOp::create(b, zero.getType(), digit);
    Real scaled = Real(b, state[kScaled]) * 0x1p-52;
    Real product = scaled * Real(b, digit);
    QuarterTurns turns{{b, state[kWhole]}, {b, state[kHigh]}, {b, state[kLow]}};
    turns.add(product);
    turns.add(fma(scaled, Real(b, digit), -product));

    llvm::SmallVector<mlir::Value> next = {scaled.value(), turns.whole.value(), turns.high.value(),
                                           turns.low.value()};
    llvm::append_range(next, state.drop_front(kDigit + 1));
    next.push_back(end);
    scf::ConditionOp::create(b, (Real(b, next[kDigit]) != Real(b, end)).value(), next);
  };
  auto repeat = [&](mlir::OpBuilder&, mlir::Location, mlir::ValueRange state) {
    scf::YieldOp::create(b, state);
  };
  mlir::ValueRange values = initial;
  auto loop = scf::WhileOp::create(b, values.getTypes(), values, step, repeat);
  return {{b, loop.getResult(kWhole)}, {b, loop.getResult(kHigh)}, {b, loop.getResult(kLow)}};
}

Angle reduceHuge(Real a, int extraQuadrants) {
  mlir::Type element = mlir::getElementTypeOrSelf(a.value());
  Real wide = a.convertTo(a.builder().getF64Type());
  QuarterTurns turns = countQuarterTurns(wide, a.pick(kTwoOverPiDigits));
  llvm::ArrayRef<double> halfPi = wide.pick(kHalfPi);
  Real rest = fma(turns.high, halfPi[0], fma(turns.low, halfPi[0], turns.high * halfPi[1]));
  return {Nearest(turns.whole.convertTo(element), 1, extraQuadrants).lowBits(),
          rest.convertTo(element)};
}

/// Reduces a + extraQuadrants * pi / 2, for a >= 0.
Angle reduce(Real a, int extraQuadrants) {
  Nearest nearest(a, 2 * std::numbers::inv_pi, extraQuadrants);
  Real n = nearest.value();
  Angle fast{nearest.lowBits(), a};
  for (double part : a.pick(kHalfPi)) fast.rest = fma(n, -part, fast.rest);

  // Beyond this, the rounding error of 2 / pi would push the rest out of the polynomials' range.
  Mask huge = a > a.pick(0x1p18, 0x1p45);
  mlir::ImplicitLocOpBuilder& b = a.builder();
  auto yield = [&](Angle angle) {
    scf::YieldOp::create(b, mlir::ValueRange{angle.quadrant.value(), angle.rest.value()});
  };
  auto branch = scf::IfOp::create(
      b, huge.any(),
      [&](mlir::OpBuilder&, mlir::Location) {
        Angle slow = reduceHuge(a, extraQuadrants);
        yield({select(huge, slow.quadrant, fast.quadrant), select(huge, slow.rest, fast.rest)});
      },
      [&](mlir::OpBuilder&, mlir::Location) { yield(fast); });
  return {{b, branch.getResult(0)}, {b, branch.getResult(1)}};
}

/// Negates x where `sign` has its top bit set.
Real flipSign(Real x, Bits sign) {
  Bits topBit = sign & x.bitsOf(-0.0);
  return (x.bits() ^ topBit).asReal();
}

Real sineOf(Angle angle) {
  Real r = angle.rest;
  Real z = r * r;
  Real cosine = polynomial(z, kCos);
  Real cube = r * z;
  Real sine = fma(cube, polynomial(z, kSin), r);
  Real magnitude = select((angle.quadrant << (r.width() - 1)).isNegative(), cosine, sine);
  return flipSign(magnitude, angle.quadrant << (r.width() - 2));
}

}  // namespace

mlir::Value sin(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  Real x(b, operand);
  Real sine = sineOf(reduce(abs(x), 0));
  return flipSign(sine, x.bits()).value();
}

mlir::Value cos(mlir::ImplicitLocOpBuilder& b, mlir::Value operand) {
  return sineOf(reduce(abs(Real(b, operand)), 1)).value();
}

}  // namespace ingot::codegen::math
