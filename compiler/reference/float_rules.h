/*!
 * \file float_rules.h
 * \brief Float arithmetic on elements with error bounds.
 */
#pragma once

#include "compiler/reference/element.h"

namespace ingot::reference {

/*! \brief Whether every correct implementation has the sign, and the zeroness, of the value. */
inline bool hasSureSign(Element x) {
  return std::abs(x.real) > x.error || (x.isExact() && !std::signbit(x.error));
}

inline bool isExactZero(Element x) { return x.real == 0 && x.isExact(); }
inline bool isFinite(Element x) { return std::abs(x.real) + x.error < kUnknown; }
inline bool isWhole(double x) { return std::abs(x) + 0x1p52 - 0x1p52 == std::abs(x); }

/*! \brief An exact value. If it is zero, its sign counts only when `sureSign`. */
inline Element exactElement(double value, bool sureSign) {
  return realElement(value, value == 0 && !sureSign ? kEitherZero : 0.0);
}

/*! \brief How far apart two floats are. Two NaNs are the same; one is infinitely far. */
inline double distance(double a, double b) {
  double gap = std::abs(a - b);
  if (!std::isnan(gap)) return gap;
  return std::isnan(a) == std::isnan(b) ? 0 : kUnknown;
}

/*! \brief What one op may add to the error of its result. */
class Rounding {
 public:
  /*!
   * \param ulps The op's error in the working type. A 16-bit result may be rounded after that.
   * \param ownUlps The interpreter's error, in float64.
   */
  Rounding(DType type, double ulps, double ownUlps = 1) : format_(floatFormat(type)) {
    FloatFormat working = floatFormat(workingType(type));
    relative_ = ulps * working.epsilon + ownUlps * 0x1p-52;
    absolute_ = std::ceil(ulps + (format_.isDouble() ? ownUlps : 0)) * working.smallest();
    if (format_.isHalf()) {
      relative_ += format_.epsilon / 2;
      absolute_ += format_.smallest() / 2;
    }
  }

  const FloatFormat& format() const { return format_; }

  /*! \brief Adds the rounding. A result that may or may not overflow is unknown. */
  Element operator()(double value, double error) const {
    double size = std::abs(value);
    error += (size + error) * relative_ + absolute_;
    return realElement(value, size + error <= format_.largest ? error : kUnknown);
  }

 private:
  FloatFormat format_;
  double relative_;
  double absolute_;
};

/*! \brief The ops that IEEE 754 defines, for one float type. */
class FloatRules {
 public:
  explicit FloatRules(DType type) : nearest_(type, 0.5), quotient_(type, 1.5) {}

  static Element negate(Element a) { return realElement(-a.real, a.error); }
  static Element magnitude(Element a) { return realElement(std::abs(a.real), std::abs(a.error)); }

  Element add(Element a, Element b) const {
    double value = a.real + b.real;
    double error = a.error + b.error;
    if (!isFinite(a) || !isFinite(b)) return realElement(value, error < kUnknown ? 0 : kUnknown);
    if (error == 0 && isRepresentable(value)) {
      return exactElement(value, hasSureSign(a) && hasSureSign(b));
    }
    return nearest_(value, error);
  }

  Element subtract(Element a, Element b) const { return add(a, negate(b)); }

  /*! \brief The result covers the unrounded product too, which a later `fma` may use. */
  Element multiply(Element a, Element b) const {
    double value = a.real * b.real;
    if (!isFinite(a) || !isFinite(b) || isExactZero(a) || isExactZero(b)) {
      return special(value, a, b);
    }
    if (a.isExact() && b.isExact() && isExactProduct(a.real, b.real, value)) {
      return realElement(value);
    }
    return nearest_(value, a.error * (std::abs(b.real) + b.error) + b.error * std::abs(a.real));
  }

