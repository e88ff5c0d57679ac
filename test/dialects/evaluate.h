/*!
 * \file evaluate.h
 * \brief The value of an expression by plain arithmetic, with no help from the simplifier.
 */
#pragma once

#include <algorithm>
#include <map>
#include <ostream>

#include "dialects/expr.h"

namespace ingot::gk {

inline std::ostream& operator<<(std::ostream& out, const Expr& expr) { return out << expr.str(); }

}  // namespace ingot::gk

namespace ingot::test {

/*! \brief A value for each named size, and for each index by its id. */
struct Point {
  std::map<std::string, int64_t> sizes;
  std::vector<int64_t> indices;
};

inline int64_t floorRemainder(int64_t a, int64_t b) { return (a % b + b) % b; }
inline int64_t floorQuotient(int64_t a, int64_t b) { return (a - floorRemainder(a, b)) / b; }

inline int64_t evaluate(const gk::Expr& expr, const Point& point);

inline int64_t evaluate(const gk::AtomData& atom, const Point& point) {
  using Kind = gk::AtomData::Kind;
  int64_t a = evaluate(atom.lhs, point);
  int64_t b = evaluate(atom.rhs, point);
  switch (atom.kind) {
    case Kind::kSymbol:
      return point.sizes.at(atom.name);
    case Kind::kIndex:
      return point.indices.at(atom.id);
    case Kind::kFloorDiv:
      return floorQuotient(a, b);
    case Kind::kMod:
      return floorRemainder(a, b);
    case Kind::kMin:
      return std::min(a, b);
    case Kind::kMax:
      return std::max(a, b);
    case Kind::kBroadcast:
      return a == 1 ? b : a;
    default:
      return std::clamp<int64_t>(a, 0, b - 1);
  }
}

inline int64_t evaluate(const gk::Expr& expr, const Point& point) {
  int64_t sum = expr.constantPart();
  for (const gk::Term& term : expr.terms()) {
    int64_t value = term.coefficient;
    for (const gk::Atom& atom : term.factors) value *= evaluate(*atom, point);
    sum += value;
  }
  return sum;
}

}  // namespace ingot::test
