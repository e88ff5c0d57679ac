/*!
 * \file casts.cc
 * \brief Converts each value and both ends of its interval, so that rounding can remove doubt.
 */
#include "compiler/reference/casts.h"

#include "compiler/reference/float_rules.h"
#include "compiler/reference/integer_rules.h"

namespace ingot::reference {
namespace {

Element floatToFloat(const FloatFormat& to, Element x) {
  double value = to.round(x.real);
  if (x.isExact() || x.isUnknown()) return realElement(value, x.error);
  double error = std::max(distance(to.round(x.real - x.error), value),
                          distance(to.round(x.real + x.error), value));
  return error > 0 ? realElement(value, error) : exactElement(value, hasSureSign(x));
}

int64_t saturate(const IntegerFormat& to, double x) {
  if (std::isnan(x)) return 0;
  if (x <= to.toDouble(to.lowest())) return to.lowest();
  if (x >= to.toDouble(to.highest())) return to.highest();
  return to.isSigned ? static_cast<int64_t>(x) : static_cast<int64_t>(static_cast<uint64_t>(x));
}

Element floatToInteger(const IntegerRules& rules, Element x) {
  const IntegerFormat& to = rules.format();
  int64_t value = saturate(to, x.real);
  if (x.isExact() || x.isUnknown()) return rules.make(value, x.error);
  return rules.make(value, std::max(to.distance(saturate(to, x.real - x.error), value),
                                    to.distance(saturate(to, x.real + x.error), value)));
}

/*! \brief Rounds once: bits that float64 has no room for are folded into one that it keeps. */
double roundInteger(const IntegerFormat& from, const FloatFormat& to, int64_t x) {
  double nearest = from.toDouble(x);
  if (to.isDouble() || std::abs(nearest) < 0x1p53) return to.round(nearest);
  constexpr uint64_t kLostBits = 0xfff;
  uint64_t size = nearest < 0 ? -static_cast<uint64_t>(x) : x;
  if (size & kLostBits) size = (size & ~kLostBits) | (kLostBits + 1);
  return to.round(std::copysign(static_cast<double>(size), nearest));
}

Element integerToFloat(const IntegerFormat& from, const FloatFormat& to, Element x) {
  double value = roundInteger(from, to, x.integer);
  if (x.isExact() || x.isUnknown()) return realElement(value, x.error);
  if (from.isBool()) return realElement(value, 1);
  auto doubt = static_cast<int64_t>(x.error);
  auto moved = [&](uint64_t step) {
    return distance(roundInteger(from, to, from.wrap(x.integer + step)), value);
  };
  return realElement(value, std::max(moved(doubt), moved(-doubt)));
}

}  // namespace

void applyCast(DType from, DType to, const Element* operands, std::span<Element> results) {
  auto convert = [&](auto rule) {
    std::transform(operands, operands + results.size(), results.begin(), rule);
  };
  if (isFloat(to)) {
    FloatFormat format = floatFormat(to);
    if (isFloat(from)) return convert([=](Element x) { return floatToFloat(format, x); });
    IntegerFormat source = integerFormat(from);
    return convert([=](Element x) { return integerToFloat(source, format, x); });
  }
  if (to == DType::kBool) {
    if (isFloat(from)) {
      return convert([](Element x) {
        return integerElement(x.real != 0, FloatRules::areClose(x, realElement(0)));
      });
    }
    return convert([rules = IntegerRules(from)](Element x) {
      return integerElement(x.integer != 0, rules.areClose(x, integerElement(0)));
    });
  }
  IntegerRules rules(to);
  if (isFloat(from)) return convert([=](Element x) { return floatToInteger(rules, x); });
  convert([=](Element x) { return rules.make(x.integer, x.error); });
}

}  // namespace ingot::reference
