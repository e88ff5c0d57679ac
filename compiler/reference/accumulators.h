/*!
 * \file accumulators.h
 * \brief Combines elements, with a bound that holds for the orders compiled code may choose.
 *
 * A combiner has a `State`, and `start`, `add`, `merge` and `finish` to work on it.
 */
#pragma once

#include "compiler/reference/float_rules.h"
#include "compiler/reference/integer_rules.h"
#include "dialects/gk.h"

namespace ingot::reference {

/*!
 * Note [The error of a sum]
 * In any order, n terms err by at most (n - 1) u M, where u is the unit roundoff and M the sum of
 * their magnitudes. That hides real faults in long sums, so it is capped at 64 u M for noise, plus
 * the drift of a running total. A serial sum drifts by at most u times the sum of its partial sums.
 * A blocked one is allowed the drift of 2048 equal terms. Small whole numbers sum exactly.
 */
class FloatSum {
 public:
  struct State {
    double total = 0;
    double lost = 0;  //!< What rounding took from `total`.
    double magnitude = 0;
    double partials = 0;  //!< The sum of the magnitudes of the partial sums.
    double error = 0;
    double special = 0;  //!< The sum of the terms that are not finite.
    int64_t terms = 0;
    bool whole = true;
  };

  /*! \param serial Whether compiled code may keep one running total. */
  FloatSum(DType type, bool serial)
      : working_(floatFormat(workingType(type))), rounding_(type, 0), serial_(serial) {}

  static State start() { return {}; }

  static void add(State& sum, Element x) {
    ++sum.terms;
    sum.error += x.error;
    if (!std::isfinite(x.real)) {
      sum.special += x.real;
      return;
    }
    addToTotal(sum, x.real);
    sum.magnitude += std::abs(x.real);
    sum.partials += std::abs(sum.total);
    sum.whole &= isWhole(x.real);
  }

  static void merge(State& sum, const State& other) {
    addToTotal(sum, other.total);
    sum.lost += other.lost;
    sum.magnitude += other.magnitude;
    sum.error += other.error;
    sum.special += other.special;
    sum.terms += other.terms;
    sum.whole &= other.whole;
  }

  Element finish(const State& sum) const {
    double value = sum.total + sum.lost;
    double magnitude = sum.magnitude + sum.error;
    if (!(magnitude < working_.largest / 2)) return realElement(value, kUnknown);
    if (sum.special != 0) return realElement(sum.special);
    if (sum.whole && sum.error == 0 && magnitude * working_.epsilon <= 1) {
      bool fits = rounding_.format().round(value) == value;
      return fits ? exactElement(value, /*sureSign=*/false) : rounding_(value, 0);
    }
    auto steps = static_cast<double>(sum.terms - 1);
    double drift = serial_ ? sum.partials : std::min(steps / 2, kMaxDrift) * std::abs(value);
    double unit = working_.epsilon / 2;
    double own = std::min(unit * steps * magnitude, unit * kNoise * magnitude + unit * drift);
    return rounding_(value, sum.error + own);
  }

 private:
  static constexpr double kNoise = 64;
  static constexpr double kMaxDrift = 1024;

  /*! \brief Knuth's two-sum. */
  static void addToTotal(State& sum, double x) {
    double total = sum.total + x;
    double taken = total - sum.total;
    sum.lost += (sum.total - (total - taken)) + (x - taken);
    sum.total = total;
  }

  FloatFormat working_;
  Rounding rounding_;
  bool serial_;
};

/*! \brief A product, in which any partial product may overflow or underflow. */
class FloatProduct {
 public:
  struct State {
    Element product = realElement(1);
    double largest = 1;   //!< No product of finite factors exceeds this.
    double smallest = 1;  //!< No product of non-zero factors is below this.
    int64_t factors = 0;
  };

  explicit FloatProduct(DType type)
      : working_(floatFormat(workingType(type))), rounding_(type, 0) {}

  static State start() { return {}; }

  void add(State& state, Element x) const {
    State single{.product = x, .factors = 1};
    if (std::isfinite(x.real) && !isExactZero(x)) {
      single.largest = std::max(1.0, std::abs(x.real) + x.error);
      single.smallest = std::clamp(std::abs(x.real) - x.error, 0.0, 1.0);
    }
    merge(state, single);
  }

  void merge(State& state, const State& other) const {
    state.product = wide_.multiply(state.product, other.product);
    state.largest *= other.largest;
    state.smallest *= other.smallest;
    state.factors += other.factors;
  }

  Element finish(const State& state) const {
    Element x = state.product;
    bool mayUnderflow = state.smallest < 2 * working_.smallestNormal;
    if (!(state.largest < working_.largest / 2) || (mayUnderflow && std::isinf(x.real))) {
      return realElement(x.real, kUnknown);
    }
    if (!isFinite(x) || isExactZero(x) || state.factors == 0) return x;
    auto steps = static_cast<double>(state.factors);
    double error =
        x.error + (std::abs(x.real) + x.error) * std::expm1(steps * working_.epsilon / 2);
    if (mayUnderflow) error += steps * state.largest * working_.smallest();
    return rounding_(x.real, error);
  }

 private:
  FloatRules wide_{DType::kFloat64};
  FloatFormat working_;
  Rounding rounding_;
};

/*! \brief A combiner whose order does not matter. */
template <typename Rule>
struct Fold {
  using State = Element;

  State start() const { return identity; }
  void add(State& state, Element x) const { state = rule(state, x); }
  void merge(State& state, const State& other) const { add(state, other); }
  static Element finish(const State& state) { return state; }

  Element identity;
  Rule rule;
};

template <typename Rule>
Fold(Element, Rule) -> Fold<Rule>;

/*! \brief Calls `use` with the combiner for sums of that type. */
template <typename Use>
void withSum(DType type, bool serial, Use use) {
  if (isFloat(type)) return use(FloatSum(type, serial));
  use(Fold{integerElement(0),
           [rules = IntegerRules(type)](Element a, Element b) { return rules.add(a, b); }});
}

/*! \brief Calls `use` with the combiner of that kind and type. */
template <typename Use>
void withCombiner(gk::Combiner kind, DType type, bool serial, Use use) {
  if (kind == gk::Combiner::Sum) return withSum(type, serial, use);
  bool isMax = kind == gk::Combiner::Max;
  if (isFloat(type)) {
    if (kind == gk::Combiner::Prod) return use(FloatProduct(type));
    return use(Fold{realElement(isMax ? -kUnknown : kUnknown), [=](Element a, Element b) {
                      return isMax ? FloatRules::maximum(a, b) : FloatRules::minimum(a, b);
                    }});
  }
  IntegerRules rules(type);
  bool isProduct = kind == gk::Combiner::Prod;
  int64_t identity = isProduct ? 1 : isMax ? rules.format().lowest() : rules.format().highest();
  use(Fold{integerElement(identity), [=](Element a, Element b) {
             if (isProduct) return rules.multiply(a, b);
             return isMax ? rules.maximum(a, b) : rules.minimum(a, b);
           }});
}

}  // namespace ingot::reference
