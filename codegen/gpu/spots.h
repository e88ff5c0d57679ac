/*!
 * \file spots.h
 * \brief The places where a thread works: it loads at several of them before it computes at any.
 */
#pragma once

#include "codegen/gpu/nest.h"

namespace ingot::codegen::gpu {

/*! \brief A position in some dimensions, and the values that the thread has there already. */
struct Spot {
  llvm::SmallVector<std::pair<unsigned, mlir::Value>, 2> dims;
  Lanes lanes;        //!< With a width of zero if vectors run along none of these dimensions.
  mlir::Value first;  //!< The position of the first lane.
  /*! \brief False if the spot only stands in for one past the end, and must have no effect. */
  mlir::Value live;
  llvm::MapVector<gk::NodeId, mlir::Value> known;
};

/*! \brief The spot of one vector of a run. */
Spot locate(Block& block, const gk::Run& run, mlir::Value position);

/*! \brief The same for a position that may be past the end, which the last vector stands in for.
 * Threads then need no branch, and all of them reach every shuffle and barrier. */
Spot locateOrLast(Block& block, const gk::Run& run, mlir::Value position);

/*! \brief Runs `body` with the spot's dimensions bound and its values defined. */
void visit(Block& block, const Spot& spot, llvm::function_ref<void()> body);

/*! \brief Makes the loads that `roots` need at all spots, so that they are under way together. */
void preload(Block& block, llvm::MutableArrayRef<Spot> spots, llvm::ArrayRef<gk::NodeId> roots);

/*! \brief Runs `body` on each vector of the block's stretch of a run, `unroll` to a thread. */
void forStretch(Block& block, const gk::Run& run, int64_t unroll, llvm::ArrayRef<gk::NodeId> roots,
                llvm::function_ref<void()> body);

}  // namespace ingot::codegen::gpu
