/*!
 * \file schedule.cc
 * \brief A schedule as plain data, and the tiles and tasks that follow from it.
 */
#include "dialects/kernel/schedule.h"

#include "dialects/kernel/transposition.h"

namespace ingot::gk {
namespace {

using namespace mlir;

// The accumulators of a tile stay in the first-level cache.
constexpr int64_t kTileColumns = 4096;
// A vector accumulator takes at most this many terms from the short rows of one block.
constexpr int64_t kMaxSummedRows = 512;
// Each chunk writes a row of partial results, which must be little beside what it reads.
constexpr int64_t kMinChunkRows = 128;
constexpr int64_t kMinCrossRows = 32;
constexpr int64_t kMaxChunks = 64;
// A longer row hides the wait between its sweeps, and a batch of them leaves the first-level cache.
constexpr int64_t kMaxBatchedLength = 224;
constexpr int64_t kMinBatchedRows = 4;
// Up to here, a load and a shuffle pull one column out of the rows.
constexpr int64_t kMaxUnrolledLength = 4;
// The column skeleton sums the inner elements of a column in one vector accumulator.
constexpr int64_t kMaxInnerElements = 4096;

}  // namespace

Schedule Schedule::from(ScheduleAttr attr) {
  return {attr.getSkeleton(), attr.getLanes(),  attr.getGrain(),
          attr.getSplit(),    attr.getStream(), attr.getTeam()};
}

ScheduleAttr Schedule::toAttr(MLIRContext* context) const {
  return ScheduleAttr::get(context, skeleton, lanes, grain, split, stream, team);
}

SmallVector<Skeleton, 2> skeletonsFor(const Space& space) {
  Operation* anchor = space.anchorOp();
  if (!anchor) {
    if (findTransposition(space)) return {Skeleton::Loop, Skeleton::Transpose};
    return {Skeleton::Loop};
  }
  if (space.attends) return {Skeleton::Attention};
  if (isa<MatMulOp>(anchor)) return {Skeleton::Contraction};
  if (isa<ScanOp>(anchor)) return {Skeleton::Scan};
  if (isa<ScatterOp>(anchor)) return {Skeleton::Scatter};
  if (!space.crossAnchors.empty()) return {Skeleton::RowColumn};
  if (!space.dims.back().reduced) return {Skeleton::Column};
  if (!space.dimsThatAre(false).empty()) {
    ColumnTiling tiling(space, {});
    int64_t inner = space.countOver(tiling.inner).asConstant().value_or(INT64_MAX);
    if (!tiling.rows.empty() && inner <= kMaxInnerElements) {
      return {Skeleton::Row, Skeleton::Column};
    }
  }
  return {Skeleton::Row};
}

Blocks::Blocks(const Space& space, ArrayRef<unsigned> dims, const Schedule& schedule) : dims(dims) {
  int64_t row = space.dims[dims.back()].extent.asConstant().value_or(INT64_MAX);
  wholeRows = row <= schedule.grain;
  units = space.countOver(wholeRows ? dims.drop_back() : dims);
  if (!wholeRows) {
    unitsPerBlock = llvm::divideCeilSigned(schedule.grain, schedule.lanes) * schedule.lanes;
    return;
  }
  unitsPerBlock = schedule.grain / std::max<int64_t>(row, 1);
  if (space.dims[dims.back()].reduced) unitsPerBlock = std::min(unitsPerBlock, kMaxSummedRows);
}

ColumnTiling::ColumnTiling(const Space& space, const Schedule& schedule)
    : outer(space.dimsThatAre(false)) {
  column = outer.pop_back_val();
  for (unsigned dim : space.dimsThatAre(true)) (dim < column ? rows : inner).push_back(dim);

  const Expr& columns = space.dims[column].extent;
  int64_t perColumn = std::max<int64_t>(space.countOver(inner).asConstant().value_or(1), 1);
  int64_t most = std::clamp<int64_t>(schedule.grain / perColumn, 1, kTileColumns);
  tileColumns = most;
  if (int64_t known = columns.asConstant().value_or(0)) {
    tileColumns = llvm::divideCeilSigned(known, llvm::divideCeilSigned(known, most));
  }
  if (inner.empty())
    tileColumns = llvm::divideCeilSigned(tileColumns, schedule.lanes) * schedule.lanes;
  tiles = ceilDiv(columns, tileColumns);

  chunkRows = space.countOver(rows);
  chunks = 1;
  if (!schedule.split) return;
  int64_t fewest = std::max(llvm::divideCeilSigned(kMinChunkRows, perColumn),
                            schedule.grain / (tileColumns * perColumn));
  chunkRows = max(ceilDiv(chunkRows, kMaxChunks), fewest);
  chunks = ceilDiv(space.countOver(rows), chunkRows);
}

bool hasTinyRows(const Space& space) {
  size_t rank = space.dims.size();
  if (rank < 2 || space.reducedDims() != uint64_t{1} << (rank - 1) || !space.crossAnchors.empty())
    return false;
  int64_t length = space.dims.back().extent.asConstant().value_or(0);
  return length >= 1 && length <= kMaxUnrolledLength &&
         space.dims[rank - 2].extent.asConstant().value_or(INT64_MAX) >= 2 * kMaxUnrolledLength;
}

int64_t rowsInBatch(const Space& space, const Schedule& schedule) {
  SmallVector<unsigned> rows = space.dimsThatAre(false);
  int64_t length = space.countOver(space.dimsThatAre(true)).asConstant().value_or(INT64_MAX);
  if (schedule.split || rows.empty() || length > kMaxBatchedLength ||
      space.dims[rows.back()].extent.asConstant().value_or(INT64_MAX) < kMinBatchedRows) {
    return 1;
  }
  // One sweep with nothing after it has nothing to wait for.
  auto follows = [](const Node& node) {
    return node.kind == Node::Kind::kCompute && node.stage > 0;
  };
  if (llvm::none_of(space.nodes, follows)) return 1;
  return length <= 32 ? 32 : 16;
}

RowChunks::RowChunks(const Space& space, const Schedule& schedule) {
  Expr all = space.countOver(space.dimsThatAre(false));
  Expr inGrain = floorDiv(schedule.grain, max(space.countOver(space.dimsThatAre(true)), 1));
  rows = min(max(max(ceilDiv(all, kMaxChunks), inGrain), kMinCrossRows), ColumnTiling::kBlockRows);
  count = ceilDiv(all, rows);
}

}  // namespace ingot::gk
