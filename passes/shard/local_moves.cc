/*!
 * \file local_moves.cc
 * \brief Builds one rank's side of a collective.
 *
 * What travels is a vector with one stretch for each rank. The views that arrange it fuse into the
 * kernels on either side.
 */
#include "dialects/kernel/launch.h"
#include "passes/shard/local.h"

namespace ingot::passes::shard {
namespace {

using namespace mlir;
using namespace expanders;
using gk::Routine;

/*! \brief Neither transport keeps NaN in a maximum, so each term has a flag for it. */
bool needsFlags(Type element, Combiner combiner) {
  return gk::isFloat(element) && combiner >= Combiner::Max;
}

Shape countsOf(const Spans& spans, const Expr& perUnit) {
  return Shape(llvm::map_range(spans, [&](Span span) { return perUnit * span.count(); }));
}

class Mover {
 public:
  Mover(const Tensor& x, const Shape& shape, const Move& move, const Coordinates& rank)
      : x_(x), shape_(shape), move_(move), rank_(rank), own_(rank[move.axis]), others_(move.from) {
    others_[move.axis].reset();
  }

  Tensor allGather() {
    Shape around = localShapeAround(shape_, others_, rank_, from());
    Shape counts = countsOf(from().spans(), around[0] * around[2]);
    Tensor all = exchange(unitsFirst(around, from().spans()[own_].count()), {}, counts);
    return unitsBack(all, around, from().units());
  }

  Tensor reduceScatter() {
    Shape around = localShapeAround(shape_, others_, rank_, to());
    int64_t count = to().spans()[own_].count();
    Tensor terms = packTerms(unitsFirst(around, to().units()), *move_.combiner);
    Expr perUnit = around[0] * around[2] * (needsFlags(terms.element(), *move_.combiner) ? 2 : 1);
    Shape counts = countsOf(to().spans(), perUnit);
    Tensor part = exchange(terms, counts, {}, counts[own_]);
    return unitsBack(unpackTerms(part, *move_.combiner, {count, around[0], around[2]}), around,
                     count);
  }

  Tensor allToAll() {
    Shape before = localShapeAround(shape_, move_.from, rank_, to());
    Shape after = localShapeAround(shape_, move_.to, rank_, from());
    const Spans& senders = from().spans();
    Shape counts = countsOf(senders, after[0] * after[2]);
    Tensor all = exchange(unitsFirst(before, to().units()),
                          countsOf(to().spans(), before[0] * before[2]), counts);
    // Neighbouring senders with equally many units are taken together.
    Results runs;
    Expr start;
    for (int64_t first = 0, last = 0; first < std::ssize(senders); first = last) {
      int64_t units = senders[first].count();
      while (last < std::ssize(senders) && senders[last].count() == units) ++last;
      Coordinates sender = rank_;
      sender[move_.axis] = first;
      Shape sent = localShapeAround(shape_, move_.from, sender, to());
      int64_t count = last - first;
      Tensor blocks = reshape(slice(all, 0, {start, counts[first] * count}),
                              {count, to().spans()[own_].count(), sent[0], sent[2]});
      start = start + counts[first] * count;
      blocks = reshape(swapAxes(blocks, 1, 2), {count, after[0], units, after[2]});
      runs.push_back(reshape(swapAxes(blocks, 0, 1), {after[0], count * units, after[2]}));
    }
    return concat(runs, 1);
  }

  Tensor halo() {
    int64_t units = *from().commonUnits(to());
    Shape around = localShapeAround(shape_, others_, rank_, from());
    Expr inner = floorDiv(around[2], units / from().units());
    Spans held = from().spansIn(units);
    Spans wanted = to().spansIn(units);
    Tensor rows = reshape(x_, {around[0], held[own_].count(), inner});
    auto partFor = [&](int64_t peer) {
      Span span = intersect(held[own_], wanted[peer]);
      return slice(rows, 1, {span.count() > 0 ? span.first - held[own_].first : 0, span.count()});
    };
    Results edges = {x_.scope().fill(0, x_.element(), {0})};
    Shape sent(held.size());
    Shape received(held.size());
    for (int64_t peer = 0; peer < std::ssize(held); ++peer) {
      if (peer == own_) continue;
      received[peer] = around[0] * inner * intersect(held[peer], wanted[own_]).count();
      if (intersect(held[own_], wanted[peer]).count() > 0)
        sent[peer] = edges.emplace_back(flatten(partFor(peer))).extent(0);
    }
    Tensor all = exchange(concat(edges, 0), sent, received);
    Results parts;
    Expr start;
    for (int64_t peer = 0; peer < std::ssize(held); ++peer) {
      int64_t count = intersect(held[peer], wanted[own_]).count();
      if (peer == own_) {
        parts.push_back(partFor(peer));
      } else if (count > 0) {
        parts.push_back(reshape(slice(all, 0, {start, received[peer]}), {around[0], count, inner}));
        start = start + received[peer];
      }
    }
    return concat(parts, 1);
  }

