/*!
 * \file access.cc
 * \brief How an offset moves from one lane of a vector to the next.
 */
#include "dialects/kernel/access.h"

namespace ingot::gk {
namespace {

using Kind = AtomData::Kind;

struct Analyzer {
  const Space& space;
  unsigned dim;
  int64_t alignment;

  bool varies(const Expr& expr) const { return (space.dimsOf(expr) >> dim & 1) != 0; }

  /*! \brief Whether `expr` is a multiple of the alignment in the first lane. */
  bool startsAligned(const Expr& expr) const {
    return expr.constantPart() % alignment == 0 && llvm::all_of(expr.terms(), [&](const Term& t) {
             const AtomData& atom = *t.factors.front();
             return t.coefficient % alignment == 0 ||
                    (atom.kind == Kind::kIndex && atom.id == dim) ||
                    (atom.kind == Kind::kMod && isMultiple(atom.rhs) && startsAligned(atom.lhs));
           });
  }

  bool isMultiple(const Expr& expr) const {
    return alignment > 1 && exactDiv(expr, alignment).has_value();
  }

  std::optional<LaneAccess> ofAtom(const Atom& atom) const {
    Expr self(Term{1, {atom}});
    if (!varies(self)) return LaneAccess{self, 0};
    if (atom->kind == Kind::kIndex) {
      return atom->id == dim ? std::optional(LaneAccess{self, 1}) : std::nullopt;
    }
    std::optional<LaneAccess> inner = of(atom->lhs);
    if (!inner) return std::nullopt;
    if (atom->kind == Kind::kClamp && inner->stride != 0) {
      inner->ranges.push_back({inner->first, inner->stride, atom->rhs});
      return inner;
    }
    if (!inner->ranges.empty()) return std::nullopt;
    if (inner->stride == 0) return LaneAccess{self, 0};
    // An aligned vector lies within one period of a divisor that its length divides.
    if (inner->stride != 1 || !isMultiple(atom->rhs) || !startsAligned(atom->lhs)) {
      return std::nullopt;
    }
    return LaneAccess{self, atom->kind == Kind::kMod ? 1 : 0};
  }

  std::optional<LaneAccess> of(const Expr& expr) const {
    if (!varies(expr)) return LaneAccess{expr, 0};
    LaneAccess sum{expr.constantPart(), 0};
    for (const Term& term : expr.terms()) {
      Expr first = term.coefficient;
      Expr stride;
      for (const Atom& atom : term.factors) {
        std::optional<LaneAccess> factor = ofAtom(atom);
        if (!factor || (stride != 0 && factor->stride != 0)) return std::nullopt;
        stride = stride * factor->first + first * factor->stride;
        first = first * factor->first;
        sum.ranges.append(factor->ranges);
      }
      sum.first = sum.first + first;
      sum.stride = sum.stride + stride;
    }
    return sum;
  }
};

}  // namespace

std::optional<LaneAccess> analyzeLanes(const Space& space, const Expr& offset, unsigned dim,
                                       int64_t alignment) {
  return Analyzer{space, dim, alignment}.of(offset);
}

int64_t alignmentOf(const Space& space, const Expr& offset, unsigned dim, int64_t lanes) {
  while (lanes > 1 && !Analyzer{space, dim, lanes}.startsAligned(offset)) lanes /= 2;
  return lanes;
}

std::optional<LaneWindow> findWindow(const Space& space, const Node& load, unsigned dim,
                                     int64_t lanes) {
  if (load.guard != 1 || isComplex(elementOf(load.value)) || bytesOf(load.element()) != 4)
    return std::nullopt;
  Analyzer analyzer{space, dim, 1};
  LaneWindow window{load.offset};
  for (const Term& term : load.offset.terms()) {
    if (!analyzer.varies(Expr(term))) {
      // What is uniform must not take the floor below the start of the tensor.
      if (term.coefficient < 0) return std::nullopt;
      continue;
    }
    const AtomData& atom = *term.factors.front();
    std::optional<int64_t> divisor = atom.rhs.asConstant();
    if (term.factors.size() != 1 || term.coefficient < 0 || term.coefficient >= lanes || !divisor)
      return std::nullopt;
    if (atom.kind == Kind::kMod && *divisor <= lanes) {
      window.floor = window.floor - Expr(term);
      window.span += term.coefficient * (*divisor - 1);
    } else if (atom.kind == Kind::kFloorDiv && atom.lhs == space.variable(dim)) {
      window.span += term.coefficient * llvm::divideCeilSigned(lanes - 1, *divisor);
    } else {
      return std::nullopt;
    }
  }
  return window.span < lanes && load.offset.constantPart() >= 0 ? std::optional(window)
                                                                : std::nullopt;
}

}  // namespace ingot::gk
