/*!
 * \file loop_skeleton.cc
 * \brief Elementwise work: each task takes a stretch of the results, in memory order.
 */
#include "codegen/common/elements.h"
#include "codegen/cpu/loops.h"
#include "codegen/cpu/prefetch.h"
#include "codegen/cpu/stores.h"
#include "dialects/kernel/stencil.h"
#include "dialects/kernel/tables.h"

namespace ingot::codegen::cpu {

namespace {

constexpr int64_t kLongTable = 2048;

void fillTable(Task& task, const gk::Table& table) {
  const gk::Space& space = task.space;
  const gk::Node& node = space.nodes[table.node];
  const gk::Expr& extent = space.dims[table.dim].extent;
  // A cast has rounded already, so a long table of those loses nothing by taking half the cache.
  bool narrow = node.value.getDefiningOp<gk::CastOp>() && extent.constantPart() > kLongTable;
  Pointer entries =
      task.scratch(narrow ? storageType(node.element()) : registerType(node.element()), extent);
  forVectors(task, {table.dim}, {task.b.index(0), task.extent(table.dim)}, [&] {
    mlir::Value value = task.eval.vector(table.node);
    entries.at(task.b, task.eval.index(space.variable(table.dim)))
        .store(task.b, narrow ? encode(task.b, value, node.element()) : value);
  });
  task.eval.tabulate(table.node, table.dim, entries);
}

}  // namespace

void emitLoop(Nest& nest) {
  if (isStencil(nest.space)) return emitStencil(nest);
  gk::Blocks blocks(nest.space, nest.space.allDims(), nest.schedule);
  nest.phase(blocks.count(), nest.elements(), [&](Task& task) {
    for (const gk::Table& table : findTables(task.space)) fillTable(task, table);
    Stores stores(task, /*mayStream=*/true);
    Span units = piecesOf(task, {task.begin, task.end}, blocks.unitsPerBlock, blocks.units);
    forUnits(task, blocks, units, stores.needsAligning(), {}, [&](mlir::ValueRange) {
      prefetchAhead(task);
      stores.emitVector();
      return Values();
    });
  });
}

}  // namespace ingot::codegen::cpu
