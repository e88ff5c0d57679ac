/*!
 * \file holding.h
 * \brief What a GPU thread holds from one sweep over its terms to the next, and where.
 */
#pragma once

#include "dialects/kernel/grid.h"
#include "dialects/kernel/sweeps.h"

namespace ingot::gk {

struct Holding {
  enum class Place : uint8_t {
    kNowhere,    //!< Each sweep reads its operands again.
    kRegisters,  //!< Every trip is unrolled, and nothing is loaded or computed twice.
    kShared,     //!< Loaded elements wait in shared memory, in their stored type.
  };
  struct Held {
    NodeId id;
    size_t sweep;  //!< The first that has it.
  };

  Place place = Place::kNowhere;
  llvm::SmallVector<Held> values;
  int64_t registers = 0;  //!< Of each thread, with its sums across the rows.
  int64_t sharedBytes = 0;

  Holding(const Space& space, const TeamGrid& grid, llvm::ArrayRef<Sweep> sweeps);
};

/*! \brief The most registers that each lane keeps all through one sweep: its totals and, along
 * columns, what is the same in every row. */
int64_t steadyRegisters(const Space& space, const TeamGrid& grid, llvm::ArrayRef<Sweep> sweeps);

/*! \brief Whether a block has the registers for a row and for its sums across the rows, if any. */
bool fitsBlock(const Space& space);

}  // namespace ingot::gk
