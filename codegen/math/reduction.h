/*!
 * \file reduction.h
 * \brief Argument reductions that several families of math functions share.
 */
#pragma once

#include <numbers>

#include "codegen/math/real.h"

namespace ingot::codegen::math {

/// The whole number n nearest to a product. Adding a constant so large that floats near it are 1
/// apart rounds the product, and leaves n plus a chosen bias in the low bits of the sum.
class Nearest {
 public:
  Nearest(Real x, double factor, int bias)
      : offset_(1.5 / x.epsilon() + bias), sum_(fma(x, factor, offset_)) {}

  Real value() const { return sum_ - offset_; }
  /// n times a power of two, in one instruction.
  Real times(double factor) const { return fma(sum_, factor, -factor * offset_); }
  /// n + bias in the lower half; the upper half means nothing.
  Bits lowBits() const { return sum_.bits(); }
  /// The float with n + bias as its exponent field: 2^n for the format's own bias. A field of 0
  /// gives 0.
  Real powerOfTwo() const { return (lowBits() << sum_.fractionBits()).asReal(); }

 private:
  double offset_;
  Real sum_;
};

/// The multiple of `step`, a power of two, nearest to x times `factor`: found in the same way.
class NearestStep {
 public:
  NearestStep(Real x, double step, double factor = 1)
      : offset_(1.5 * step / x.epsilon()),
        sum_(factor == 1 ? x + offset_ : fma(x, factor, offset_)) {}

  Real value() const { return sum_ - offset_; }
  /// The number of steps, in the lower half.
  Bits steps() const { return sum_.bits(); }

 private:
  double offset_;
  Real sum_;
};

/// x = 2^exponent * mantissa, with the mantissa in [sqrt(1/2), sqrt(2)).
struct Decomposed {
  Real exponent;
  Real mantissa;
};

/// Decomposes the positive, finite float with these bits.
inline Decomposed decompose(Real like, Bits bits) {
  int64_t lowest = like.bitsOf(std::numbers::sqrt2 / 2);
  Bits offset = bits + -lowest;
  return {(offset >> like.fractionBits()).toReal(),
          ((offset & like.fractionMask()) + lowest).asReal()};
}

/// The bits of a positive x, with a subnormal normalised: its exponent field goes below 1.
inline Bits normalizedBits(Real x) {
  int64_t shift = int64_t{x.fractionBits()} << x.fractionBits();
  Bits scaled = (x * (1 / x.epsilon())).bits() + -shift;
  return select(x < x.smallestNormal(), scaled, x.bits());
}

}  // namespace ingot::codegen::math
