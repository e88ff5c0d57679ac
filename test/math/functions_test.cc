/*!
 * \file functions_test.cc
 * \brief Compares the compiled math functions with the C library's long double ones.
 */
#include "codegen/math/functions.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <ostream>
#include <string>
#include <vector>

#include "test/math/host_function.h"
#include "test/math/inputs.h"

namespace ingot::test {
namespace {

namespace math = codegen::math;

constexpr double kPromisedUlps = 4;
constexpr int kLanes = 16;
constexpr uint64_t kBatchRounds = 1 << 15;

struct Function {
  std::string name;
  Emitter emit;
  std::function<long double(long double, long double)> reference;
  double maxUlps = kPromisedUlps;
};

std::ostream& operator<<(std::ostream& out, const Function& function) {
  return out << function.name;
}

Function unary(const char* name, mlir::Value (*emit)(mlir::ImplicitLocOpBuilder&, mlir::Value),
               long double (*reference)(long double)) {
  return {name, [=](auto& b, mlir::Value x, mlir::Value) { return emit(b, x); },
          [=](long double x, long double) { return reference(x); }};
}

std::vector<Function> allFunctions() {
  return {unary("exp", math::exp, expl),
          unary("expm1", math::expm1, expm1l),
          unary("tanh", math::tanh, tanhl),
          unary("log", math::log, logl),
          unary("log1p", math::log1p, log1pl),
          unary("asinh", math::asinh, asinhl),
          unary("acosh", math::acosh, acoshl),
          unary("rsqrt", math::rsqrt, [](long double x) { return 1 / sqrtl(x); }),
          unary("sin", math::sin, sinl),
          unary("cos", math::cos, cosl),
          unary("asin", math::asin, asinl),
          unary("acos", math::acos, acosl),
          unary("atan", math::atan, atanl),
          unary("erf", math::erf, erfl),
          unary("erfc", math::erfc, erfcl),
          {"pow", math::pow, powl},
          {"atan2", math::atan2, atan2l},
          {"fmod", math::fmod, fmodl, 0}};
}

template <typename T>
bool identical(T a, T b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// The error in units of the exact result's last place. A wrong sign, or a miss of a NaN, an
/// infinity or an exact zero, is an infinite error.
template <typename T>
double ulpError(T actual, long double exact) {
  using Limits = std::numeric_limits<T>;
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  auto rounded = static_cast<T>(exact);
  if (!std::isfinite(rounded) || !std::isfinite(actual) || exact == 0)
    return identical(actual, rounded) ? 0 : kWrong;
  if (std::signbit(actual) != std::signbit(exact)) return kWrong;
  int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(actual - exact), Limits::digits - 1 - exponent));
}

struct Worst {
  double ulps = 0;
  double x = 0;
  double y = 0;

  template <typename T>
  void update(const Function& function, const HostFunction<T>& compiled, const Inputs<T>& inputs) {
    std::vector<T> results = compiled(inputs.x, inputs.y);
    for (size_t i = 0; i < results.size(); ++i) {
      double error = ulpError(results[i], function.reference(inputs.x[i], inputs.y[i]));
      if (error > ulps) *this = {error, inputs.x[i], inputs.y[i]};
    }
  }

