/*!
 * \file offsets.cc
 * \brief The evaluator's index expressions: indices, or vectors as narrow as the sizes allow.
 */
#include "codegen/common/evaluator.h"

namespace ingot::codegen {
namespace {

using namespace mlir;
using gk::Expr;
using Kind = gk::AtomData::Kind;

Value floorQuotient(Ir& b, Value x, Value y) {
  // For x < 0, ~x is -x - 1, and floor(x / y) is ~(~x / y).
  Value sign = b.resize(b.less(x, 0), getElementTypeOrSelf(x));
  return b.make<arith::XOrIOp>(b.div(b.make<arith::XOrIOp>(x, sign), y), sign);
}

Value clampTo(Ir& b, Value x, Value extent) { return b.max(b.min(x, b.sub(extent, 1)), 0); }

Value emitAtom(Ir& b, const gk::AtomData& atom, Value x, Value y) {
  switch (atom.kind) {
    case Kind::kFloorDiv:
      return isNonNegative(atom.lhs) ? b.div(x, y) : floorQuotient(b, x, y);
    case Kind::kMod:
      return isNonNegative(atom.lhs) ? b.rem(x, y) : b.sub(x, b.mul(floorQuotient(b, x, y), y));
    case Kind::kMin:
      return b.min(x, y);
    case Kind::kMax:
      return b.max(x, y);
    case Kind::kBroadcast:
      return b.select(b.equal(x, 1), y, x);
    default:
      return clampTo(b, x, y);
  }
}

}  // namespace

bool Evaluator::variesByLane(const Expr& expr) const {
  return placement_.lanes() && (space_.dimsOf(expr) >> lanes().dim & 1) != 0;
}

Type Evaluator::laneOffsetType() const { return b_.getIntegerType(space_.narrow ? 32 : 64); }

Placed Evaluator::lanesBelowZero(const Expr& first) {
  int64_t width = lanes().width;
  Placed count = scalar(0 - first);
  return placement_.emitAt(
      count.level, [&] { return Mask{b_.max(b_.min(count.value, width), 0)}.toBits(b_, width); });
}

Value Evaluator::growth(const Expr& expr, int64_t steps) {
  uint64_t dims = space_.dimsOf(expr);
  Placed now = scalar(expr);
  auto emit = [&] {
    Evaluator later(b_, space_, arguments_);
    later.restrictTo(b_.zero(b_.getI1Type()));
    for (unsigned dim : space_.allDims()) {
      if ((dims >> dim & 1) == 0) continue;
      Value position = index(space_.variable(dim));
      if (dims >> dim == 1)
        position = b_.min(b_.add(position, steps), later.index(space_.dims[dim].extent - 1));
      later.bind(dim, position);
    }
    return b_.sub(later.index(expr), now.value);
  };
  return placement_.emitAt(now.level, emit).value;
}

Placed Evaluator::joinOffsets(Placed x, Placed y, function_ref<Value(Value, Value)> emit) {
  int64_t width = std::max(lanesOf(x.value), lanesOf(y.value));
  return placement_.emitAt(std::max(x.level, y.level), [&] {
    if (width == 0) return emit(x.value, y.value);
    Value first = b_.splat(b_.resize(x.value, laneOffsetType()), width);
    return emit(first, b_.splat(b_.resize(y.value, laneOffsetType()), width));
  });
}

Placed Evaluator::offset(const Expr& expr, bool perLane) {
  perLane = perLane && variesByLane(expr);
  return placement_.memoize(perLane ? &Scope::vectors : &Scope::scalars, expr, [&] {
    auto number = [&](int64_t n) { return placement_.emitAt(0, [&] { return b_.index(n); }); };
    if (expr.asAtom()) return atom(expr.terms().front().factors.front(), perLane);
    SmallVector<Placed> terms = {number(expr.constantPart())};
    for (const gk::Term& term : expr.terms()) {
      SmallVector<Placed> factors = {number(term.coefficient)};
      for (const gk::Atom& factor : term.factors) {
        factors.push_back(offset(Expr(gk::Term{1, {factor}}), perLane));
      }
      llvm::sort(factors, [](Placed x, Placed y) { return x.level < y.level; });
      terms.push_back(factors.front());
      for (Placed factor : llvm::drop_begin(factors)) {
        terms.back() =
            joinOffsets(terms.back(), factor, [&](Value x, Value y) { return b_.mul(y, x); });
      }
    }
    // Outer terms come first, so that the inner loop adds only its own.
    llvm::sort(terms, [](Placed x, Placed y) { return x.level < y.level; });
    Placed sum = terms.front();
    for (Placed term : llvm::drop_begin(terms)) {
      sum = joinOffsets(sum, term, [&](Value x, Value y) { return b_.add(y, x); });
    }
    return sum;
  });
}

Placed Evaluator::atom(const gk::Atom& atom, bool perLane) {
  if (atom->kind == Kind::kSymbol) {
    return placement_.emitAt(0, [&] { return arguments_.size(atom->name); });
  }
  if (atom->kind == Kind::kIndex) return variable(*atom, perLane);
  Placed lhs = offset(atom->lhs, perLane);
  return joinOffsets(lhs, scalar(atom->rhs),
                     [&](Value x, Value y) { return emitAtom(b_, *atom, x, y); });
}

Placed Evaluator::variable(const gk::AtomData& atom, bool perLane) {
  if (atom.id >= gk::kDataIndex) {
    Placed index = widenIndex(atom.id - gk::kDataIndex);
    return join({index, scalar(atom.rhs)}, [&](ValueRange x) {
      Value inside = clampTo(b_, x[0], b_.resize(x[1], b_.getI64Type()));
      return b_.resize(inside, lanesOf(inside) == 0 ? b_.indexType() : laneOffsetType());
    });
  }
  std::optional<Placed> first = placement_.find(&Scope::dims, atom.id);
  if (!first) llvm::report_fatal_error("a skeleton left a dimension unbound");
  if (!perLane) return *first;
  Placed steps =
      placement_.emitAt(first->level, [&] { return b_.iota(laneOffsetType(), lanes().width); });
  return joinOffsets(*first, steps, [&](Value x, Value y) { return b_.add(x, y); });
}

Placed Evaluator::widenIndex(gk::NodeId id) {
  bool isSigned = !space_.nodes[id].element().isUnsignedInteger();
  return join({evaluate(id)},
              [&](ValueRange x) { return b_.resize(x[0], b_.getI64Type(), isSigned); });
}

}  // namespace ingot::codegen
