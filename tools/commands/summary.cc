/*!
 * \file summary.cc
 * \brief A tensor in one line.
 */
#include "tools/commands/summary.h"

#include <bit>
#include <cmath>

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

namespace ingot::tools {
namespace {

using runtime::DType;

struct Statistics {
  double lowest = INFINITY;
  double highest = -INFINITY;
  double sum = 0;
  int64_t numbers = 0;
  int64_t nans = 0;
};

template <typename Stored, typename Decode = std::identity>
Statistics gather(const runtime::TensorView& tensor, Decode decode = {}) {
  Statistics found;
  for (Stored stored :
       std::span(static_cast<const Stored*>(tensor.data), tensor.bytes() / sizeof(Stored))) {
    auto value = static_cast<double>(decode(stored));
    ++(std::isnan(value) ? found.nans : found.numbers);
    if (std::isnan(value)) continue;
    found.lowest = std::min(found.lowest, value);
    found.highest = std::max(found.highest, value);
    found.sum += value;
  }
  return found;
}

float decodeBFloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

Statistics gather(const runtime::TensorView& tensor) {
  // clang-format off
  switch (tensor.dtype) {
    case DType::kBool:
    case DType::kUInt8: return gather<uint8_t>(tensor);
    case DType::kUInt16: return gather<uint16_t>(tensor);
    case DType::kUInt32: return gather<uint32_t>(tensor);
    case DType::kUInt64: return gather<uint64_t>(tensor);
    case DType::kInt8: return gather<int8_t>(tensor);
    case DType::kInt16: return gather<int16_t>(tensor);
    case DType::kInt32: return gather<int32_t>(tensor);
    case DType::kInt64: return gather<int64_t>(tensor);
    case DType::kFloat16: return gather<_Float16>(tensor);
    case DType::kBFloat16: return gather<uint16_t>(tensor, decodeBFloat16);
    case DType::kFloat32:
    case DType::kComplex64: return gather<float>(tensor);
    case DType::kFloat64:
    case DType::kComplex128: return gather<double>(tensor);
  }
  // clang-format on
}

}  // namespace

std::string summarize(const runtime::TensorView& tensor) {
  Statistics found = gather(tensor);
  std::string line;
  llvm::raw_string_ostream out(line);
  out << runtime::nameOf(tensor.dtype) << runtime::formatShape(tensor.shape);
  if (found.numbers > 0) {
    out << llvm::format(", min %g, max %g, mean %g", found.lowest, found.highest,
                        found.sum / found.numbers);
  }
  if (found.nans > 0) out << ", " << found.nans << " NaN";
  return line;
}

}  // namespace ingot::tools
