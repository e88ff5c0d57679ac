/*!
 * \file inputs.h
 * \brief The arguments on which the math functions are tested.
 */
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

namespace ingot::test {

/// Argument pairs; unary functions read only x.
template <typename T>
struct Inputs {
  std::vector<T> x;
  std::vector<T> y;

  void add(double first, double second) {
    x.push_back(static_cast<T>(first));
    y.push_back(static_cast<T>(second));
  }
};

/// Every pair of special values, thresholds and their neighbours, with both signs.
template <typename T>
Inputs<T> edgePairs() {
  using Limits = std::numeric_limits<T>;
  constexpr double kPi = std::numbers::pi;
  const std::vector<double> centres = {
      0, Limits::min(), Limits::epsilon(), Limits::max(), Limits::infinity(), Limits::quiet_NaN(),
      // Odd, even and fractional exponents, and where they stop being told apart.
      0.5, 1, 2, 2.5, 3, 1 / Limits::epsilon(), 2 / Limits::epsilon(),
      // Where exp overflows, turns subnormal and vanishes.
      std::log(Limits::max()), std::log(Limits::min()), std::log(Limits::denorm_min()),
      // Where tanh, erf and erfc level off.
      4, 6, 9.2, 10, 11.49, 20, 26.6, 27.2, 27.44,
      // Multiples of pi / 2, the switch of reductions, and the floats nearest to a multiple.
      kPi / 4, kPi / 2, kPi, 0x1p18, 0x1p45, 16367173 * 0x1p72, 6381956970095103 * 0x1p797};
  std::vector<T> values;
  for (double centre : centres) {
    auto value = static_cast<T>(centre);
    for (T near : {std::nextafter(value, T{0}), value, std::nextafter(value, Limits::infinity())})
      values.insert(values.end(), {near, -near});
  }
  Inputs<T> inputs;
  for (T y : values)
    for (T x : values) inputs.add(x, y);
  return inputs;
}

/// Seeded samples of three kinds, interleaved so that a vector's lanes take different paths.
template <typename T>
class Sampler {
 public:
  /// The float32 bit patterns are covered evenly after `total` rounds.
  explicit Sampler(uint64_t total) : stride_(((uint64_t{1} << 32) / total) | 1) {}

  Inputs<T> draw(uint64_t rounds) {
    Inputs<T> inputs;
    for (uint64_t i = 0; i < rounds; ++i) {
      double x = nextPattern();
      inputs.add(x, i % 2 ? randomPattern() : exponentFor(x));
      x = ordinary();
      inputs.add(x, i % 2 ? ordinary() : std::round(ordinary()));
      x = uniform(-2, 2);
      inputs.add(x, exponentFor(x));
    }
    return inputs;
  }

 private:
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  double ordinary() { return uniform(-1, 1) * std::exp2(uniform(-6, 11)); }

  double randomPattern() {
    if constexpr (sizeof(T) == sizeof(double)) return std::bit_cast<double>(random_());
    return std::bit_cast<float>(static_cast<uint32_t>(random_()));
  }

  double nextPattern() {
    if constexpr (sizeof(T) == sizeof(double)) return randomPattern();
    pattern_ += stride_;
    return std::bit_cast<float>(static_cast<uint32_t>(pattern_));
  }

  /// A y that puts |x|^y anywhere from underflow to overflow.
  double exponentFor(double x) {
    double range = -1.01 * std::log(std::numeric_limits<T>::denorm_min());
    return uniform(-range, range) / std::log(std::abs(x));
  }

  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): runs must repeat.
  uint64_t stride_;
  uint64_t pattern_ = 0;
};

}  // namespace ingot::test
