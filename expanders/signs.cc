/*!
 * \file signs.cc
 * \brief Signs, rounding, and the divisions that round down. All follow NumPy.
 */
#include "expanders/families.h"

namespace ingot::expanders {
namespace {

Results expandSign(const Call& call) {
  const Tensor& x = call[0];
  if (x.element().isUnsignedInteger()) return minimum(x, 1);
  return where(x > 0, 1, where(x < 0, -1, abs(x)));  // The last case is zero or NaN.
}

/*! \brief Where division toward zero, which left `remainder`, rounded up. */
Tensor roundedUp(const Tensor& remainder, const Tensor& divisor) {
  return notEqual(remainder, 0) & notEqual(remainder < 0, divisor < 0);
}

Results expandFloorDiv(const Call& call) {
  Tensor a = widen(call[0]);
  Tensor b = widen(call[1]);
  Tensor remainder = a % b;
  Tensor excess = cast(roundedUp(remainder, b), a.element());
  Tensor quotient = a / b;
  if (!gk::isFloat(a.element())) return quotient - excess;

  // floor(a / b) is one too large where the quotient rounds up to a whole number.
  Tensor nearlyWhole = (a - remainder) / b - excess;
  Tensor below = floor(nearlyWhole);
  Tensor whole = where(nearlyWhole - below > 0.5, below + 1, below);
  Tensor signedZero = quotient * 0;
  return where(equal(b, 0), quotient, where(equal(whole, 0), signedZero, whole));
}

Results expandFloorMod(const Call& call) {
  const Tensor& b = call[1];
  Tensor remainder = call[0] % b;
  Tensor result = where(roundedUp(remainder, b), remainder + b, remainder);
  if (!gk::isFloat(b.element())) return result;
  return where(b < 0, -abs(result), abs(result));  // A zero takes the sign of b too.
}

}  // namespace

Family signs() {
  return {
      {.name = "Sign",
       .inputs = {{"x", Elements::kReals}},
       .outputs = {{"y"}},
       .summary = "−1, 0 or 1, and NaN for NaN",
       .formula = expandSign},
      pointwise("Ceil", "x, rounded up", ceil),
      pointwise("Trunc", "x, rounded toward zero",
                [](const Tensor& x) { return where(x < 0, ceil(x), floor(x)); }),
      pointwise("Rint", "The nearest whole number; halves go to the even one", rint),
      {.name = "FloorDiv",
       .inputs = operands({"a", "b"}, Elements::kReals),
       .outputs = {{"y", "a"}},
       .summary = "a / b, rounded down",
       .formula = expandFloorDiv},
      {.name = "FloorMod",
       .inputs = operands({"a", "b"}, Elements::kReals),
       .outputs = {{"y"}},
       .summary = "The remainder of FloorDiv, which has the sign of b",
       .formula = expandFloorMod},
  };
}

}  // namespace ingot::expanders
