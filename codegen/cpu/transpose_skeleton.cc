/*!
 * \file transpose_skeleton.cc
 * \brief Elementwise work whose operands are contiguous along another dimension than its results.
 *
 * A task turns a tile of each such operand, or of a value computed from several, into scratch, and
 * then runs the rest of the body along the rows of the results. Meanwhile it prefetches the next
 * tile, whose short pieces no hardware prefetcher would follow.
 */
#include "codegen/common/elements.h"
#include "codegen/cpu/loops.h"
#include "codegen/cpu/stores.h"
#include "codegen/cpu/tile.h"
#include "dialects/kernel/transposition.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;
using gk::Expr;

// Tried from 16 to 400 KiB on NCHW and NHWC activations: pieces of under 256 bytes, read or
// written, cost more than leaving the first-level cache does.
constexpr int64_t kTileBytes = int64_t{128} << 10;
constexpr int64_t kMaxTileLength = 1024;
constexpr int64_t kRunLength = 1024;
constexpr int64_t kMinPieceBytes = 256;

/*! \brief The length that cuts an extent into equal tiles of at most about `most`. */
int64_t tileLength(const Expr& extent, int64_t most, int64_t multiple) {
  int64_t known = std::max<int64_t>(extent.asConstant().value_or(most), 1);
  int64_t even = llvm::divideCeilSigned(known, llvm::divideCeilSigned(known, most));
  return llvm::divideCeilSigned(even, multiple) * multiple;
}

/*! \brief Rows and columns are those of the results. */
struct Tile {
  Value others;  //!< The position in the remaining dimensions.
  Span rows;
  Span columns;
};

class TransposeSkeleton {
 public:
  explicit TransposeSkeleton(Nest& nest)
      : nest_(nest),
        b_(nest.b),
        space_(nest.space),
        turned_(findTransposition(space_).value_or(gk::Transposition())),
        inner_(space_.dims.size() - 1),
        others_(space_.allDims()),
        width_(space_.dims[inner_].extent),
        height_(space_.dims[turned_.across].extent) {
    llvm::erase_if(others_, [&](unsigned dim) { return dim == inner_ || dim == turned_.across; });
    int64_t bytes = 0;
    int64_t narrowest = kCacheLine;
    for (gk::NodeId id : turned_.loads) {
      bytes += gk::bytesOf(space_.nodes[id].element());
      narrowest = std::min(narrowest, gk::bytesOf(space_.nodes[id].element()));
    }
    tileWidth_ = tileLength(width_, kMaxTileLength, std::max<int64_t>(nest.schedule.lanes, 16));
    int64_t most = std::max(kTileBytes / (tileWidth_ * bytes), kMinPieceBytes / narrowest);
    tileHeight_ = tileLength(height_, most, kCacheLine / std::min<int64_t>(narrowest, 4));
    int64_t width = width_.constantPart();
    joinsRows_ =
        turned_.joinsRows && width > 0 && width <= tileWidth_ && width % nest.schedule.lanes != 0;
  }

  void emit() {
    Expr tiles = countTiles();
    Expr area = gk::max(gk::min(width_, tileWidth_) * gk::min(height_, tileHeight_), 1);
    Expr perTask = gk::max(floorDiv(nest_.schedule.grain, area), 1);
    nest_.phase(ceilDiv(tiles, perTask), nest_.elements(), [&](Task& task) {
      Span span = piecesOf(task, {task.begin, task.end}, perTask, tiles);
      b_.loop(span.begin, span.end, 1, [&](Value position) { emitTile(task, position); });
    });
  }

 private:
  Expr countTiles() const {
    return space_.countOver(others_) * ceilDiv(height_, tileHeight_) * ceilDiv(width_, tileWidth_);
  }

  Value length(Span span) { return b_.sub(span.end, span.begin); }

  Tile tileAt(Task& task, Value position) {
    Value along = task.eval.index(ceilDiv(width_, tileWidth_));
    Value down = task.eval.index(ceilDiv(height_, tileHeight_));
    Value rest = b_.div(position, along);
    return {b_.div(rest, down), pieceOf(task, b_.rem(rest, down), tileHeight_, height_),
            pieceOf(task, b_.rem(position, along), tileWidth_, width_)};
  }

  /*! \brief The tile in each turned operand, where a column of the results is a row. */
  SmallVector<Matrix> sourcesOf(Task& task, const Tile& tile) {
    Evaluator& eval = task.eval;
    auto corner = eval.enter();
    eval.bindAll(others_, tile.others);
    eval.bind(inner_, tile.columns.begin);
    eval.bind(turned_.across, tile.rows.begin);
    SmallVector<Matrix> sources;
    for (gk::NodeId id : turned_.loads) {
      const gk::Node& node = space_.nodes[id];
      Expr stride = analyzeLanes(space_, node.offset, inner_).value_or(gk::LaneAccess()).stride;
      sources.push_back({eval.source(node).at(b_, eval.index(node.offset)), eval.index(stride)});
    }
    return sources;
  }

  /*! \brief The element in which a value is turned: its stored form, unless that would round it. */
  Type elementOf(gk::NodeId id) const {
    const gk::Node& node = space_.nodes[id];
    bool read = llvm::any_of(space_.nodes,
                             [&](const gk::Node& n) { return llvm::is_contained(n.operands, id); });
    bool exact =
        node.kind == gk::Node::Kind::kLoad || node.value.getDefiningOp<gk::CastOp>() || !read;
    return exact || !gk::isFloat(node.element()) ? node.element() : registerType(node.element());
  }

