/*!
 * \file reduction_skeleton.cc
 * \brief Chains of reductions along rows, along columns, or both at once.
 *
 * Along rows, a team's members are neighbours and read one row; short rows have small teams,
 * several to a warp. Along columns, neighbouring threads belong to different teams, so a warp still
 * reads adjacent memory. Unsplit, a team makes every sweep and holds what it has read. Split, each
 * sweep is a phase whose blocks leave partial results, which the next phase merges. With sums
 * across the rows as well, a team takes several rows in turn, and each block leaves one row of
 * partial sums.
 */
#include "codegen/common/elements.h"
#include "codegen/gpu/merge.h"
#include "codegen/gpu/stores.h"
#include "codegen/gpu/team_sweeps.h"
#include "codegen/gpu/threads.h"
#include "dialects/kernel/launch.h"

namespace ingot::codegen::gpu {
namespace {

using namespace mlir;
using gk::NodeId;

class ReductionSkeleton {
 public:
  explicit ReductionSkeleton(Nest& nest)
      : nest_(nest),
        b_(nest.b),
        space_(nest.space),
        grid_(space_, nest.schedule),
        sweeps_(planSweeps(space_)) {}

  void emitWhole() {
    nest_.phase(grid_.blocks(), [&](Block& block) {
      TeamWalk walk(block, grid_);
      sweepAll(walk, b_.index(0), {});
    });
  }

  void emitWithColumns() {
    gk::Expr length = space_.countOver(grid_.terms.dims);
    SmallVector<PhaseArray> partials = allocate(space_.crossAnchors, length * grid_.tiles);
    nest_.phase(grid_.blocks(), [&](Block& block) {
      TeamWalk walk(block, grid_);
      Reductions crossing(block.eval, space_.crossAnchors);
      int64_t trips = grid_.trips.constantPart();
      Values sums;
      for (int64_t trip = 0; trip < trips; ++trip) sums.append(crossing.start(grid_.lanes()));
      sums =
          b_.loop(b_.index(0), block.eval.index(grid_.rounds), 1, sums,
                  [&](Value round, ValueRange carried) { return sweepAll(walk, round, carried); });

      // The threads with the same place in their teams have the same columns.
      Team column(block, {grid_.team.teams(), /*adjacent=*/false});
      sums = column.combine(crossing.reducers(), sums);
      Value row = b_.mul(walk.tile, block.eval.index(length));
      for (auto [trip, spot] : llvm::enumerate(walk.trips(b_.index(0), trips))) {
        visit(block, spot, [&] {
          Value at = b_.add(row, block.eval.index(space_.offsetOver(grid_.terms.dims)));
          b_.when(b_.both(column.leads(), spot.live), [&] {
            for (auto [i, array] : llvm::enumerate(partials)) {
              block.global(array).at(b_, at).storeAligned(b_, sums[trip * partials.size() + i],
                                                          grid_.lanes());
            }
          });
        });
      }
    });
    emitMerge(nest_,
              {gk::Run(space_, grid_.terms.dims, 1), grid_.tiles, space_.crossAnchors, partials},
              [&](Block& block) { Stores(block, space_.crossStores).write(); });
  }

  void emitSplit() {
    // The results of the rows wait for a last sweep that still reads what they overwrite.
    bool storesEarly = sweeps_.back().reductions.empty() &&
                       !overwritesAny(neededNodes(space_, sweeps_.back().roots(space_)));
    size_t storing = sweeps_.size() - (storesEarly ? 2 : 1);
    gk::Run results(space_, grid_.results.dims, std::min<int64_t>(grid_.results.lanes, 1));
    for (auto [position, sweep] : llvm::enumerate(sweeps_)) {
      SmallVector<PhaseArray> partials = allocate(sweep.reductions, results.count * grid_.parts);
      nest_.phase(grid_.blocks(), [&](Block& block) { sweepChunk(block, position, partials); });
      if (partials.empty() && position != storing) continue;

      bool isReadLater = position + 1 < sweeps_.size();
      SmallVector<PhaseArray> totals;
      if (isReadLater) totals = allocate(sweep.reductions, results.count);
      emitMerge(nest_, {results, grid_.parts, sweep.reductions, partials}, [&](Block& block) {
        for (auto [id, array] : llvm::zip(sweep.reductions, totals))
          totalAt(block, array).storeAligned(b_, block.eval.value(id), 1);
        if (position != storing) return;
        defineFinished(block);
        Stores(block, rowStores(space_)).write();
      });
      for (auto [id, array] : llvm::zip(sweep.reductions, totals))
        finished_.emplace_back(id, array);
    }
  }

