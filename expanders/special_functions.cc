/*!
 * \file special_functions.cc
 * \brief The gamma function, its logarithm and the inverse error function, all computed in float64.
 */
#include <numbers>

#include "expanders/families.h"

namespace ingot::expanders {
namespace {

using In = const Tensor&;
using std::numbers::pi;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/*! \brief Γ(x) = Γ(z) / rising, where z is large enough for Stirling's series. */
struct Stirling {
  static constexpr int kShift = 10;

  Tensor z;
  Tensor rising;
  Tensor series;

  explicit Stirling(In x) : z(where(x < kShift, x + kShift, x)), rising(x), series(x) {
    for (int term = 1; term < kShift; ++term) rising = rising * (x + term);
    rising = where(x < kShift, rising, 1);
    // B(2k) / (2k (2k - 1)), for k from 7 down to 1.
    Tensor inverse = 1 / z;
    series = x.scope().fill(1.0 / 156, x.element());
    for (double coefficient :
         {-691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12})
      series = series * square(inverse) + coefficient;
    series = series * inverse;
  }
};

Tensor sinOfHalfTurns(In x) {
  Tensor whole = rint(x);
  Tensor sine = sin(pi * (x - whole));
  return where(equal(floor(whole * 0.5) * 2, whole), sine, -sine);
}

Tensor gamma(In given) {
  constexpr double kOverflows = 200;
  Tensor x = asFloat64(given);
  auto [z, rising, series] = Stirling(minimum(abs(x), kOverflows));
  // In two factors, because the power overflows before the result does.
  Tensor root = power(z, 0.5 * z - 0.25);
  Tensor rest = root * exp(-z) * (std::sqrt(2 * pi) * exp(series)) / rising;
  Tensor reflected = -pi / (x * rest) / sinOfHalfTurns(x) / root;
  Tensor isWhole = equal(floor(x), x);
  Tensor y = where(x < 0, where(isWhole, kNan, reflected), root * rest);
  // Factorials below 2^46 come out whole.
  y = where(isWhole & (x < 18), rint(y), y);
  return cast(where(abs(x) < 1e-20, 1 / x, y), given.element());
}

Tensor lgamma(In given) {
  Tensor x = asFloat64(given);
  auto [z, rising, series] = Stirling(abs(x));
  Tensor positive =
      (z - 0.5) * (log(z) - 1) + (0.5 * std::log(2 * pi) - 0.5 + series) - log(rising);
  Tensor y = where(x < 0, log(pi / abs(x * sinOfHalfTurns(x))) - positive, positive);
  y = where(abs(x) < 1e-20, -log(abs(x)), where(equal(x, 1) | equal(x, 2), 0, y));
  return cast(where(isInf(x) | ((x < 0) & equal(floor(x), x)), kInfinity, y), given.element());
}

/*! \brief Winitzki's estimate, which is within 0.2%, and then Halley's method. */
Tensor erfinv(In given) {
  constexpr double kShape = 0.147;
  constexpr double kSlope = 2 * std::numbers::inv_sqrtpi;
  Tensor x = asFloat64(given);
  Tensor size = abs(x);
  Tensor logarithm = log((1 - size) * (1 + size));
  Tensor middle = 2 / (pi * kShape) + 0.5 * logarithm;
  Tensor y =
      where(size < 0.05, size / kSlope, sqrt(sqrt(square(middle) - logarithm / kShape) - middle));
  for (int step = 0; step < (given.element().isF64() ? 3 : 2); ++step) {
    Tensor excess = where(size < 0.5, apply(ScalarOp::Erf, {y}) - size, (1 - size) - erfc(y));
    y = y - excess / (kSlope * exp(-square(y)) + y * excess);
  }
  y = where(equal(size, 1), kInfinity, y);
  return cast(where(x < 0, -y, where(x > 0, y, x)), given.element());
}

}  // namespace

Family specialFunctions() {
  return {
      pointwise("Gamma",
                "Γ(x), within 1 ulp in float32. In float64, within 2e-14 of any normal result",
                gamma),
      pointwise("Lgamma", "log|Γ(x)|, within 2e-14·max(1, |y|) and one rounding", lgamma),
      pointwise("Erfinv", "The inverse of erf, within 1 ulp in float32 and 8 in float64", erfinv),
  };
}

}  // namespace ingot::expanders
