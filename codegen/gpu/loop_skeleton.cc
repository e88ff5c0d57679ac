/*!
 * \file loop_skeleton.cc
 * \brief Elementwise work: each block takes a stretch of the results, in memory order.
 */
#include "codegen/gpu/spots.h"
#include "codegen/gpu/stores.h"

namespace ingot::codegen::gpu {

void emitLoop(Nest& nest) {
  const gk::Space& space = nest.space;
  gk::LoopGrid grid(space, nest.schedule);
  nest.phase(grid.blocks, [&](Block& block) {
    forStretch(block, gk::Run(space, space.allDims(), grid.lanes), grid.unroll,
               rootsOf(space.stores), [&] { Stores(block, space.stores).write(); });
  });
}

}  // namespace ingot::codegen::gpu
