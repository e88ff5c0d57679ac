/*!
 * \file loop_skeleton.cc
 * \brief Elementwise work: each task takes a stretch of the results, in memory order.
 */
#include "codegen/cpu/loops.h"
#include "codegen/cpu/stores.h"

namespace ingot::codegen::cpu {

void emitLoop(Nest& nest) {
  gk::Blocks blocks(nest.space, nest.space.allDims(), nest.schedule);
  nest.phase(blocks.count(), [&](Task& task) {
    Stores stores(task, /*mayStream=*/true);
    Span units = piecesOf(task, {task.begin, task.end}, blocks.unitsPerBlock, blocks.units);
    forUnits(task, blocks, units, stores.needsAligning(), {}, [&](mlir::ValueRange) {
      stores.emitVector();
      return Values();
    });
  });
}

}  // namespace ingot::codegen::cpu
