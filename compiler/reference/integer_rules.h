/*!
 * \file integer_rules.h
 * \brief Wrapping integer arithmetic on elements, which are exact unless a float put them in doubt.
 */
#pragma once

#include "compiler/reference/element.h"

namespace ingot::reference {

/*! \brief The ops on one integer type, or on bools. */
class IntegerRules {
 public:
  explicit IntegerRules(DType type) : format_(integerFormat(type)) {}

  const IntegerFormat& format() const { return format_; }

  /*! \brief Wraps a result. A doubt that reaches round the end of the type leaves it unknown. */
  Element make(uint64_t bits, double error) const {
    int64_t value = format_.wrap(bits);
    if (error == 0) return integerElement(value);
    if (format_.isBool()) return integerElement(value, 1);
    bool inside = error < 0x1p52 && error <= format_.distance(value, format_.lowest()) &&
                  error <= format_.distance(value, format_.highest());
    return integerElement(value, inside ? error : kUnknown);
  }

  Element negate(Element a) const { return make(-bitsOf(a), a.error); }
  Element magnitude(Element a) const { return format_.less(a.integer, 0) ? negate(a) : a; }
  Element add(Element a, Element b) const { return make(bitsOf(a) + bitsOf(b), a.error + b.error); }
  Element subtract(Element a, Element b) const {
    return make(bitsOf(a) - bitsOf(b), a.error + b.error);
  }

  Element multiply(Element a, Element b) const {
    uint64_t bits = bitsOf(a) * bitsOf(b);
    if (a.isExact() && b.isExact()) return make(bits, 0);
    return make(bits, a.error * (sizeOf(b) + b.error) + b.error * sizeOf(a));
  }

  Element divide(Element a, Element b) const {
    double error = a.isExact() && b.isExact() ? 0 : kUnknown;
    if (b.integer == 0) return make(0, error);
    if (!format_.isSigned) return make(bitsOf(a) / bitsOf(b), error);
    return make(b.integer == -1 ? -bitsOf(a) : a.integer / b.integer, error);
  }

  Element remainder(Element a, Element b) const {
    Element quotient = divide(a, b);
    return make(b.integer == 0 ? 0 : bitsOf(a) - bitsOf(quotient) * bitsOf(b), quotient.error);
  }

  Element maximum(Element a, Element b) const {
    return format_.less(a.integer, b.integer) ? winner(b, a, 1) : winner(a, b, 1);
  }
  Element minimum(Element a, Element b) const {
    return format_.less(b.integer, a.integer) ? winner(b, a, 0) : winner(a, b, 0);
  }

  /*! \brief An element that covers both `chosen` and `other`. */
  Element cover(Element chosen, Element other) const {
    double gap = format_.distance(chosen.integer, other.integer);
    return make(bitsOf(chosen), std::max(chosen.error, gap + other.error));
  }

  /*! \brief Whether a comparison of the two may go either way. */
  bool areClose(Element a, Element b) const {
    double margin = a.error + b.error;
    return margin > 0 && format_.distance(a.integer, b.integer) <= margin;
  }

 private:
  static uint64_t bitsOf(Element a) { return a.integer; }
  double sizeOf(Element a) const { return format_.distance(a.integer, 0); }

  /*! \param decisive The bool that settles the result whatever the other operand is. */
  Element winner(Element won, Element lost, int64_t decisive) const {
    if (won.isExact() && lost.isExact()) return won;
    if (format_.isBool()) {
      auto settles = [&](Element x) { return x.isExact() && x.integer == decisive; };
      return integerElement(won.integer, settles(won) || settles(lost) ? 0 : 1);
    }
    double gap = format_.distance(won.integer, lost.integer);
    return make(bitsOf(won), std::max(won.error, lost.error - gap));
  }

  IntegerFormat format_;
};

}  // namespace ingot::reference