  void expectWithinBound(const Function& function, int width) const {
    std::printf("%s, float%d: worst error %.2f ulp at %a, %a\n", function.name.c_str(), width, ulps,
                x, y);
    EXPECT_LE(ulps, function.maxUlps);
  }
};

/// INGOT_MATH_BATCHES makes the sample denser, for the table in docs/math.md.
uint64_t batchCount() {
  const char* text = std::getenv("INGOT_MATH_BATCHES");
  return text ? std::max(std::stoul(text), 1UL) : 1;
}

template <typename T>
void expectAccurate(const Function& function) {
  HostFunction<T> compiled(function.emit, kLanes);
  Worst worst;
  worst.update(function, compiled, edgePairs<T>());
  Sampler<T> sampler(batchCount() * kBatchRounds);
  for (uint64_t i = 0; i < batchCount(); ++i)
    worst.update(function, compiled, sampler.draw(kBatchRounds));
  worst.expectWithinBound(function, 8 * sizeof(T));
}

template <typename T>
void expectVectorsMatchScalars(const Function& function) {
  constexpr uint64_t kRounds = 2001;
  HostFunction<T> scalar(function.emit, kScalar);
  for (int lanes : {1, 4, kLanes}) {
    HostFunction<T> vector(function.emit, lanes);
    for (const Inputs<T>& inputs : {edgePairs<T>(), Sampler<T>(kRounds).draw(kRounds)}) {
      std::vector<T> expected = scalar(inputs.x, inputs.y);
      std::vector<T> actual = vector(inputs.x, inputs.y);
      for (size_t i = 0; i < actual.size(); ++i)
        ASSERT_PRED2(identical<T>, actual[i], expected[i])
            << lanes << " lanes, at " << inputs.x[i] << ", " << inputs.y[i];
    }
  }
}

class MathFunction : public testing::TestWithParam<Function> {};

TEST_P(MathFunction, Float32IsAccurate) { expectAccurate<float>(GetParam()); }
TEST_P(MathFunction, Float64IsAccurate) { expectAccurate<double>(GetParam()); }

TEST_P(MathFunction, VectorsMatchScalars) {
  expectVectorsMatchScalars<float>(GetParam());
  expectVectorsMatchScalars<double>(GetParam());
}

INSTANTIATE_TEST_SUITE_P(All, MathFunction, testing::ValuesIn(allFunctions()),
                         testing::PrintToStringParamName());

template <typename T>
class ExactResult : public testing::Test {};
using FloatTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(ExactResult, FloatTypes);

// A few ulps off would pass the accuracy test, but would show in a mask, a cast or a saturated
// activation.
TYPED_TEST(ExactResult, AtZeroAndAtInfinity) {
  using T = TypeParam;
  constexpr T kInfinity = std::numeric_limits<T>::infinity();
  const std::vector<T> x = {0, kInfinity, -kInfinity};
  for (const Function& function : allFunctions()) {
    std::vector<T> results = HostFunction<T>(function.emit, kScalar)(x, x);
    for (size_t i = 0; i < x.size(); ++i) {
      EXPECT_PRED2(identical<T>, results[i], static_cast<T>(function.reference(x[i], x[i])))
          << function << " at " << x[i];
    }
  }
}

TYPED_TEST(ExactResult, OfWholePowers) {
  using T = TypeParam;
  Inputs<T> inputs;
  std::vector<T> expected;
  for (int base = -4096; base <= 4096; ++base) {
    if (std::abs(base) < 2) continue;
    long double power = 1;
    for (int n = 0; std::abs(power) <= 2 / std::numeric_limits<T>::epsilon(); ++n) {
      inputs.add(base, n);
      expected.push_back(static_cast<T>(power));
      power *= base;
    }
  }
  std::vector<T> results = HostFunction<T>(math::pow, kLanes)(inputs.x, inputs.y);
  for (size_t i = 0; i < results.size(); ++i)
    ASSERT_EQ(results[i], expected[i]) << inputs.x[i] << " to the power " << inputs.y[i];
}

// Every float32 in the range where the hot functions come closest to the bound. It takes too long
// for each run, so it needs --gtest_also_run_disabled_tests. For speed, the reference is double.
TEST(EveryFloat32, DISABLED_WhereTheMarginIsThinnest) {
  constexpr uint32_t kBatch = 1 << 16;
  struct Sweep {
    Function function;
    float from;
    float to;
  };
  auto tanhOf = [](long double x) -> long double { return std::tanh(static_cast<double>(x)); };
  auto erfOf = [](long double x) -> long double { return std::erf(static_cast<double>(x)); };
  auto erfcOf = [](long double x) -> long double { return std::erfc(static_cast<double>(x)); };
  for (const Sweep& sweep : {Sweep{unary("tanh", math::tanh, tanhOf), 0x1p-5, 10},
                             Sweep{unary("tanh", math::tanh, tanhOf), -0x1p-5, -10},
                             Sweep{unary("erf", math::erf, erfOf), 0x1p-7, 4},
                             Sweep{unary("erfc", math::erfc, erfcOf), 0x1p-13, 10.5}}) {
    HostFunction<float> compiled(sweep.function.emit, kLanes);
    Worst worst;
    auto first = std::bit_cast<uint32_t>(sweep.from);
    auto last = std::bit_cast<uint32_t>(sweep.to);
    for (uint32_t bits = first; bits < last; bits += kBatch) {
      Inputs<float> inputs;
      for (uint32_t i = 0; i < kBatch; ++i) inputs.add(std::bit_cast<float>(bits + i), 0);
      worst.update(sweep.function, compiled, inputs);
    }
    worst.expectWithinBound(sweep.function, 32);
  }
}

}  // namespace
}  // namespace ingot::test
