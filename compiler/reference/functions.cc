/*!
 * \file functions.cc
 * \brief Evaluates libm at each value, and at the ends of its interval to see how far it can move.
 */
#include "compiler/reference/functions.h"

#include "compiler/reference/float_rules.h"

namespace ingot::reference {
namespace {

using gk::ScalarOp;

constexpr double kPromisedUlps = 4;
constexpr double kLibmUlps = 5;  // The largest error that glibc documents for these, in erfc.

/*! \brief Turns a function's value, and how far doubt moves it, into its result. */
class Finisher {
 public:
  explicit Finisher(DType type)
      : rounding_(type, kPromisedUlps, kLibmUlps),
        surelyOverflows_(floatFormat(workingType(type)).largest * (1 + 0x1p-16)) {}

  /*! \param special Whether an operand is zero or infinite, so that a zero is no underflow. */
  Element operator()(double value, double moved, bool special, bool sureSign) const {
    if (moved == kUnknown) return realElement(value, kUnknown);
    if (!std::isfinite(value)) return realElement(value);
    if (value == 0 && moved == 0 && special) return exactElement(value, sureSign);
    if (std::abs(value) - moved > surelyOverflows_) return realElement(value * kUnknown);
    return rounding_(value, moved);
  }

 private:
  Rounding rounding_;
  double surelyOverflows_;
};

bool isSpecial(Element x) { return isExactZero(x) || std::isinf(x.real); }

double spread(double (*monotonic)(double), Element x, double value) {
  if (x.isExact() || x.isUnknown()) return std::abs(x.error);
  // So wide an interval may hold the whole domain between two ends that are outside it.
  if (std::isnan(value) && x.error > std::abs(x.real) / 2) return kUnknown;
  return std::max(distance(monotonic(x.real - x.error), value),
                  distance(monotonic(x.real + x.error), value));
}

double reciprocalRoot(double x) { return 1 / std::sqrt(x); }

Element power(const Finisher& finish, Element a, Element b) {
  double value = std::pow(a.real, b.real);
  bool sure = hasSureSign(a);
  bool smoothAtZero =
      (b.isExact() && b.real >= 0 && isWhole(b.real)) || (isExactZero(a) && b.real > b.error);
  if (a.isUnknown() || b.isUnknown() || (!sure && !smoothAtZero) ||
      (!b.isExact() && std::signbit(a.real))) {
    return realElement(value, kUnknown);
  }
  double moved = sure || b.real == 0 ? 0 : std::abs(value);
  if (!a.isExact() || !b.isExact()) {
    for (double base : {a.real - a.error, a.real + a.error}) {
      moved = std::max(moved, distance(std::pow(base, b.real - b.error), value));
      if (!b.isExact()) moved = std::max(moved, distance(std::pow(base, b.real + b.error), value));
    }
  }
  return finish(value, moved, isSpecial(a) || isSpecial(b), sure);
}

Element angle(const Finisher& finish, Element y, Element x) {
  double value = std::atan2(y.real, x.real);
  double doubt = y.error + x.error;
  bool sure = hasSureSign(y) && hasSureSign(x);
  if (doubt == 0 && sure) return finish(value, 0, isSpecial(y) || isSpecial(x), sure);
  double radius = std::hypot(y.real, x.real);
  bool nearCut = x.real <= x.error && !hasSureSign(y);
  if (nearCut || !(2 * doubt < radius)) return realElement(value, kUnknown);
  return finish(value, doubt / (radius - doubt), /*special=*/false, sure);
}

double (*functionOf(ScalarOp kind))(double) {
  switch (kind) {
      // clang-format off
    case ScalarOp::Floor: return std::floor;
    case ScalarOp::Sqrt: return std::sqrt;
    case ScalarOp::Rsqrt: return reciprocalRoot;
    case ScalarOp::Exp: return std::exp;
    case ScalarOp::Expm1: return std::expm1;
    case ScalarOp::Log: return std::log;
    case ScalarOp::Log1p: return std::log1p;
    case ScalarOp::Tanh: return std::tanh;
    case ScalarOp::Sin: return std::sin;
    case ScalarOp::Cos: return std::cos;
    case ScalarOp::Asin: return std::asin;
    case ScalarOp::Acos: return std::acos;
    case ScalarOp::Atan: return std::atan;
    case ScalarOp::Asinh: return std::asinh;
    case ScalarOp::Acosh: return std::acosh;
    case ScalarOp::Erf: return std::erf;
    case ScalarOp::Erfc: return std::erfc;
    default: llvm_unreachable("not a function of one float");
      // clang-format on
  }
}

}  // namespace

void applyFunction(ScalarOp kind, DType type, const Element* a, const Element* b,
                   std::span<Element> results) {
  Finisher finish(type);
  if (kind == ScalarOp::Pow || kind == ScalarOp::Atan2) {
    auto* rule = kind == ScalarOp::Pow ? power : angle;
    for (Element& result : results) result = rule(finish, *a++, *b++);
    return;
  }
  double (*function)(double) = functionOf(kind);
  bool periodic = kind == ScalarOp::Sin || kind == ScalarOp::Cos;
  Rounding nearest(type, 0.5);
  for (Element& result : results) {
    Element x = *a++;
    double value = function(x.real);
    double moved = periodic ? std::abs(x.error) : spread(function, x, value);
    bool sure = hasSureSign(x);
    if (kind == ScalarOp::Floor) {
      bool exact = moved == 0 && (x.isExact() || nearest.format().round(value) == value);
      result = exact ? exactElement(value, sure) : nearest(value, moved);
    } else {
      result =
          finish(value, kind == ScalarOp::Rsqrt && !sure ? kUnknown : moved, isSpecial(x), sure);
    }
  }
}

}  // namespace ingot::reference
