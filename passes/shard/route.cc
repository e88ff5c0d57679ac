/*!
 * \file route.cc
 * \brief The collectives that take a tensor from one layout to another.
 */
#include "passes/shard/route.h"

#include "passes/estimate/collectives.h"

namespace ingot::passes::shard {

using gk::Routine;

llvm::SmallVector<Move, 2> findRoute(Layout from, const Layout& to) {
  llvm::SmallVector<Move, 2> moves;
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (!from[axis] || from[axis] == to[axis]) continue;
    for (size_t other = 0; other < from.size(); ++other) {
      if (!from[other] && to[other] && canPlace(from, other, *to[other])) from[other] = to[other];
    }
    Move move{Routine::AllGather, axis, from, from};
    move.to[axis].reset();
    if (const Placement& wanted = to[axis]; wanted && canPlace(from, axis, *wanted)) {
      if (wanted->commonUnits(*from[axis])) {
        move.routine = Routine::Halo;
      } else if (wanted->isPartition() && wanted->isApartFrom(*from[axis])) {
        move.routine = Routine::AllToAll;
      }
      if (move.routine != Routine::AllGather) move.to[axis] = wanted;
    }
    from = move.to;
    moves.push_back(std::move(move));
  }
  return moves;
}

double microsOf(const Move& move, double bytes, const gk::Mesh& mesh, const gk::Target& target) {
  double held = bytes * largestShare(move.from);
  double kept = bytes * largestShare(move.to);
  if (move.routine == Routine::Halo) {
    const Split& from = *move.from[move.axis];
    const Split& to = *move.to[move.axis];
    int64_t units = *from.commonUnits(to);
    int64_t missing = 0;
    for (auto [own, wanted] : llvm::zip(from.spansIn(units), to.spansIn(units)))
      missing = std::max(missing, wanted.count() - intersect(own, wanted).count());
    held = kept = held / from.largestShare() * static_cast<double>(missing) / units;
  }
  return collectiveMicros(move.routine, mesh[move.axis].size, std::max(held, kept), target);
}

}  // namespace ingot::passes::shard
