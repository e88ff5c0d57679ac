/*!
 * \file grid.cc
 * \brief How a schedule spreads a space over the blocks and threads of a GPU.
 */
#include "dialects/kernel/grid.h"

#include "dialects/index_map.h"
#include "dialects/kernel/launch.h"
#include "dialects/kernel/sweeps.h"

namespace ingot::gk {
namespace {

using namespace mlir;

// An H100 moves 25 kB for each multiprocessor in a microsecond, which is about one trip to busy
// memory. With this much under way in each thread, a quarter of its threads are enough for that.
constexpr int64_t kBytesInFlight = 64;
constexpr int64_t kMaxUnroll = 16;
// Of an unrolled body. Arithmetic this long hides the wait by itself.
constexpr int64_t kMaxUnrolledInstructions = 1024;
constexpr int64_t kMaxParts = 4096;
// A thread adds this many rows to its sums across the rows, at most, in float32.
constexpr int64_t kMaxRounds = 256;
constexpr int64_t kTileBytes = 20 << 10;
constexpr int64_t kScatterWarps = 4096;

int64_t ceilPowerOfTwo(const Expr& extent, int64_t most) {
  double size = std::clamp(assumedValue(extent), 1.0, static_cast<double>(most));
  return static_cast<int64_t>(llvm::PowerOf2Ceil(static_cast<uint64_t>(size)));
}

}  // namespace

int64_t dividingLanes(const Expr& extent, int64_t most) {
  while (most > 1 && !exactDiv(extent, most)) most /= 2;
  return most;
}

Space flatten(Space space) {
  Shape extents = llvm::map_to_vector<4>(space.dims, [](const Dim& dim) { return dim.extent; });
  space.dims = {{product(extents)}};
  Shape coordinates = delinearize(space.variable(0), extents);
  auto update = [&](Expr& offset) {
    offset = recombine(offset.replace([&](const AtomData& atom) {
      bool isLoop = atom.kind == AtomData::Kind::kIndex && atom.id < kDataIndex;
      return isLoop ? std::optional(coordinates[atom.id]) : std::nullopt;
    }));
  };
  for (Node& node : space.nodes) {
    update(node.offset);
    llvm::for_each(node.positions, update);
    node.dims = node.dims != 0 ? 1 : 0;
  }
  for (Store& store : space.stores) store.offset = space.variable(0);
  return space;
}

Run::Run(const Space& space, ArrayRef<unsigned> dims, int64_t mostLanes)
    : dims(dims), count(space.countOver(dims)) {
  if (mostLanes == 0 || dims.empty()) return;
  const Expr& extent = space.dims[dims.back()].extent;
  lanes = space.dims.size() == 1 ? mostLanes : dividingLanes(extent, mostLanes);
  count = space.countOver(dims.drop_back()) * floorDiv(extent, lanes);
  if (space.dims.size() == 1) rest = mod(extent, lanes);
}

LoopGrid::LoopGrid(const Space& space, const Schedule& schedule)
    : flat(space.dims.size() > 1 && !exactDiv(space.dims.back().extent, schedule.lanes)),
      lanes(schedule.lanes),
      unroll(std::clamp<int64_t>(schedule.grain / (kBlockThreads * lanes), 1, kMaxUnroll)),
      blocks(ceilDiv(space.countOver(space.allDims()), kBlockThreads * lanes * unroll)) {}

TileGrid::TileGrid(const Space& space, const Schedule& schedule)
    : turned(findTransposition(space).value_or(Transposition())), others(space.allDims()) {
  others.pop_back();
  llvm::erase(others, turned.across);
  int64_t bytes = 0;
  for (NodeId id : turned.values) bytes += 4 * registersOf(space.nodes[id]);
  int64_t widest = 2;
  for (NodeId id : turned.loads) widest = std::max(widest, bytesOf(space.nodes[id].element()));
  auto area = static_cast<int64_t>(llvm::bit_floor<uint64_t>(
      std::max(std::min(schedule.grain, kTileBytes / std::max<int64_t>(bytes, 1)), kBlockThreads)));

  // As square as the extents allow.
  const Expr& rows = space.dims[turned.across].extent;
  const Expr& columns = space.dims.back().extent;
  int64_t side = int64_t{1} << llvm::Log2_64(area) / 2;
  height = ceilPowerOfTwo(rows, area / ceilPowerOfTwo(columns, side));
  width = area / height;
  readLanes = dividingLanes(rows, std::min({kAccessBytes / widest, height, area / kBlockThreads}));
  writeLanes = dividingLanes(columns, std::min({schedule.lanes, width, area / kBlockThreads}));
  sharedBytes = (area + std::min(height, width)) * bytes;
  down = ceilDiv(rows, height);
  along = ceilDiv(columns, width);
  blocks = space.countOver(others) * down * along;
}

TeamGrid::TeamGrid(const Space& space, const Schedule& schedule) : split(schedule.split) {
  SmallVector<unsigned> kept = space.dimsThatAre(false);
  SmallVector<unsigned> reduced = space.dimsThatAre(true);
  team = {std::max<int64_t>(schedule.team, 1), schedule.skeleton != Skeleton::Column};
  if (schedule.skeleton == Skeleton::Scan) {
    kept = {0, 2};
    reduced = {1};
    team.adjacent = space.dims[2].extent == 1;
  }
  // Results are neighbours in memory only if no terms lie between them.
  int64_t across = space.dims.back().reduced ? 1 : schedule.lanes;
  results = Run(space, kept, team.adjacent ? 0 : across);
  terms = Run(space, reduced, team.adjacent ? schedule.lanes : 0);
  unroll = unrollFor(space, (team.adjacent ? reduced : kept).back(), lanes());

  int64_t perTrip = kBlockThreads * lanes();
  chunk = terms.count;
  trips = ceilDiv(chunk, team.size);
  parts = 1;
  if (schedule.split) {
    Expr steps = max(ceilDiv(terms.count, team.size * unroll * kMaxParts),
                     llvm::divideCeilSigned(schedule.grain, perTrip * unroll));
    trips = steps * unroll;
    chunk = trips * team.size;
    parts = max(ceilDiv(terms.count, chunk), 1);
  }
  rounds = 1;
  if (schedule.skeleton == Skeleton::RowColumn) {
    Expr inGrain = floorDiv(schedule.grain, max(space.countOver(reduced), 1) * team.teams());
    rounds =
        min(max(max(ceilDiv(results.count, team.teams() * kMaxParts), inGrain), 1), kMaxRounds);
  }
  tiles = ceilDiv(results.count, rounds * team.teams());
}

TeamShape mergingTeam(const Expr& results, const Expr& parts) {
  // With many results, eight neighbours fill a sector, and there are still blocks enough.
  int64_t neighbours = ceilPowerOfTwo(floorDiv(results, 128), 8);
  Expr wanted = parts.asConstant() ? ceilDiv(parts, 4) : kBlockThreads;
  return {ceilPowerOfTwo(wanted, kBlockThreads / neighbours), false};
}

ScatterGrid::ScatterGrid(const Space& space, const Schedule& schedule) {
  const Expr& columns = space.dims[1].extent;
  lanes = dividingLanes(columns, ceilPowerOfTwo(ceilDiv(columns, kWarpThreads), schedule.lanes));
  strips = ceilDiv(columns, kWarpThreads * lanes);
  // Every warp passes over all the indices, so more than the machine holds would not pay.
  Expr all = max(space.dims[0].extent, 1);
  rows = ceilDiv(all, max(floorDiv(kScatterWarps, max(strips, 1)), 1));
  warps = ceilDiv(all, rows) * strips;
}

int64_t registersOf(const Node& node) { return bytesOf(node.element()) == 8 ? 2 : 1; }

int64_t unrollFor(const Space& space, unsigned dim, int64_t lanes) {
  uint64_t all = 0;
  for (const Node& node : space.nodes) all |= node.dims;
  int64_t bytes = 0;
  int64_t instructions = 0;
  for (const Node& node : space.nodes) {
    instructions += instructionsOf(node) * (node.variesAlong(dim) ? lanes : 1);
    // What is broadcast comes from the cache.
    if (node.kind == Node::Kind::kLoad && node.dims == all)
      bytes += bytesOf(node.element()) * lanes;
  }
  int64_t wanted = std::min(kBytesInFlight / std::max(bytes, lanes * 4 * (bytes == 0)),
                            kMaxUnrolledInstructions / std::max<int64_t>(instructions, 1));
  // Each load takes an address, so only the narrowest are worth so many.
  int64_t most = bytes > 0 && bytes <= 2 ? kMaxUnroll : kMaxUnroll / 2;
  return static_cast<int64_t>(llvm::bit_floor<uint64_t>(std::clamp<int64_t>(wanted, 1, most)));
}

}  // namespace ingot::gk
