/*!
 * \file size_facts.cc
 * \brief What a model needs of its sizes but states nowhere.
 */
#include "compiler/import/onnx/size_facts.h"

#include "dialects/routines.h"
#include "expanders/movement.h"

namespace ingot::onnx {
namespace {

using gk::AtomData;
using gk::Expr;
using Kind = AtomData::Kind;

// A slice between two sizes has three clamps, and each one doubles the search.
constexpr int kMaxChoices = 6;

Expr replaced(const Expr& size, const Expr& atom, const Expr& value) {
  return size.replace([&](const AtomData& other) {
    return other.wrap() == atom ? std::optional(value) : std::nullopt;
  });
}

bool has(const Expr& size, llvm::function_ref<bool(const AtomData&)> test) {
  bool found = false;
  size.walk([&](const AtomData& atom) { found |= test(atom); });
  return found;
}

bool isName(const Expr& size) { return size.asAtom() && size.asAtom()->kind == Kind::kSymbol; }

/*! \brief Whether the atom's value is that of one of its operands. */
bool isChoice(const AtomData& atom) {
  return atom.kind == Kind::kMin || atom.kind == Kind::kMax || atom.kind == Kind::kBroadcast;
}

}  // namespace

Expr SizeFacts::apply(const Expr& size) const {
  if (facts_.empty() || size.asConstant()) return size;
  Expr next = size.replace([&](const AtomData& atom) {
    auto found = facts_.find(atom.wrap());
    return found == facts_.end() ? std::nullopt : std::optional(found->second.value);
  });
  return next == size ? size : apply(next);
}

gk::Shape SizeFacts::apply(llvm::ArrayRef<Expr> shape) const {
  return gk::Shape(llvm::map_range(shape, [&](const Expr& size) { return apply(size); }));
}

/*!
 * \brief Finds which clamps must leave their operand alone for the difference to vanish, in a way
 * that holds for all those samples.
 */
bool SizeFacts::chooseSides(const Expr& difference, const Samples& valid, int choices,
                            mlir::Location origin) {
  if (difference == 0) return true;
  const AtomData* innermost = nullptr;
  difference.walk([&](const AtomData& atom) {
    if (isChoice(atom) && !has(atom.lhs, isChoice) && !has(atom.rhs, isChoice)) innermost = &atom;
  });
  if (!innermost || choices == 0) return false;
  Expr clamp = innermost->wrap();
  for (const Expr& side : {innermost->lhs, innermost->rhs}) {
    if ((valid & ~samplesWithZero(clamp - side)).any() ||
        !chooseSides(replaced(difference, clamp, side), valid, choices - 1, origin))
      continue;
    facts_.emplace(clamp, Fact{side, origin});
    return true;
  }
  return false;
}

void SizeFacts::solveForName(const Expr& difference, const Expr& preferred, mlir::Location origin) {
  std::optional<std::pair<Expr, Expr>> best;
  for (const gk::Term& term : difference.terms()) {
    Expr name(gk::Term{1, term.factors});
    if (!isName(name) || std::abs(term.coefficient) != 1) continue;
    Expr value = name - difference * term.coefficient;
    if (!isNonNegative(value) ||
        has(value, [&](const AtomData& atom) { return atom.wrap() == name; }))
      continue;
    if (!best || name == preferred) best = {name, value};
  }
  if (best) facts_.emplace(best->first, Fact{best->second, origin});
}

void SizeFacts::equate(const Expr& a, const Expr& b, mlir::Location origin) {
  if (a == b || isClosed_) return;
  Expr difference = apply(a) - apply(b);
  // A size that is measured has no value yet when a call's inputs are checked.
  if (has(difference,
          [](const AtomData& atom) { return atom.name.starts_with(gk::kMeasuredPrefix); }))
    return;
  if (difference.asConstant() || !weighed_.insert(difference).second) return;
  Samples valid = samplesWithZero(difference);
  // Two ways to write one size, such as the lengths of x[1:] and x[:-1], ask nothing of a call.
  if (valid.all()) return;
  valid &= ordinarySamples();
  if (valid.none() || !chooseSides(difference, valid, kMaxChoices, origin))
    solveForName(difference, apply(b), origin);
}

void SizeFacts::broadcast(const Expr& a, const Expr& b, mlir::Location origin) {
  if (a == b) return;
  auto isOpen = [](const Expr& size) {
    return size.asConstant() ||
           has(size, [](const AtomData& atom) { return atom.kind == Kind::kBroadcast; });
  };
  Expr first = apply(a);
  Expr second = apply(b);
  if (first == second || isOpen(first) || isOpen(second) || (isName(first) && isName(second)))
    return;
  // One row of a tensor is there to be repeated.
  Samples repeats = samplesWithZero(first - 1) | samplesWithZero(second - 1);
  if ((ordinarySamples() & ~repeats).any() && !(repeats | samplesWithZero(first - second)).all())
    equate(first, second, origin);
}

// A name needs nothing here: it is replaced in the shapes of the inputs, which each call checks.
void SizeFacts::enforce(mlir::OpBuilder& builder) const {
  for (const auto& [atom, fact] : facts_) {
    if (isName(atom)) continue;
    const AtomData& choice = *atom.asAtom();
    expanders::Scope scope(builder, fact.origin);
    Expr before = gk::apply(choice.kind, apply(choice.lhs), apply(choice.rhs));
    reshape(scope.fill(0, builder.getI1Type(), before), apply(fact.value));
  }
}

}  // namespace ingot::onnx
