/*!
 * \file random_test.cc
 * \brief Random tensors fill their ranges and depend on nothing but the seed.
 */
#include "compiler/tensors/random.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "runtime/thread_pool.h"
#include "test/runtime/plans.h"

namespace ingot::test {
namespace {

using namespace runtime;

constexpr int64_t kElements = 50001;

template <typename T>
std::vector<T> draw(DType dtype, const RandomOptions& options = {}, int threads = 1) {
  ThreadPool pool(threads);
  Result<Tensor> tensor = randomTensor(dtype, {kElements}, options, pool);
  return {tensor->as<T>().begin(), tensor->as<T>().end()};
}

template <typename T>
std::pair<double, double> rangeOf(DType dtype, const RandomOptions& options = {}) {
  std::vector<T> values = draw<T>(dtype, options);
  auto [low, high] = std::ranges::minmax(std::vector<double>(values.begin(), values.end()));
  return {low, high};
}

struct BFloat16 {
  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
  uint16_t bits;
};

TEST(Random, DependsOnTheSeedAlone) {
  for (const DTypeInfo& type : kDTypes) {
    DType dtype = *findDType(type.name);
    std::vector<char> first = draw<char>(dtype, {.seed = 1});
    EXPECT_EQ(draw<char>(dtype, {.seed = 1}, 7), first) << type.name;
    EXPECT_NE(draw<char>(dtype, {.seed = 2}), first) << type.name;
  }
}

TEST(Random, FloatsAreUniformAndUncorrelated) {
  std::vector<double> values = draw<double>(DType::kFloat64);
  EXPECT_GT(std::set(values.begin(), values.end()).size(), kElements - 10U);
  EXPECT_NEAR(std::reduce(values.begin(), values.end()) / kElements, 0, 0.03);
  for (int lag : {0, 1, 16, 2048}) {
    double sum = std::inner_product(values.begin() + lag, values.end(), values.begin(), 0.0);
    EXPECT_NEAR(sum / kElements, lag == 0 ? 4.0 / 3 : 0, 0.03) << lag;
  }
}

TEST(Random, FloatsFillTheirRange) {
  for (bool positive : {false, true}) {
    RandomOptions options = {.positive = positive};
    for (auto [low, high] :
         {rangeOf<float>(DType::kFloat32, options), rangeOf<double>(DType::kComplex128, options),
          rangeOf<_Float16>(DType::kFloat16, options),
          rangeOf<BFloat16>(DType::kBFloat16, options)}) {
      EXPECT_NEAR(low, positive ? 0.26 : -1.99, 0.0101);
      EXPECT_NEAR(high, 1.99, 0.0101);
    }
  }
}

TEST(Random, IntegersFillTheirRange) {
  using Range = std::pair<double, double>;
  EXPECT_EQ(rangeOf<uint8_t>(DType::kBool), Range(0, 1));
  EXPECT_EQ(rangeOf<int64_t>(DType::kInt64), Range(-8, 8));
  EXPECT_EQ(rangeOf<uint16_t>(DType::kUInt16), Range(0, 8));
  EXPECT_EQ(rangeOf<int16_t>(DType::kInt16, {.positive = true}), Range(1, 8));
  EXPECT_EQ(rangeOf<int32_t>(DType::kInt32, {.positive = true, .indexLimit = 100}), Range(0, 99));
  EXPECT_EQ(rangeOf<int32_t>(DType::kInt32, {.indexLimit = 0}), Range(0, 0));
  EXPECT_EQ(rangeOf<int8_t>(DType::kInt8, {.indexLimit = 1000}), Range(0, 127));
}

TEST(Random, InputsFollowThePlan) {
  Plan plan = squaredSumPlan();
  plan.inputs.push_back({"indices", DType::kInt64, {kRows}, -1, kFour});
  ThreadPool pool(2);
  Result<std::vector<Tensor>> inputs = randomInputs(plan, Shape{100}, {}, pool);
  ASSERT_EQ(inputs.message(), "");
  EXPECT_EQ(inputs->at(0).shape(), (Shape{100, 1}));
  EXPECT_FALSE(std::ranges::equal(inputs->at(0).as<int32_t>(), inputs->at(1).as<int32_t>()));
  std::span<int64_t> indices = inputs->at(2).as<int64_t>();
  EXPECT_EQ(std::set(indices.begin(), indices.end()), (std::set<int64_t>{0, 1, 2, 3}));
  EXPECT_EQ(randomInputs(plan, Shape{-1}, {}, pool).message(),
            "input 'x': shape [-1, 1] has a negative extent");
}

}  // namespace
}  // namespace ingot::test