 private:
  SmallVector<PhaseArray> allocate(ArrayRef<NodeId> anchors, const gk::Expr& count) {
    return llvm::map_to_vector(anchors, [&](NodeId id) {
      return nest_.allocate(registerType(space_.nodes[id].element()), count);
    });
  }

  /*! \brief Whether a result of the rows is stored over what one of these nodes loads. */
  bool overwritesAny(const llvm::BitVector& nodes) const {
    return llvm::any_of(rowStores(space_), [&](const gk::Store* store) {
      std::optional<unsigned> operand = gk::overwrittenOperand(nest_.kernel, store->result);
      return operand && llvm::any_of(nodes.set_bits(), [&](NodeId id) {
               return space_.nodes[id].value == nest_.kernel.getBody()->getArgument(*operand);
             });
    });
  }

  Values sweepAll(TeamWalk& walk, Value round, Values crossSums) {
    Block& block = walk.block;
    Spot results = walk.results(round);
    visit(block, results, [&] {
      TeamSweeps sweeps(walk, sweeps_, results.live);
      sweeps.crossSums = crossSums;
      for (auto [position, sweep] : llvm::enumerate(sweeps_)) {
        for (auto [id, total] : llvm::zip(sweep.reductions, sweeps.run(position)))
          block.eval.define(id, total);
      }
      crossSums = sweeps.crossSums;
      Stores stores(block, rowStores(space_));
      // Every thread must have read what one of them is about to overwrite.
      if (overwritesAny(llvm::BitVector(space_.nodes.size(), true))) barrier(b_);
      stores.write(b_.both(walk.team.leads(), results.live));
    });
    return crossSums;
  }

  Pointer totalAt(Block& block, const PhaseArray& array) {
    return block.global(array).at(b_, block.eval.index(space_.offsetOver(grid_.results.dims)));
  }

  void defineFinished(Block& block) {
    int64_t lanes = block.eval.width();
    for (const auto& [id, array] : finished_)
      block.eval.define(id, totalAt(block, array).loadAligned(b_, lanes, lanes));
  }

  void sweepChunk(Block& block, size_t sweep, ArrayRef<PhaseArray> partials) {
    // Every other sweep goes backwards, and so begins with what the last one has left in L2.
    if (sweep % 2 == 1) block.index = b_.sub(block.eval.index(grid_.blocks() - 1), block.index);
    TeamWalk walk(block, grid_);
    Spot results = walk.results(b_.index(0));
    visit(block, results, [&] {
      defineFinished(block);
      Values totals = TeamSweeps(walk, sweeps_, results.live).run(sweep);
      b_.when(b_.both(walk.team.leads(), results.live), [&] {
        for (auto [array, total] : llvm::zip(partials, totals))
          walk.inChunk(array, walk.part).storeAligned(b_, total, lanesOf(total));
      });
    });
  }

  Nest& nest_;
  Ir& b_;
  const gk::Space& space_;
  gk::TeamGrid grid_;
  SmallVector<gk::Sweep> sweeps_;
  SmallVector<std::pair<NodeId, PhaseArray>> finished_;  //!< Results of earlier phases.
};

}  // namespace

void emitReduction(Nest& nest) {
  ReductionSkeleton skeleton(nest);
  if (nest.schedule.skeleton == gk::Skeleton::RowColumn) return skeleton.emitWithColumns();
  nest.schedule.split ? skeleton.emitSplit() : skeleton.emitWhole();
}

}  // namespace ingot::codegen::gpu
