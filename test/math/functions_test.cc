/*!
 * \file functions_test.cc
 * \brief Compares the compiled math functions with the C library's long double ones.
 */
#include "codegen/math/functions.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <ostream>
#include <string>
#include <thread>
#include <vector>

#include "test/math/host_function.h"
#include "test/math/inputs.h"

namespace ingot::test {
namespace {

namespace math = codegen::math;

constexpr double kPromisedUlps = 4;
constexpr int kLanes = 16;
constexpr int kSweptBits = 12;
constexpr uint64_t kBatchRounds = 1 << 15;

struct Function {
  std::string name;
  Emitter emit;
  std::function<long double(long double, long double)> reference;
  double maxUlps = kPromisedUlps;
  double (*inDouble)(double) = nullptr;  //!< A quicker reference, for one float32 operand.
};

std::ostream& operator<<(std::ostream& out, const Function& function) {
  return out << function.name;
}

template <typename Reference>
Function unary(const char* name, mlir::Value (*emit)(mlir::ImplicitLocOpBuilder&, mlir::Value),
               Reference reference) {
  return {.name = name,
          .emit = [=](auto& b, mlir::Value x, mlir::Value) { return emit(b, x); },
          .reference = [=](long double x, long double) { return reference(x); },
          .inDouble = reference};
}

std::vector<Function> portableFunctions() {
  return {unary("exp", math::exp, [](auto x) { return std::exp(x); }),
          unary("expm1", math::expm1, [](auto x) { return std::expm1(x); }),
          unary("tanh", math::tanh, [](auto x) { return std::tanh(x); }),
          unary("log", math::log, [](auto x) { return std::log(x); }),
          unary("log1p", math::log1p, [](auto x) { return std::log1p(x); }),
          unary("asinh", math::asinh, [](auto x) { return std::asinh(x); }),
          unary("acosh", math::acosh, [](auto x) { return std::acosh(x); }),
          unary("rsqrt", math::rsqrt, [](auto x) { return 1 / std::sqrt(x); }),
          unary("sin", math::sin, [](auto x) { return std::sin(x); }),
          unary("cos", math::cos, [](auto x) { return std::cos(x); }),
          unary("asin", math::asin, [](auto x) { return std::asin(x); }),
          unary("acos", math::acos, [](auto x) { return std::acos(x); }),
          unary("atan", math::atan, [](auto x) { return std::atan(x); }),
          unary("erf", math::erf, [](auto x) { return std::erf(x); }),
          unary("erfc", math::erfc, [](auto x) { return std::erfc(x); }),
          {"pow", math::pow, powl},
          {"atan2", math::atan2, atan2l},
          {"fmod", math::fmod, fmodl, 0}};
}

/// With those for AVX-512, if this processor can run them.
std::vector<Function> float32Functions() {
  std::vector<Function> functions = portableFunctions();
  if (!__builtin_cpu_supports("avx512f")) return functions;
  functions.insert(
      functions.end(),
      {unary("expOnAvx512", math::expOnAvx512, [](auto x) { return std::exp(x); }),
       unary("logOnAvx512", math::logOnAvx512, [](auto x) { return std::log(x); }),
       unary("erfOnAvx512", math::erfOnAvx512, [](auto x) { return std::erf(x); }),
       unary("erfcOnAvx512", math::erfcOnAvx512, [](auto x) { return std::erfc(x); })});
  return functions;
}

template <typename T>
std::vector<Function> functionsOf() {
  return sizeof(T) == sizeof(float) ? float32Functions() : portableFunctions();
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
  for (int lanes : {1, 4, kLanes, 2 * kLanes}) {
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

class Float32 : public testing::TestWithParam<Function> {};
class Float64 : public testing::TestWithParam<Function> {};

TEST_P(Float32, IsAccurate) { expectAccurate<float>(GetParam()); }
TEST_P(Float64, IsAccurate) { expectAccurate<double>(GetParam()); }
TEST_P(Float32, VectorsMatchScalars) { expectVectorsMatchScalars<float>(GetParam()); }
TEST_P(Float64, VectorsMatchScalars) { expectVectorsMatchScalars<double>(GetParam()); }

/// The worst error among the floats whose bits start with `prefix`, if it is worse than `worst`.
void sweep(const Function& function, const HostFunction<float>& compiled, uint32_t prefix,
           Worst& worst) {
  std::vector<float> inputs(1 << kSweptBits);
  for (uint32_t i = 0; i < inputs.size(); ++i)
    inputs[i] = std::bit_cast<float>(prefix << kSweptBits | i);
  std::vector<float> results = compiled(inputs, inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    double exact = function.inDouble(inputs[i]);
    // Most results are plainly no worse, which is much quicker to see than their error is.
    auto binade = std::bit_cast<double>(std::bit_cast<uint64_t>(exact) & 0x7ffULL << 52);
    bool isNear = std::abs(results[i] - exact) < worst.ulps * 0x1p-23 * std::min(binade, 0x1p127);
    if (isNear || (worst.ulps >= 0.5 && identical(results[i], static_cast<float>(exact)))) continue;
    if (double error = ulpError(results[i], exact); error > worst.ulps) worst = {error, inputs[i]};
  }
}

// It takes some minutes, so it needs --gtest_also_run_disabled_tests.
TEST_P(Float32, DISABLED_IsAccurateOnEveryInput) {
  const Function& function = GetParam();
  if (!function.inDouble) GTEST_SKIP() << "it has two operands";
  HostFunction<float> compiled(function.emit, kLanes);
  std::atomic<uint32_t> next = 0;
  std::vector<Worst> shares(std::thread::hardware_concurrency());
  std::vector<std::jthread> threads;
  threads.reserve(shares.size());
  for (Worst& share : shares) {
    threads.emplace_back([&] {
      Worst worst;
      for (uint32_t prefix = next++; prefix >> (32 - kSweptBits) == 0; prefix = next++)
        sweep(function, compiled, prefix, worst);
      share = worst;
    });
  }
  threads.clear();
  std::ranges::max(shares, {}, &Worst::ulps).expectWithinBound(function, 32);
}

INSTANTIATE_TEST_SUITE_P(All, Float32, testing::ValuesIn(functionsOf<float>()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(All, Float64, testing::ValuesIn(functionsOf<double>()),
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
  for (const Function& function : functionsOf<T>()) {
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

}  // namespace
}  // namespace ingot::test
