/*!
 * \file team_sweeps.cc
 * \brief The sweeps of a team over its terms.
 */
#include "codegen/gpu/team_sweeps.h"

#include "codegen/common/elements.h"
#include "codegen/gpu/stores.h"

namespace ingot::codegen::gpu {
namespace {

using namespace mlir;
using gk::NodeId;
using Place = gk::Holding::Place;

Values keepWhere(Ir& b, Value live, Values next, ValueRange before) {
  if (!live) return next;
  for (auto [value, old] : llvm::zip(next, before)) value = b.select(live, value, old);
  return next;
}

}  // namespace

TeamWalk::TeamWalk(Block& block, const gk::TeamGrid& grid)
    : block(block), grid(grid), team(block, grid.team) {
  // Neighbouring blocks read neighbouring memory.
  Ir& b = block.b;
  Value period = block.eval.index(grid.team.adjacent ? grid.parts : grid.tiles);
  Value low = b.rem(block.index, period);
  Value high = b.div(block.index, period);
  tile = grid.parts == 1 ? block.index : grid.team.adjacent ? high : low;
  part = grid.parts == 1 ? b.index(0) : grid.team.adjacent ? low : high;
}

Spot TeamWalk::results(Value round) const {
  Ir& b = block.b;
  Value group = b.add(b.mul(tile, block.eval.index(grid.rounds)), round);
  Value position = b.add(b.mul(group, grid.team.teams()), team.slot());
  bool even = exactDiv(grid.results.count, grid.rounds * grid.team.teams()).has_value();
  return (even ? locate : locateOrLast)(block, grid.results, position);
}

Value TeamWalk::tripCount() const {
  Ir& b = block.b;
  Value trips = block.eval.index(grid.trips);
  if (!grid.split) return trips;
  Value all = block.eval.index(ceilDiv(grid.terms.count, grid.team.size));
  return b.min(b.sub(all, b.mul(part, trips)), trips);
}

SmallVector<Spot> TeamWalk::trips(Value first, int64_t count) const {
  Ir& b = block.b;
  int64_t size = grid.team.size;
  Value trip = b.add(b.mul(part, block.eval.index(grid.trips)), first);
  Value start = b.add(b.mul(trip, size), team.member());
  SmallVector<Spot> spots;
  for (int64_t i = 0; i < count; ++i) {
    std::optional<int64_t> known = constantOf(trip);
    bool inside = exactDiv(grid.terms.count, size * count) ||
                  (known && isNonNegative(grid.terms.count - (*known + i + 1) * size));
    spots.push_back((inside ? locate : locateOrLast)(block, grid.terms, b.add(start, i * size)));
  }
  return spots;
}

Pointer TeamWalk::inChunk(const PhaseArray& array, Value chunk) const {
  Ir& b = block.b;
  Value row = b.mul(chunk, block.eval.index(block.space.countOver(grid.results.dims)));
  return block.global(array).at(
      b, b.add(row, block.eval.index(block.space.offsetOver(grid.results.dims))));
}

TeamSweeps::TeamSweeps(TeamWalk& walk, ArrayRef<gk::Sweep> sweeps, Value live)
    : walk_(walk),
      block_(walk.block),
      b_(walk.block.b),
      grid_(walk.grid),
      sweeps_(sweeps),
      live_(live),
      holding_(block_.space, grid_, sweeps) {
  int64_t trips = grid_.trips.constantPart();
  if (holding_.place == Place::kRegisters) unrolled_ = walk.trips(b_.index(0), trips);
  if (holding_.place != Place::kShared) return;
  int64_t slots = llvm::divideCeilSigned(trips, grid_.unroll) * grid_.unroll * gk::kBlockThreads;
  for (const gk::Holding::Held& held : holding_.values) {
    Type stored = storageType(block_.space.nodes[held.id].element());
    shared_.push_back(block_.shared(stored, slots * grid_.lanes()));
  }
}

Values TeamSweeps::run(size_t sweep) {
  const gk::Space& space = block_.space;
  // The evaluator would load these anew in each trip.
  auto isSame = [&](NodeId id) { return (space.nodes[id].dims & space.reducedDims()) == 0; };
  llvm::BitVector needed = neededNodes(space, sweeps_[sweep].roots(space), isSame);
  for (NodeId id : needed.set_bits()) {
    if (isSame(id) && space.countOver(grid_.terms.dims) != 0) block_.eval.value(id);
  }

  Reductions reductions(block_.eval, sweeps_[sweep].reductions);
  Values sums = overRest(reductions, sweep, overTrips(reductions, sweep));
  if (grid_.team.adjacent)
    sums = reductions.map([&](size_t i, const Reducer& r) { return r.acrossLanes(sums[i]); });
  return walk_.team.combine(reductions.reducers(), sums);
}

Values TeamSweeps::overTrips(const Reductions& reductions, size_t sweep) {
  Values sums = reductions.start(grid_.lanes());
  if (holding_.place == Place::kRegisters) {
    for (int64_t trip = 0; trip < std::ssize(unrolled_); trip += grid_.unroll) {
      MutableArrayRef<Spot> some = MutableArrayRef(unrolled_).drop_front(trip);
      sums = step(reductions, sweep, some.take_front(grid_.unroll), b_.index(trip), sums);
    }
    return sums;
  }
  int64_t unroll = grid_.unrolledTrips();
  auto over = [&](Value begin, Value end) {
    return b_.loop(begin, end, unroll, sums, [&](Value trip, ValueRange carried) {
      SmallVector<Spot> spots = walk_.trips(trip, unroll);
      return step(reductions, sweep, spots, trip, carried);
    });
  };
  Value trips = walk_.tripCount();
  if (sums.empty() || !grid_.sumsInBlocks()) return over(b_.index(0), trips);
  constexpr int64_t kBlockTrips = gk::TeamGrid::kBlockTrips;
  Values wide = b_.loop(b_.index(0), trips, kBlockTrips, reductions.startWide(grid_.lanes()),
                        [&](Value begin, ValueRange carried) {
                          return reductions.addWide(
                              carried, over(begin, b_.min(b_.add(begin, kBlockTrips), trips)));
                        });
  return reductions.narrow(wide);
}

/*! \brief One thread takes the elements after the last whole vector. */
Values TeamSweeps::overRest(const Reductions& reductions, size_t sweep, Values sums) {
  if (grid_.terms.rest == 0) return sums;
  Evaluator& eval = block_.eval;
  Value rest = eval.index(grid_.terms.rest);
  Value isOwn = b_.both(b_.both(walk_.team.leads(), live_), b_.equal(walk_.part, 0));
  auto take = [&] {
    Spot spot = locate(block_, grid_.terms, eval.index(grid_.terms.count));
    spot.lanes.count = rest;
    Values next;
    visit(block_, spot, [&] {
      next = reductions.step(sums);
      Stores(block_, sweeps_[sweep].stores).write();
    });
    return next;
  };
  return b_.choose(b_.both(isOwn, b_.less(b_.index(0), rest)), ValueRange(sums).getTypes(), take,
                   [&] { return sums; });
}

Pointer TeamSweeps::sharedSlot(size_t held, Value trip) const {
  Value slot = b_.add(b_.mul(trip, gk::kBlockThreads), block_.thread);
  return shared_[held].at(b_, b_.mul(slot, grid_.lanes()));
}

Values TeamSweeps::step(const Reductions& reductions, size_t sweep, MutableArrayRef<Spot> spots,
                        Value trip, Values sums) {
  const gk::Space& space = block_.space;
  Evaluator& eval = block_.eval;
  int64_t lanes = grid_.lanes();
  auto tripOf = [&](const Spot& spot) { return b_.add(trip, &spot - spots.begin()); };
  for (auto [i, held] : llvm::enumerate(holding_.values)) {
    if (shared_.empty() || held.sweep >= sweep) continue;
    for (Spot& spot : spots) {
      Value stored = sharedSlot(i, tripOf(spot)).loadAligned(b_, lanes, lanes);
      spot.known[held.id] = decode(b_, stored, space.nodes[held.id].element());
    }
  }
  preload(block_, spots, sweeps_[sweep].roots(space));

  Reductions crossing(eval, sweeps_[sweep].crossReductions);
  for (Spot& spot : spots) {
    visit(block_, spot, [&] {
      sums = keepWhere(b_, spot.live, reductions.step(sums), sums);
      Value counts = b_.both(live_, spot.live);
      auto crossSum = [&](size_t i) -> Value& {
        size_t anchor =
            llvm::find(space.crossAnchors, crossing.anchor(i)) - space.crossAnchors.begin();
        return crossSums[(&spot - unrolled_.begin()) * space.crossAnchors.size() + anchor];
      };
      Values before = crossing.map([&](size_t i, const Reducer&) { return crossSum(i); });
      Values after = keepWhere(b_, counts, crossing.step(before), before);
      for (auto [i, sum] : llvm::enumerate(after)) crossSum(i) = sum;

      for (auto [i, held] : llvm::enumerate(holding_.values)) {
        if (held.sweep != sweep) continue;
        spot.known[held.id] = eval.value(held.id);
        if (shared_.empty()) continue;
        Value stored = encode(b_, spot.known[held.id], space.nodes[held.id].element());
        sharedSlot(i, tripOf(spot)).storeAligned(b_, stored, lanes);
      }
      Stores(block_, sweeps_[sweep].stores).write(counts);
    });
  }
  return sums;
}

}  // namespace ingot::codegen::gpu
