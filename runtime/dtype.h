/*!
 * \file dtype.h
 * \brief The element types of tensors.
 */
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ingot::runtime {

/*! \brief An element type. The numbers are part of the `.ingot` format. */
enum class DType : uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
};

struct DTypeInfo {
  std::string_view name;
  int64_t bytes;
};

inline constexpr std::array<DTypeInfo, 15> kDTypes = {{
    {"bool", 1},
    {"int8", 1},
    {"int16", 2},
    {"int32", 4},
    {"int64", 8},
    {"uint8", 1},
    {"uint16", 2},
    {"uint32", 4},
    {"uint64", 8},
    {"float16", 2},
    {"bfloat16", 2},
    {"float32", 4},
    {"float64", 8},
    {"complex64", 8},
    {"complex128", 16},
}};

constexpr std::string_view nameOf(DType type) { return kDTypes[static_cast<size_t>(type)].name; }
constexpr int64_t bytesOf(DType type) { return kDTypes[static_cast<size_t>(type)].bytes; }

constexpr std::optional<DType> findDType(std::string_view name) {
  for (size_t i = 0; i < kDTypes.size(); ++i) {
    if (kDTypes[i].name == name) return static_cast<DType>(i);
  }
  return std::nullopt;
}

}  // namespace ingot::runtime
