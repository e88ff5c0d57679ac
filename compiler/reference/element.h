/*!
 * \file element.h
 * \brief What the interpreter knows of one element, and the limits of each element type.
 */
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "runtime/dtype.h"

namespace ingot::reference {

using runtime::DType;

/*! \brief The error of an element that may be anything, NaN included. */
inline constexpr double kUnknown = std::numeric_limits<double>::infinity();
/*! \brief The error of a float that is exactly zero, but of either sign. */
inline constexpr double kEitherZero = -0.0;

/*!
 * \brief A value, and how far from it the result of a correct implementation may be.
 *
 * NaN and infinities are exact or unknown. A bool in doubt has the error 1.
 */
struct Element {
  union {
    double real;
    int64_t integer;  //!< Sign-extended if its type is signed.
  };
  double error;

  bool isExact() const { return error == 0; }
  bool isUnknown() const { return error == kUnknown; }
};

inline Element realElement(double value, double error = 0) { return {{.real = value}, error}; }
inline Element integerElement(int64_t value, double error = 0) {
  return {{.integer = value}, error};
}

constexpr bool isFloat(DType type) { return type >= DType::kFloat16 && type <= DType::kFloat64; }
constexpr bool isComplex(DType type) { return type >= DType::kComplex64; }
/*! \brief The type of a complex element's parts; any other type itself. */
constexpr DType partOf(DType type) {
  if (!isComplex(type)) return type;
  return type == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
}

/*! \brief A binary floating-point format. */
struct FloatFormat {
  double epsilon;  //!< The gap between 1 and the next number.
  double smallestNormal;
  double largest;

  bool isDouble() const { return epsilon == 0x1p-52; }
  bool isHalf() const { return epsilon > 0x1p-23; }
  double smallest() const { return isDouble() ? 0x1p-1074 : smallestNormal * epsilon; }

  /*! \brief The nearest number of the format, ties to even. */
  double round(double x) const {
    if (isDouble()) return x;
    constexpr uint64_t kExponentBits = uint64_t{0x7ff} << 52;
    double binade = std::bit_cast<double>(std::bit_cast<uint64_t>(x) & kExponentBits);
    // Next to this, float64 keeps only the bits that the format has.
    double shift = std::clamp(binade, smallestNormal, 0x1p128) * (epsilon * 0x1p52);
    double rounded = (std::abs(x) + shift) - shift;
    return std::copysign(rounded > largest ? kUnknown : rounded, x);
  }
};

constexpr FloatFormat floatFormat(DType type) {
  switch (type) {
    case DType::kFloat16:
      return {0x1p-10, 0x1p-14, 65504};
    case DType::kBFloat16:
      return {0x1p-7, 0x1p-126, 0x1.fep127};
    case DType::kFloat32:
      return {0x1p-23, 0x1p-126, std::numeric_limits<float>::max()};
    default:
      return {0x1p-52, 0x1p-1022, std::numeric_limits<double>::max()};
  }
}

/*! \brief The type in which arithmetic on a float type may be done. */
constexpr DType workingType(DType type) { return type == DType::kFloat64 ? type : DType::kFloat32; }

/*! \brief An integer type; bool is the unsigned one of one bit. */
struct IntegerFormat {
  int bits;
  bool isSigned;

  bool isBool() const { return bits == 1; }
  int64_t lowest() const { return isSigned ? wrap(uint64_t{1} << (bits - 1)) : 0; }
  int64_t highest() const { return wrap(static_cast<uint64_t>(lowest()) - 1); }

  /*! \brief The value that has the same low bits. */
  int64_t wrap(uint64_t x) const {
    int spare = 64 - bits;
    return isSigned ? static_cast<int64_t>(x << spare) >> spare
                    : static_cast<int64_t>(x << spare >> spare);
  }
  bool less(int64_t a, int64_t b) const {
    return isSigned ? a < b : static_cast<uint64_t>(a) < static_cast<uint64_t>(b);
  }
  double toDouble(int64_t x) const {
    return isSigned ? static_cast<double>(x) : static_cast<double>(static_cast<uint64_t>(x));
  }
  double distance(int64_t a, int64_t b) const {
    uint64_t gap = static_cast<uint64_t>(a) - static_cast<uint64_t>(b);
    return static_cast<double>(less(a, b) ? -gap : gap);
  }
};

constexpr IntegerFormat integerFormat(DType type) {
  if (type == DType::kBool) return {1, false};
  return {static_cast<int>(8 * runtime::bytesOf(type)), type <= DType::kInt64};
}

}  // namespace ingot::reference
