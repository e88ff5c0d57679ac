/*!
 * \file transpose_skeleton.cc
 * \brief Elementwise work whose operands are contiguous along another dimension than its results.
 *
 * A block reads one tile along the dimension that those operands follow, leaves it in shared
 * memory, and runs the rest of the body along the rows of the results. The tile's longer side is
 * padded by one element, so that neither direction keeps to one bank.
 */
#include "codegen/common/elements.h"
#include "codegen/gpu/spots.h"
#include "codegen/gpu/stores.h"
#include "codegen/gpu/threads.h"

namespace ingot::codegen::gpu {
namespace {

using namespace mlir;

/*! \brief The part of one dimension that a tile covers. */
struct Side {
  unsigned dim;
  int64_t length;
  int64_t stride;  //!< In shared memory.
  Value start;
};

/*! \brief A thread's vectors of a tile, and where each is in shared memory. */
struct Share {
  SmallVector<Spot> spots;
  Values places;
};

Share shareOf(Block& block, const Side& outer, const Side& inner, int64_t lanes) {
  Ir& b = block.b;
  Share share;
  int64_t inRow = inner.length / lanes;
  for (int64_t first = 0; first < inRow * outer.length; first += gk::kBlockThreads) {
    Value vector = b.add(block.thread, first);
    Value row = b.div(vector, inRow);
    Value column = b.mul(b.rem(vector, inRow), lanes);
    share.places.push_back(b.add(b.mul(row, outer.stride), b.mul(column, inner.stride)));
    Spot& spot = share.spots.emplace_back();
    auto clamped = [&](const Side& side, Value within, int64_t width) {
      const gk::Expr& extent = block.space.dims[side.dim].extent;
      Value position = b.add(side.start, within);
      if (exactDiv(extent, side.length)) return position;
      spot.live = b.both(spot.live, b.less(position, block.eval.index(extent)));
      return b.min(position, block.eval.index(extent - width));
    };
    spot.dims.emplace_back(outer.dim, clamped(outer, row, 1));
    spot.first = clamped(inner, column, lanes);
    spot.lanes = {.dim = inner.dim, .width = lanes, .aligned = true};
  }
  return share;
}

void turnTile(Block& block, const gk::TileGrid& grid) {
  Ir& b = block.b;
  Evaluator& eval = block.eval;
  const gk::Space& space = block.space;
  Value rest = b.div(block.index, eval.index(grid.along));
  bool isTall = grid.height >= grid.width;
  Side rows{grid.turned.across, grid.height, isTall ? 1 : grid.width + 1,
            b.mul(b.rem(rest, eval.index(grid.down)), grid.height)};
  Side columns{static_cast<unsigned>(space.dims.size() - 1), grid.width,
               isTall ? grid.height + 1 : 1,
               b.mul(b.rem(block.index, eval.index(grid.along)), grid.width)};
  eval.bindAll(grid.others, b.div(rest, eval.index(grid.down)));

  ArrayRef<gk::NodeId> values = grid.turned.values;
  SmallVector<Pointer> tiles;
  for (gk::NodeId id : values) {
    tiles.push_back(block.shared(registerType(space.nodes[id].element()),
                                 grid.height * grid.width + std::min(grid.height, grid.width)));
  }
  Share read = shareOf(block, columns, rows, grid.readLanes);
  preload(block, read.spots, values);
  for (auto [spot, place] : llvm::zip(read.spots, read.places)) {
    visit(block, spot, [&] {
      for (auto [id, tile] : llvm::zip(values, tiles)) {
        Value vector = eval.vector(id);
        for (int64_t i = 0; i < grid.readLanes; ++i)
          tile.at(b, b.add(place, i * rows.stride)).store(b, b.lane(vector, i));
      }
    });
  }

  // The other operands are under way while the block waits for its tile.
  Share written = shareOf(block, rows, columns, grid.writeLanes);
  for (gk::NodeId id : values) {
    Value unknown = b.zero(withLanes(registerType(space.nodes[id].element()), grid.writeLanes));
    for (Spot& spot : written.spots) spot.known[id] = unknown;
  }
  // A gather may take its indices from the tile.
  auto gathers = [](const gk::Node& node) { return node.kind == gk::Node::Kind::kGather; };
  if (llvm::none_of(space.nodes, gathers)) preload(block, written.spots, rootsOf(space.stores));
  barrier(b);
  for (auto [spot, place] : llvm::zip(written.spots, written.places)) {
    for (auto [id, tile] : llvm::zip(values, tiles)) {
      spot.known[id] = b.fromLanes(llvm::map_to_vector(llvm::seq(grid.writeLanes), [&](int64_t i) {
        return tile.at(b, b.add(place, i * columns.stride)).load(b, 0);
      }));
    }
    visit(block, spot, [&] { Stores(block, space.stores).write(spot.live); });
  }
}

}  // namespace

void emitTranspose(Nest& nest) {
  gk::TileGrid grid(nest.space, nest.schedule);
  nest.phase(grid.blocks, [&](Block& block) { turnTile(block, grid); });
}

}  // namespace ingot::codegen::gpu
