/*!
 * \file scan_skeleton.cc
 * \brief Running sums and products. Each step depends on the last, so sums of floats are in `f64`.
 *
 * In each trip a team scans one vector for each member, and carries the total on. Split, a first
 * phase leaves the total of each chunk, and a block starts from those of the chunks before its own.
 */
#include "codegen/gpu/stores.h"
#include "codegen/gpu/team_sweeps.h"

namespace ingot::codegen::gpu {
namespace {

using namespace mlir;

class ScanSkeleton {
 public:
  explicit ScanSkeleton(Nest& nest)
      : nest_(nest),
        b_(nest.b),
        space_(nest.space),
        grid_(space_, nest.schedule),
        reducer_(b_, space_.anchorOp()),
        anchor_(space_.anchors.front()),
        nothing_(withLanes(reducer_.wideType(), grid_.results.lanes)) {}

  void emit() {
    std::optional<PhaseArray> totals;
    if (nest_.schedule.split) {
      totals =
          nest_.allocate(reducer_.wideType(), space_.countOver(grid_.results.dims) * grid_.parts);
      phase([&](TeamWalk& walk, Value live) { leaveTotal(walk, live, *totals); });
    }
    phase([&](TeamWalk& walk, Value live) {
      Value start = totals ? earlierChunks(walk, *totals) : reducer_.identity(nothing_);
      forTrips(walk, rootsOf(space_.stores), start,
               [&](const Spot& spot, Value terms, Value carry) {
                 Values running = runThrough(terms);
                 Team::Scanned scanned = walk.team.scan(reducer_, running.back());
                 Value before = reducer_.combine(carry, scanned.before);
                 for (Value& value : running) value = reducer_.combine(before, value);
                 Value all = grid_.team.adjacent ? b_.fromLanes(running) : running.front();
                 walk.block.eval.define(anchor_, reducer_.narrow(all));
                 Stores(walk.block, space_.stores).write(b_.both(live, spot.live));
                 return reducer_.combine(carry, scanned.total);
               });
    });
  }

 private:
  void phase(function_ref<void(TeamWalk&, Value)> body) {
    nest_.phase(grid_.blocks(), [&](Block& block) {
      TeamWalk walk(block, grid_);
      Spot results = walk.results(b_.index(0));
      visit(block, results, [&] { body(walk, results.live); });
    });
  }

  /*! \brief The scan within a thread's vector, if that runs along the terms. */
  Values runThrough(Value terms) {
    if (!grid_.team.adjacent) return {terms};
    Values running = {b_.lane(terms, 0)};
    for (int64_t i = 1; i < lanesOf(terms); ++i)
      running.push_back(reducer_.combine(running.back(), b_.lane(terms, i)));
    return running;
  }

  /*! \brief Gives `step` each spot's terms, and what it returned for the spot before. */
  Value forTrips(TeamWalk& walk, SmallVector<gk::NodeId> roots, Value start,
                 function_ref<Value(const Spot&, Value, Value)> step) {
    Block& block = walk.block;
    gk::NodeId operand = space_.nodes[anchor_].operands.front();
    roots.push_back(operand);
    int64_t unroll = grid_.unrolledTrips();
    return b_.loop(b_.index(0), walk.tripCount(), unroll, start,
                   [&](Value trip, ValueRange carried) {
                     SmallVector<Spot> spots = walk.trips(trip, unroll);
                     preload(block, spots, roots);
                     Value carry = carried[0];
                     for (const Spot& spot : spots) {
                       visit(block, spot, [&] {
                         Value terms = reducer_.widen(block.eval.vector(operand));
                         if (spot.live)
                           terms = b_.select(spot.live, terms, reducer_.identity(terms.getType()));
                         carry = step(spot, terms, carry);
                       });
                     }
                     return Values{carry};
                   })[0];
  }

  void leaveTotal(TeamWalk& walk, Value live, const PhaseArray& totals) {
    Value own =
        forTrips(walk, {}, reducer_.identity(nothing_), [&](const Spot&, Value terms, Value sum) {
          return reducer_.combine(sum, runThrough(terms).back());
        });
    Value total = walk.team.combine(reducer_, {own})[0];
    b_.when(b_.both(walk.team.leads(), live),
            [&] { walk.inChunk(totals, walk.part).storeAligned(b_, total, lanesOf(total)); });
  }

  Value earlierChunks(TeamWalk& walk, const PhaseArray& totals) {
    int64_t lanes = grid_.results.lanes;
    Values own = b_.loop(walk.team.member(), walk.part, grid_.team.size,
                         reducer_.identity(nothing_), [&](Value chunk, ValueRange sum) {
                           Value total = walk.inChunk(totals, chunk).loadAligned(b_, lanes, lanes);
                           return Values{reducer_.combine(sum[0], total)};
                         });
    return walk.team.combine(reducer_, own)[0];
  }

  Nest& nest_;
  Ir& b_;
  const gk::Space& space_;
  gk::TeamGrid grid_;
  Reducer reducer_;
  gk::NodeId anchor_;
  Type nothing_;  //!< The type of a thread's totals.
};

}  // namespace

void emitScan(Nest& nest) { ScanSkeleton(nest).emit(); }

}  // namespace ingot::codegen::gpu