  /*! \brief Computes a few columns of the tile, each along the dimension that its loads follow. */
  Matrix computeStrip(Task& task, gk::NodeId id, const Tile& tile, Span columns) {
    Evaluator& eval = task.eval;
    Type stored = storageType(elementOf(id));
    int64_t pitch = tileHeight_ + task.schedule.lanes;
    Matrix strip{task.scratch(stored, blockSide(stored) * pitch), b_.index(pitch)};
    bool aligned = tileHeight_ % task.schedule.lanes == 0;
    forPositions(task, inner_, columns, [&] {
      forVectors(task, {turned_.across, aligned}, tile.rows, [&] {
        Value column = b_.sub(eval.index(space_.variable(inner_)), columns.begin);
        Value row = b_.sub(eval.index(space_.variable(turned_.across)), tile.rows.begin);
        strip.at(b_, column, row).store(b_, encode(b_, eval.vector(id), elementOf(id)));
      });
    });
    return strip;
  }

  Matrix turn(Task& task, gk::NodeId id, const Tile& tile, ArrayRef<Matrix> sources) {
    Type stored = storageType(elementOf(id));
    int64_t perLine = kCacheLine / gk::bytesOf(stored);
    int64_t pitch =
        joinsRows_ ? width_.constantPart() : oddPitch(tileWidth_, perLine).constantPart();
    Matrix copy{task.scratch(stored, tileHeight_ * pitch), b_.index(pitch)};
    if (const gk::NodeId* load = llvm::find(turned_.loads, id); load != turned_.loads.end()) {
      transposeTile(b_, sources[load - turned_.loads.begin()], length(tile.columns),
                    length(tile.rows), copy);
      return copy;
    }
    auto strip = [&](Value first, Value count) {
      Value begin = b_.add(tile.columns.begin, first);
      return computeStrip(task, id, tile, {begin, b_.add(begin, count)});
    };
    transposeTile(b_, strip, length(tile.columns), length(tile.rows), copy);
    return copy;
  }

  /*! \brief Fetches the share of the next tile that falls to some rows of this one. */
  void prefetch(Task& task, ArrayRef<Matrix> sources, Span rows) {
    int64_t height = std::min(height_.asConstant().value_or(tileHeight_), tileHeight_);
    int64_t width = std::min(width_.asConstant().value_or(tileWidth_), tileWidth_);
    for (const Matrix& source : sources) {
      int64_t perLine = kCacheLine / gk::bytesOf(source.start.element);
      if (constantOf(source.stride) == height) {
        b_.loop(b_.mul(rows.begin, width), b_.mul(rows.end, width), perLine,
                [&](Value i) { source.start.at(b_, i).prefetch(b_); });
        continue;
      }
      if (height < 16 || width < 16) continue;  // A few long streams, which hardware does follow.
      Value pieces = task.eval.index(gk::min(width_, tileWidth_));
      auto pieceAt = [&](Value row) { return b_.div(b_.mul(row, pieces), height); };
      b_.loop(pieceAt(rows.begin), pieceAt(rows.end), 1, [&](Value piece) {
        b_.loop(b_.index(0), b_.index(height + perLine - 1), perLine,
                [&](Value i) { source.at(b_, piece, b_.min(i, height - 1)).prefetch(b_); });
      });
    }
  }

  void emitTile(Task& task, Value position) {
    Evaluator& eval = task.eval;
    Tile tile = tileAt(task, position);
    SmallVector<Matrix> sources = sourcesOf(task, tile);
    // Finding a tile may read indices, of which there are none past the last.
    Value next = b_.min(b_.add(position, 1), eval.index(countTiles() - 1));
    SmallVector<Matrix> upcoming = sourcesOf(task, tileAt(task, next));
    auto scope = eval.enter();
    eval.bindAll(others_, tile.others);
    SmallVector<Matrix> copies;
    for (gk::NodeId id : turned_.values) copies.push_back(turn(task, id, tile, sources));

    Stores stores(task, /*mayStream=*/true);
    int64_t rowsPerRun = joinsRows_ ? std::max<int64_t>(kRunLength / width_.constantPart(), 1) : 1;
    b_.loop(b_.index(0), length(tile.rows), rowsPerRun, [&](Value row) {
      auto run = eval.enter();
      eval.bind(turned_.across, b_.add(tile.rows.begin, row));
      Span rows{row, b_.min(b_.add(row, rowsPerRun), length(tile.rows))};
      prefetch(task, upcoming, rows);
      Span columns = tile.columns;
      if (joinsRows_) columns.end = b_.mul(length(rows), width_.constantPart());
      forVectors(task, {inner_, !joinsRows_, stores.needsAligning()}, columns, [&] {
        Value column = b_.sub(eval.index(space_.variable(inner_)), tile.columns.begin);
        for (auto [id, copy] : llvm::zip(turned_.values, copies)) {
          eval.defineFromScratch(
              id,
              decode(b_, copy.at(b_, row, column).load(b_, task.schedule.lanes), elementOf(id)));
        }
        stores.emitVector();
      });
    });
  }

  Nest& nest_;
  Ir& b_;
  const gk::Space& space_;
  gk::Transposition turned_;
  unsigned inner_;
  SmallVector<unsigned> others_;
  Expr width_;
  Expr height_;
  int64_t tileWidth_ = 0;
  int64_t tileHeight_ = 0;
  bool joinsRows_ = false;
};

}  // namespace

void emitTranspose(Nest& nest) { TransposeSkeleton(nest).emit(); }

}  // namespace ingot::codegen::cpu
