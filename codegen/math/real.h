/*!
 * \file real.h
 * \brief Value wrappers whose operators emit IR, so that a math function reads like its formula.
 */
#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>

#include "llvm/ADT/ArrayRef.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Value.h"

namespace ingot::codegen::math {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// A list of constants for each precision.
struct Table {
  std::initializer_list<double> f32;
  std::initializer_list<double> f64;
};

/// A scalar or vector, and the builder that emits operations on it.
class Lanes {
 public:
  Lanes(mlir::ImplicitLocOpBuilder& builder, mlir::Value value)
      : builder_(&builder), value_(value) {}

  mlir::ImplicitLocOpBuilder& builder() const { return *builder_; }
  mlir::Value value() const { return value_; }
  /// The type with as many lanes of `element`.
  mlir::Type typeWith(mlir::Type element) const;

 private:
  mlir::ImplicitLocOpBuilder* builder_;
  mlir::Value value_;
};

/// The result of a comparison.
class Mask : public Lanes {
 public:
  using Lanes::Lanes;

  /// A scalar i1: whether any lane is set.
  mlir::Value any() const;
};

class Real;

/// The bit pattern of a Real. Arithmetic wraps around.
class Bits : public Lanes {
 public:
  using Lanes::Lanes;

  Bits constant(int64_t value) const;
  Real asReal() const;
  /// The signed value, which must fit in 32 bits, as a float.
  Real toReal() const;
  Mask isNegative() const;
};

/// f32 or f64 lanes.
class Real : public Lanes {
 public:
  using Lanes::Lanes;

  bool isF32() const;
  template <typename T>
  T pick(T f32, T f64) const {
    return isF32() ? f32 : f64;
  }
  llvm::ArrayRef<double> pick(const Table& table) const { return pick(table.f32, table.f64); }

  int width() const { return pick(32, 64); }
  int fractionBits() const { return pick(23, 52); }
  int exponentBias() const { return pick(127, 1023); }
  int64_t fractionMask() const { return (int64_t{1} << fractionBits()) - 1; }
  double smallestNormal() const { return pick(0x1p-126, 0x1p-1022); }
  /// The gap between 1 and the next float.
  double epsilon() const { return pick(0x1p-23, 0x1p-52); }

  /// `value`, rounded to this type, in every lane.
  Real constant(double value) const;
  Bits bits() const;
  /// The bit pattern of `value` in this type.
  int64_t bitsOf(double value) const;
  /// Extends or rounds to another float type.
  Real convertTo(mlir::Type element) const;
};

/// A Real, or a number that takes the type of the Real beside it.
class Operand {
 public:
  Operand(Real real) : value_(real.value()) {}  // NOLINT(google-explicit-constructor)
  Operand(double number) : number_(number) {}   // NOLINT(google-explicit-constructor)

  mlir::Value like(Real other) const { return value_ ? value_ : other.constant(number_).value(); }

 private:
  mlir::Value value_;
  double number_ = 0;
};

Mask operator&(Mask a, Mask b);
Mask operator|(Mask a, Mask b);

Bits operator+(Bits a, int64_t b);
Bits operator-(Bits a, Bits b);
Bits operator&(Bits a, int64_t b);
Bits operator|(Bits a, int64_t b);
Bits operator^(Bits a, Bits b);
Bits operator<<(Bits a, int count);
/// Shifts copies of the sign bit in.
Bits operator>>(Bits a, int count);
Bits select(Mask mask, Bits ifSet, Bits ifClear);

Real operator-(Real a);
Real operator+(Real a, Operand b);
Real operator-(Real a, Operand b);
Real operator*(Real a, Operand b);
Real operator/(Real a, Operand b);
inline Real operator+(double a, Real b) { return b + a; }
inline Real operator-(double a, Real b) { return b.constant(a) - b; }
inline Real operator*(double a, Real b) { return b * a; }
inline Real operator/(double a, Real b) { return b.constant(a) / b; }

// As in C, only != holds for NaN.
Mask operator<(Real a, Operand b);
Mask operator>(Real a, Operand b);
Mask operator>=(Real a, Operand b);
Mask operator==(Real a, Operand b);
Mask operator!=(Real a, Operand b);

Real select(Mask mask, Real ifSet, Operand ifClear);
Real select(Mask mask, double ifSet, Real ifClear);

/// a * b + c with one rounding.
Real fma(Real a, Operand b, Operand c);
Real abs(Real x);
Real sqrt(Real x);
Real floor(Real x);
Real roundEven(Real x);
Real copySign(Real magnitude, Real sign);

// These keep a NaN in x, and are one instruction per bound on x86.
Real atLeast(Real x, Operand low);
Real atMost(Real x, Operand high);
inline Real clamp(Real x, double low, double high) { return atMost(atLeast(x, low), high); }

/// Horner's rule, with the lowest power first.
Real polynomial(Real x, llvm::ArrayRef<double> coefficients);
inline Real polynomial(Real x, const Table& table) { return polynomial(x, x.pick(table)); }

}  // namespace ingot::codegen::math
