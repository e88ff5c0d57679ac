/*!
 * \file memory.cc
 * \brief Decodes each element type.
 */
#include "compiler/reference/memory.h"

namespace ingot::reference {
namespace {

Element decodeFloat16(uint16_t bits) {
  int exponent = (bits >> 10) & 0x1f;
  int fraction = bits & 0x3ff;
  double size = fraction * 0x1p-24;
  if (exponent == 0x1f) {
    size = fraction ? std::numeric_limits<double>::quiet_NaN() : kUnknown;
  } else if (exponent > 0) {
    size = static_cast<double>(int64_t{fraction + 0x400} << exponent) * 0x1p-25;
  }
  return realElement(std::copysign(size, static_cast<int16_t>(bits)));
}

Element decodeBFloat16(uint16_t bits) {
  return realElement(std::bit_cast<float>(uint32_t{bits} << 16));
}

}  // namespace

void Memory::load(std::span<const int64_t> offsets, Element* results) const {
  int64_t stride = isComplex(dtype) ? 2 : 1;
  auto read = [&, part = part]<typename Stored>(Stored, auto decode) {
    const auto* source = static_cast<const Stored*>(data);
    for (int64_t offset : offsets) *results++ = decode(source[offset * stride + part]);
  };
  auto integer = [](auto x) { return integerElement(static_cast<int64_t>(x)); };
  auto real = [](double x) { return realElement(x); };
  switch (dtype) {
    case DType::kInt8:
      return read(int8_t{}, integer);
    case DType::kInt16:
      return read(int16_t{}, integer);
    case DType::kInt32:
      return read(int32_t{}, integer);
    case DType::kInt64:
    case DType::kUInt64:
      return read(int64_t{}, integer);
    case DType::kBool:
    case DType::kUInt8:
      return read(uint8_t{}, integer);
    case DType::kUInt16:
      return read(uint16_t{}, integer);
    case DType::kUInt32:
      return read(uint32_t{}, integer);
    case DType::kFloat16:
      return read(uint16_t{}, [](uint16_t bits) { return decodeFloat16(bits); });
    case DType::kBFloat16:
      return read(uint16_t{}, [](uint16_t bits) { return decodeBFloat16(bits); });
    case DType::kFloat32:
    case DType::kComplex64:
      return read(float{}, real);
    case DType::kFloat64:
    case DType::kComplex128:
      return read(double{}, real);
  }
}

}  // namespace ingot::reference