 private:
  const Split& from() const { return *move_.from[move_.axis]; }
  const Split& to() const { return *move_.to[move_.axis]; }

  Tensor unitsFirst(const Shape& around, int64_t units) const {
    return swapAxes(reshape(x_, {around[0], units, around[2]}), 0, 1);
  }
  static Tensor unitsBack(const Tensor& x, const Shape& around, int64_t units) {
    return swapAxes(reshape(x, {units, around[0], around[2]}), 0, 1);
  }

  Tensor exchange(const Tensor& x, const Shape& sent, const Shape& received,
                  const std::optional<Expr>& count = {}) const {
    Scope& scope = x.scope();
    MLIRContext* context = scope.builder().getContext();
    auto list = [&](const Shape& counts) {
      return counts.empty() ? nullptr : gk::SizesAttr::get(context, counts);
    };
    Tensor vector = flatten(x);
    if (!vector) return vector;
    Type type = gk::tensorType(count.value_or(gk::sumOf(received)), x.element());
    auto op = gk::CollectiveOp::create(
        scope.builder(), scope.location(), type, move_.routine, vector.value(), move_.axis,
        move_.combiner ? gk::CombinerAttr::get(context, *move_.combiner) : nullptr, list(sent),
        list(received), false);
    return {scope, op.getResult(0)};
  }

  const Tensor& x_;
  const Shape& shape_;
  const Move& move_;
  const Coordinates& rank_;
  int64_t own_;
  Layout others_;
};

}  // namespace

Tensor takePart(const Tensor& whole, const Shape& shape, Layout from, const Layout& to,
                const Coordinates& rank) {
  Tensor x = whole;
  for (auto [axis, split] : llvm::enumerate(to)) {
    if (!split || from[axis]) continue;
    Span own = split->spans()[rank[axis]];
    Shape around = localShapeAround(shape, from, rank, *split);
    auto sharesAxis = [&](const Placement& other) {
      return other && other->axis() == split->axis();
    };
    bool isPlain = llvm::none_of(from, sharesAxis) && split->stretches(shape);
    from[axis] = split;
    x = isPlain
            ? slice(x, split->axis(), {split->inner() * own.first, split->inner() * own.count()})
            : reshape(slice(reshape(x, around), 1, {own.first, own.count()}),
                      localShape(shape, from, rank));
  }
  return x;
}

Tensor buildMove(const Tensor& x, const Shape& shape, const Move& move, const Coordinates& rank) {
  Mover mover(x, shape, move, rank);
  return reshape(move.routine == Routine::AllGather       ? mover.allGather()
                 : move.routine == Routine::ReduceScatter ? mover.reduceScatter()
                 : move.routine == Routine::AllToAll      ? mover.allToAll()
                                                          : mover.halo(),
                 localShape(shape, move.to, rank));
}

Tensor packTerms(const Tensor& x, Combiner combiner) {
  Tensor terms = flatten(expanders::cast(x, combinedType(x.element())));
  if (!needsFlags(terms.element(), combiner)) return terms;
  Tensor flags = expanders::cast(isNan(terms), terms.element());
  return flatten(
      stack({where(isNan(terms), 0, terms), combiner == Combiner::Max ? flags : -flags}, 1));
}

Tensor unpackTerms(const Tensor& vector, Combiner combiner, const Shape& shape) {
  if (!needsFlags(vector.element(), combiner)) return reshape(vector, shape);
  Tensor pairs = reshape(vector, {gk::product(shape), 2});
  return reshape(where(equal(pick(pairs, 1, 1), 0), pick(pairs, 1, 0), NAN), shape);
}

}  // namespace ingot::passes::shard
