/*!
 * \file elementwise.cc
 * \brief Picks the rule of an elementwise op, and loops over it.
 */
#include "compiler/reference/elementwise.h"

#include <bit>
#include <functional>

#include "compiler/reference/casts.h"
#include "compiler/reference/float_rules.h"
#include "compiler/reference/functions.h"
#include "compiler/reference/integer_rules.h"

namespace ingot::reference {
namespace {

using gk::ScalarOp;
using Operands = std::array<const Element*, 3>;

template <typename Order>
bool holds(const FloatRules&, Order order, Element a, Element b) {
  return order(a.real, b.real);
}

template <typename Order>
bool holds(const IntegerRules& rules, Order order, Element a, Element b) {
  return rules.format().isSigned
             ? order(a.integer, b.integer)
             : order(static_cast<uint64_t>(a.integer), static_cast<uint64_t>(b.integer));
}

Element threefry(Element counter, Element key) {
  static constexpr int kRotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
  auto wordsOf = [](Element pair) { return std::bit_cast<std::array<uint32_t, 2>>(pair.integer); };
  auto [x, y] = wordsOf(counter);
  auto [k0, k1] = wordsOf(key);
  std::array<uint32_t, 3> keys = {k0, k1, k0 ^ k1 ^ 0x1BD11BDA};
  for (uint32_t group = 0;; ++group) {
    x += keys[group % 3];
    y += keys[(group + 1) % 3] + group;
    if (group == 5) break;
    for (int bits : kRotations[group % 2]) {
      x += y;
      y = std::rotl(y, bits) ^ x;
    }
  }
  return integerElement(std::bit_cast<int64_t>(std::array{x, y}),
                        counter.isExact() && key.isExact() ? 0 : kUnknown);
}

template <typename Rules>
void applyRules(const Elementwise& op, const Operands& operands, std::span<Element> results) {
  const Rules rules(op.from);
  const auto [a, b, c] = operands;
  auto each = [results](auto rule) {
    for (size_t i = 0; i < results.size(); ++i) results[i] = rule(i);
  };
  auto compare = [&](auto order) {
    each([&](size_t i) {
      bool doubt = op.reflexive ? a[i].isUnknown() : rules.areClose(a[i], b[i]);
      return integerElement(holds(rules, order, a[i], b[i]), doubt);
    });
  };
  switch (op.kind) {
    case ScalarOp::Add:
      return each([&](size_t i) { return rules.add(a[i], b[i]); });
    case ScalarOp::Sub:
      return each([&](size_t i) { return rules.subtract(a[i], b[i]); });
    case ScalarOp::Mul:
      return each([&](size_t i) { return rules.multiply(a[i], b[i]); });
    case ScalarOp::Div:
      return each([&](size_t i) { return rules.divide(a[i], b[i]); });
    case ScalarOp::Rem:
      return each([&](size_t i) { return rules.remainder(a[i], b[i]); });
    case ScalarOp::Max:
    case ScalarOp::Or:
      return each([&](size_t i) { return rules.maximum(a[i], b[i]); });
    case ScalarOp::Min:
    case ScalarOp::And:
      return each([&](size_t i) { return rules.minimum(a[i], b[i]); });
    case ScalarOp::Neg:
      return each([&](size_t i) { return rules.negate(a[i]); });
    case ScalarOp::Abs:
      return each([&](size_t i) { return rules.magnitude(a[i]); });
    case ScalarOp::Not:
      return each([&](size_t i) { return integerElement(a[i].integer ^ 1, a[i].error); });
    case ScalarOp::Eq:
      return compare(std::equal_to());
    case ScalarOp::Ne:
      return compare(std::not_equal_to());
    case ScalarOp::Lt:
      return compare(std::less());
    case ScalarOp::Le:
      return compare(std::less_equal());
    case ScalarOp::Select:
      return each([&](size_t i) {
        Element chosen = (a[i].integer ? b : c)[i];
        return a[i].isExact() ? chosen : rules.cover(chosen, (a[i].integer ? c : b)[i]);
      });
    case ScalarOp::Fma:
      return each([&, floats = FloatRules(op.from)](size_t i) {
        return floats.fusedMultiplyAdd(a[i], b[i], c[i]);
      });
    case ScalarOp::Bitand:
      return each([&](size_t i) {
        return integerElement(a[i].integer & b[i].integer,
                              a[i].isExact() && b[i].isExact() ? 0 : kUnknown);
      });
    case ScalarOp::Threefry:
      return each([&](size_t i) { return threefry(a[i], b[i]); });
    case ScalarOp::Cast:
      return applyCast(op.from, op.to, a, results);
    default:
      return applyFunction(op.kind, op.from, a, b, results);
  }
}

}  // namespace

void Elementwise::apply(const Operands& operands, std::span<Element> results) const {
  if (isFloat(from)) return applyRules<FloatRules>(*this, operands, results);
  applyRules<IntegerRules>(*this, operands, results);
}

}  // namespace ingot::reference