  Element fusedMultiplyAdd(Element a, Element b, Element c) const {
    if (!isFinite(a) || !isFinite(b) || isExactZero(a) || isExactZero(b)) {
      return add(multiply(a, b), c);
    }
    double value = std::fma(a.real, b.real, c.real);
    if (!isFinite(c)) return realElement(value, c.error);
    double error = a.error * (std::abs(b.real) + b.error) + b.error * std::abs(a.real) + c.error;
    if (error == 0 && value != 0 && isRepresentable(value)) return realElement(value);
    return nearest_(value, error);
  }

  /*! \brief The result covers a product with the rounded reciprocal too. */
  Element divide(Element a, Element b) const {
    double value = a.real / b.real;
    if (!hasSureSign(b)) return realElement(value, kUnknown);
    if (!isFinite(a) || !isFinite(b) || isExactZero(a) || b.real == 0) return special(value, a, b);
    return quotient_(value, (a.error + std::abs(value) * b.error) / (std::abs(b.real) - b.error));
  }

  Element remainder(Element a, Element b) const {
    double value = std::fmod(a.real, b.real);
    if (a.isExact() && b.isExact()) return exactElement(value, hasSureSign(a));
    if (!isFinite(a) || !isFinite(b) || !hasSureSign(b)) return realElement(value, kUnknown);
    double moved = a.error + std::abs(a.real / b.real) * b.error;
    double size = std::abs(value);
    bool mayWrap = size <= moved || size + moved >= std::abs(b.real) - b.error;
    return nearest_(value, mayWrap ? size + std::abs(b.real) + b.error : moved);
  }

  static Element maximum(Element a, Element b) {
    if (a.isUnknown() || b.isUnknown()) return realElement(std::max(a.real, b.real), kUnknown);
    if (std::isnan(a.real) || std::isnan(b.real)) return realElement(a.real + b.real);
    if (a.real < b.real) std::swap(a, b);
    double reach = b.error - distance(a.real, b.real);
    double error = std::max(a.error, reach);
    if (error > 0) return realElement(a.real, error);
    bool sameZero = hasSureSign(b) && std::signbit(a.real) == std::signbit(b.real);
    return exactElement(a.real, hasSureSign(a) && (reach < 0 || sameZero));
  }

  static Element minimum(Element a, Element b) { return negate(maximum(negate(a), negate(b))); }

  /*! \brief An element that covers both `chosen` and `other`. */
  static Element cover(Element chosen, Element other) {
    double error = std::max(chosen.error, distance(chosen.real, other.real) + other.error);
    if (error == 0) return exactElement(chosen.real, /*sureSign=*/false);
    Element both = realElement(chosen.real, error * (1 + 0x1p-50));  // The distance is rounded.
    return isFinite(both) ? both : realElement(chosen.real, kUnknown);
  }

  /*! \brief Whether a comparison of the two may go either way. */
  static bool areClose(Element a, Element b) {
    double margin = a.error + b.error;
    return margin == kUnknown || (margin > 0 && distance(a.real, b.real) <= margin);
  }

 private:
  /*! \brief A product or quotient that is zero, infinite or NaN because an operand is. */
  static Element special(double value, Element a, Element b) {
    if (a.isUnknown() || b.isUnknown()) return realElement(value, kUnknown);
    bool sure = hasSureSign(a) && hasSureSign(b);
    if (value == 0) return exactElement(value, sure);
    bool settled = std::isnan(a.real) || std::isnan(b.real) || (a.isExact() && b.isExact());
    return realElement(value, sure || settled ? 0 : kUnknown);
  }

  bool isRepresentable(double value) const {
    return std::isfinite(value) && nearest_.format().round(value) == value;
  }

  bool isExactProduct(double a, double b, double product) const {
    if (!isRepresentable(product)) return false;
    constexpr double kResidueUnderflows = 0x1p-960;
    return !nearest_.format().isDouble() ||
           (std::abs(product) > kResidueUnderflows && std::fma(a, b, -product) == 0);
  }

  Rounding nearest_;
  Rounding quotient_;
};

}  // namespace ingot::reference
