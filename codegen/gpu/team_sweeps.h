/*!
 * \file team_sweeps.h
 * \brief The sweeps of a team over its terms.
 */
#pragma once

#include "codegen/common/reductions.h"
#include "codegen/gpu/spots.h"
#include "codegen/gpu/team.h"
#include "dialects/kernel/holding.h"

namespace ingot::codegen::gpu {

/*! \brief A thread's place in a `gk::TeamGrid`. */
class TeamWalk {
 public:
  TeamWalk(Block& block, const gk::TeamGrid& grid);

  /*! \brief The team's results in one of its rounds. */
  Spot results(mlir::Value round) const;

  /*! \brief The thread's spots in `count` trips, from one that a loop gives or that is constant. */
  llvm::SmallVector<Spot> trips(mlir::Value first, int64_t count) const;
  /*! \brief The number of trips through the block's chunk. */
  mlir::Value tripCount() const;

  /*! \brief The place of the current results in an array with a row for each chunk. */
  Pointer inChunk(const PhaseArray& array, mlir::Value chunk) const;

  Block& block;
  const gk::TeamGrid& grid;
  Team team;
  mlir::Value tile;
  mlir::Value part;
};

/*! \brief Emits within one phase, at the bound results. */
class TeamSweeps {
 public:
  /*! \param live Whether the team has results, and does not just stand in; null if it always has.
   */
  TeamSweeps(TeamWalk& walk, llvm::ArrayRef<gk::Sweep> sweeps, mlir::Value live);

  /*! \brief Makes one sweep, and gives every member the total of each of its reductions. */
  Values run(size_t sweep);

  /*! \brief For each trip in turn, the sums across the rows that the sweeps add to. */
  Values crossSums;

 private:
  Values overTrips(const Reductions& reductions, size_t sweep);
  Values overRest(const Reductions& reductions, size_t sweep, Values sums);
  Values step(const Reductions& reductions, size_t sweep, llvm::MutableArrayRef<Spot> spots,
              mlir::Value trip, Values sums);
  Pointer sharedSlot(size_t held, mlir::Value trip) const;

  TeamWalk& walk_;
  Block& block_;
  Ir& b_;
  const gk::TeamGrid& grid_;
  llvm::ArrayRef<gk::Sweep> sweeps_;
  mlir::Value live_;
  gk::Holding holding_;
  llvm::SmallVector<Spot> unrolled_;   //!< Every trip, where values are held in registers.
  llvm::SmallVector<Pointer> shared_;  //!< For each value that is held there.
};

}  // namespace ingot::codegen::gpu
