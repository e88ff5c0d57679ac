/*!
 * \file random.cc
 * \brief Hashes each element's position into random bits, and shapes them for its type.
 */
#include "compiler/tensors/random.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <type_traits>
#include <utility>

#include "runtime/sizes.h"

namespace ingot {
namespace {

using runtime::DType;
using runtime::Executor;
using runtime::Result;
using runtime::Tensor;

constexpr int64_t kBlockElements = 2048;  // Its random bits stay in the first-level cache.
constexpr int64_t kSmallInteger = 8;

using Block = std::array<uint32_t, kBlockElements>;

/*! \brief The output of SplitMix64 at `position` in the stream that `seed` starts. */
uint64_t splitMix(uint64_t seed, uint64_t position) {
  uint64_t x = seed + (position + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/*! \brief MurmurHash3's finaliser over a keyed counter. Baseline x86-64 has no vector product. */
[[gnu::target_clones("avx2", "default")]] void hashBlock(uint64_t key, Block& block) {
  for (uint32_t i = 0; i < block.size(); ++i) {
    uint32_t x = static_cast<uint32_t>(key) + i * 0x9e3779b9;
    x = (x ^ (x >> 16)) * 0x85ebca6b + static_cast<uint32_t>(key >> 32);
    x = (x ^ (x >> 13)) * 0xc2b2ae35;
    block[i] = x ^ (x >> 16);
  }
}

/*! \brief Truncates a value within float16's range, and flushes subnormal results to zero. */
uint16_t toFloat16(float value) {
  auto bits = std::bit_cast<int32_t>(value);
  int32_t magnitude = ((bits & 0x7fffffff) >> 13) - ((127 - 15) << 10);
  return magnitude < (1 << 10) ? 0 : ((bits >> 16) & 0x8000) | magnitude;
}

uint16_t toBFloat16(float value) { return std::bit_cast<uint32_t>(value) >> 16; }

template <typename Float>
auto uniformFloats(const RandomOptions& options) {
  Float low = options.positive ? 0.25 : -2;
  Float step = (2 - low) / static_cast<Float>(1U << 31);
  return [=](uint32_t bits) {
    return low + static_cast<Float>(static_cast<int32_t>(bits >> 1)) * step;
  };
}

template <typename Integer>
auto uniformIntegers(const RandomOptions& options) {
  int64_t low = std::is_signed_v<Integer> ? -kSmallInteger : 0;
  int64_t high = kSmallInteger;
  if (options.indexLimit) {
    constexpr auto kLargest = static_cast<int64_t>(std::min<uint64_t>(
        std::numeric_limits<Integer>::max(), std::numeric_limits<int32_t>::max()));
    low = 0;
    high = std::clamp<int64_t>(*options.indexLimit, 1, kLargest + 1) - 1;
  } else if (options.positive) {
    low = 1;
  }
  auto count = static_cast<uint32_t>(high - low + 1);
  return [=](uint32_t bits) {
    return static_cast<Integer>(low + static_cast<int64_t>(uint64_t{bits} * count >> 32));
  };
}

/*! \brief Fills a tensor with `convert(bits)`; a complex element takes two of those values. */
template <typename Convert>
void fillWith(const runtime::TensorView& tensor, uint64_t seed, Executor& executor,
              Convert convert) {
  using Value = std::invoke_result_t<Convert, uint32_t>;
  int64_t count = tensor.bytes() / static_cast<int64_t>(sizeof(Value));
  int64_t blocks = (count + kBlockElements - 1) / kBlockElements;
  uint64_t stream = splitMix(seed, 0);
  executor.parallelFor(blocks, [&](int64_t begin, int64_t end) {
    Block bits;
    for (int64_t block = begin; block < end; ++block) {
      hashBlock(splitMix(stream, block), bits);
      int64_t first = block * kBlockElements;
      std::transform(bits.begin(), bits.begin() + std::min(kBlockElements, count - first),
                     static_cast<Value*>(tensor.data) + first, convert);
    }
  });
}

}  // namespace

void fillRandom(const runtime::TensorView& tensor, const RandomOptions& options,
                Executor& executor) {
  auto fill = [&](auto convert) { fillWith(tensor, options.seed, executor, convert); };
  auto floats = uniformFloats<float>(options);
  switch (tensor.dtype) {
    case DType::kBool:
      return fill([](uint32_t bits) { return static_cast<uint8_t>(bits >> 31); });
    case DType::kInt8:
      return fill(uniformIntegers<int8_t>(options));
    case DType::kInt16:
      return fill(uniformIntegers<int16_t>(options));
    case DType::kInt32:
      return fill(uniformIntegers<int32_t>(options));
    case DType::kInt64:
      return fill(uniformIntegers<int64_t>(options));
    case DType::kUInt8:
      return fill(uniformIntegers<uint8_t>(options));
    case DType::kUInt16:
      return fill(uniformIntegers<uint16_t>(options));
    case DType::kUInt32:
      return fill(uniformIntegers<uint32_t>(options));
    case DType::kUInt64:
      return fill(uniformIntegers<uint64_t>(options));
    case DType::kFloat16:
      return fill([=](uint32_t bits) { return toFloat16(floats(bits)); });
    case DType::kBFloat16:
      return fill([=](uint32_t bits) { return toBFloat16(floats(bits)); });
    case DType::kFloat32:
    case DType::kComplex64:
      return fill(floats);
    case DType::kFloat64:
    case DType::kComplex128:
      return fill(uniformFloats<double>(options));
  }
}

Result<Tensor> randomTensor(DType dtype, runtime::Shape shape, const RandomOptions& options,
                            Executor& executor) {
  Result<Tensor> tensor = Tensor::allocate(dtype, std::move(shape));
  if (tensor.ok()) fillRandom(tensor->view(), options, executor);
  return tensor;
}

Result<std::vector<Tensor>> randomInputs(const runtime::Plan& plan,
                                         std::span<const int64_t> symbols,
                                         const RandomOptions& options, Executor& executor) {
  Result<std::vector<int64_t>> sizes = runtime::evaluateSizes(plan, symbols);
  if (!sizes.ok()) return sizes.status();
  std::vector<Tensor> inputs;
  for (const runtime::TensorSpec& spec : plan.inputs) {
    RandomOptions own = options;
    own.seed = splitMix(options.seed, inputs.size());
    if (spec.indexLimit >= 0) own.indexLimit = (*sizes)[spec.indexLimit];
    Result<Tensor> input = randomTensor(spec.dtype, runtime::shapeOf(spec, *sizes), own, executor);
    if (!input.ok()) return runtime::failure("input '", spec.name, "': ", input.message());
    inputs.push_back(std::move(*input));
  }
  return inputs;
}

}  // namespace ingot
