/*!
 * \file scatter_skeleton.cc
 * \brief Scattered sums, in order and without atomics.
 *
 * A first phase copies the initial values. Then each warp owns some rows of one strip of columns,
 * and passes over all the indices, 32 at a time. It votes on which are its own and adds those in
 * order, each thread in columns that no other touches.
 */
#include "codegen/common/scalar_ops.h"
#include "codegen/gpu/spots.h"
#include "codegen/gpu/threads.h"

namespace ingot::codegen::gpu {
namespace {

using namespace mlir;

enum Dimension : unsigned { kRow, kColumn, kUpdate };
constexpr int64_t kUnroll = 4;

/*! \brief Adds one row of updates in the thread's columns. */
void addUpdate(Block& block, Spot columns, Value update) {
  Ir& b = block.b;
  const gk::Space& space = block.space;
  ArrayRef<gk::NodeId> operands = space.nodes[space.anchors.front()].operands;
  columns.dims.emplace_back(kUpdate, update);
  visit(block, columns, [&] {
    Value row = b.resize(block.eval.asIndex(operands[1]), b.indexType());
    Value offset = b.add(b.mul(row, block.eval.index(space.dims[kColumn].extent)), columns.first);
    Pointer slot = block.result(space.stores.front()).at(b, offset);
    int64_t lanes = columns.lanes.width;
    Value sum = Reducer(b, space.anchorOp())
                    .combine(slot.loadAligned(b, lanes, lanes), block.eval.vector(operands[2]));
    slot.storeAligned(b, sum, lanes);
  });
}

void addUpdates(Block& block, const gk::ScatterGrid& grid, Value warp) {
  Ir& b = block.b;
  Evaluator& eval = block.eval;
  const gk::Space& space = block.space;
  gk::NodeId indices = space.nodes[space.anchors.front()].operands[1];
  auto wide = [&](Value index) { return b.resize(index, b.getI64Type()); };
  Value inWarp = b.bitAnd(block.thread, gk::kWarpThreads - 1);
  Value firstRow = wide(b.mul(b.div(warp, eval.index(grid.strips)), eval.index(grid.rows)));
  Value strip = b.rem(warp, eval.index(grid.strips));
  Spot columns = locateOrLast(block, gk::Run(space, {kColumn}, grid.lanes),
                              b.add(b.mul(strip, gk::kWarpThreads), inWarp));

  gk::Run updates(space, {kUpdate}, 0);
  b.loop(b.index(0), eval.index(updates.count), kUnroll * gk::kWarpThreads, [&](Value first) {
    SmallVector<Spot> spots;
    for (int64_t i = 0; i < kUnroll; ++i)
      spots.push_back(
          locateOrLast(block, updates, b.add(b.add(first, inWarp), i * gk::kWarpThreads)));
    preload(block, spots, indices);
    Values votes;
    for (const Spot& spot : spots) {
      visit(block, spot, [&] {
        Value row = eval.asIndex(indices);
        Value exists =
            b.compare(Ir::Predicate::ult, row, wide(eval.index(space.dims[kRow].extent)));
        eval.reportBadIndex(b.equal(exists, 0));
        Value own =
            b.compare(Ir::Predicate::ult, b.sub(row, firstRow), wide(eval.index(grid.rows)));
        votes.push_back(ballot(b, b.both(b.both(own, exists), spot.live)));
      });
    }
    b.when(columns.live, [&] {
      b.loop(b.index(0), b.index(kUnroll), 1, [&](Value group) {
        Value vote = votes[0];
        for (int64_t i = 1; i < kUnroll; ++i) vote = b.select(b.equal(group, i), votes[i], vote);
        Value count = b.resize(mlir::math::CtPopOp::create(b, vote), b.indexType());
        b.loop(b.index(0), count, 1, vote, [&](Value, ValueRange left) {
          Value lowest = mlir::math::CountTrailingZerosOp::create(b, left[0]);
          Value start = b.add(first, b.mul(group, gk::kWarpThreads));
          addUpdate(block, columns, b.add(start, b.resize(lowest, b.indexType())));
          return Values{b.bitAnd(left[0], b.sub(left[0], 1))};
        });
      });
    });
  });
}

}  // namespace

void emitScatter(Nest& nest) {
  Ir& b = nest.b;
  const gk::Space& space = nest.space;
  gk::Run all(space, {kRow, kColumn}, nest.schedule.lanes);
  nest.phase(ceilDiv(all.count, gk::kBlockThreads), [&](Block& block) {
    gk::NodeId initial = space.nodes[space.anchors.front()].operands[0];
    forStretch(block, all, 1, initial, [&] {
      Value offset = block.eval.index(space.offsetOver(all.dims));
      Pointer slot = block.result(space.stores.front()).at(b, offset);
      slot.storeAligned(b, block.eval.vector(initial), all.lanes);
    });
  });
  if (space.dims[kUpdate].extent == 0) return;
  gk::ScatterGrid grid(space, nest.schedule);
  nest.phase(grid.blocks(), [&](Block& block) {
    Value warp =
        b.div(b.add(b.mul(block.index, gk::kBlockThreads), block.thread), gk::kWarpThreads);
    b.when(b.less(warp, block.eval.index(grid.warps)), [&] { addUpdates(block, grid, warp); });
  });
}

}  // namespace ingot::codegen::gpu
