/*!
 * \file contraction_skeleton.cc
 * \brief The skeleton of a matrix product, tiled as `gk::ProductTiling` says.
 *
 * The consumers run over each register tile as soon as its last block of the depth is done.
 */
#include "codegen/common/elements.h"
#include "codegen/cpu/factors.h"
#include "codegen/cpu/stores.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;
using namespace gk::product_dims;
using gk::Expr;

class ContractionSkeleton {
 public:
  explicit ContractionSkeleton(Task& task, const gk::ProductTiling& tiling)
      : task_(task),
        b_(task.b),
        eval_(task.eval),
        tiling_(tiling),
        tile_(tiling.tile),
        anchor_(task.space.anchors.front()),
        type_(registerType(task.space.nodes[anchor_].element())),
        blocks_(gk::max(ceilDiv(extent(kDepth), tiling.blockDepth), 1)),
        multiplier_(b_, tile_, type_, extent(kRow)) {}

  void emit() {
    Value panels = eval_.index(tiling_.panels);
    Value last = b_.div(b_.sub(task_.end, 1), panels);
    b_.loop(b_.div(task_.begin, panels), b_.add(last, 1), 1, [&](Value band) {
      auto scope = eval_.enter();
      Value rowBlocks = eval_.index(tiling_.rowBlocks);
      eval_.bind(kBatch, b_.div(band, rowBlocks));
      Side rows{kRow, pieceOf(task_, b_.rem(band, rowBlocks), tiling_.blockRows, extent(kRow)),
                tiling_.mostRows};
      Value start = b_.mul(band, panels);
      Value end = b_.min(b_.sub(task_.end, start), panels);
      b_.loop(b_.max(b_.sub(task_.begin, start), 0), end, tiling_.mostPanels, [&](Value first) {
        emitGroup(rows, {first, b_.min(b_.add(first, tiling_.mostPanels), end)});
      });
    });
  }

 private:
  const Expr& extent(unsigned dim) const { return task_.space.dims[dim].extent; }
  gk::NodeId factor(unsigned position) const {
    return task_.space.nodes[anchor_].operands[position];
  }
  Value bytes(Pointer from, Value count) {
    return Pointer{from.address, b_.getI8Type()}.at(b_, count).address;
  }

  void emitGroup(const Side& rows, Span panels) {
    // With one block, a tile's sums are used at once, and all tiles can have the same place.
    bool isKept = blocks_ != 1;
    int64_t perPanel = tiling_.mostRows * tile_.columns();
    Pointer sums =
        task_.scratch(type_, isKept ? tiling_.mostPanels * perPanel : tile_.rows * tile_.columns());
    Value blocks = eval_.index(blocks_);
    Value tiles = b_.div(b_.add(rows.length(b_), tile_.rows - 1), tile_.rows);
    b_.loop(b_.index(0), blocks, 1, [&](Value block) {
      Side depth{kDepth, pieceOf(task_, block, tiling_.blockDepth, extent(kDepth)),
                 tiling_.blockDepth};
      RowTable left = tabulateFactor(task_, factor(0), tiling_.left, rows, depth);
      Value isLast = b_.equal(b_.add(block, 1), blocks);
      b_.loop(panels.begin, panels.end, 1, [&](Value panel) {
        Side columns{kColumn, pieceOf(task_, panel, tile_.columns(), extent(kColumn)),
                     tile_.columns()};
        Panel right = findPanel(depth, columns, tiles);
        if (isPacked()) aimAtNext(right, depth, panel, panels, isLast, tiles);
        b_.loop(b_.index(0), tiles, 1, [&](Value position) {
          Value row = b_.mul(position, tile_.rows);
          Value count = b_.min(b_.sub(rows.length(b_), row), tile_.rows);
          Matrix own{sums, b_.index(tile_.columns())};
          if (isKept) own.start = own.at(b_, row, b_.mul(b_.sub(panel, panels.begin), perPanel));
          Panel share = right;
          if (isPacked()) {
            Value each = b_.mul(right.aheadStep, depth.length(b_));
            share.ahead = bytes({right.ahead}, b_.mul(position, each));
          }
          multiplier_.multiply(left, row, count, share, own,
                               isKept ? b_.less(b_.index(0), block) : Value());
          Value first = b_.add(rows.span.begin, row);
          b_.when(isLast,
                  [&] { finish({kRow, {first, b_.add(first, count)}, tile_.rows}, columns, own); });
        });
      });
    });
  }

  bool isPacked() const { return tiling_.right && tiling_.right->isPacked; }

  Pointer addressInPlace(Value depth, Value column) {
    auto scope = eval_.enter();
    eval_.bind(kDepth, depth);
    eval_.bind(kColumn, column);
    const gk::Node& load = task_.space.nodes[tiling_.right->load];
    return eval_.source(load).at(b_, eval_.index(load.offset));
  }

  Panel findPanel(const Side& depth, const Side& columns, Value tiles) {
    Type stored = tiling_.right ? task_.space.nodes[tiling_.right->load].element() : Type();
    auto inPlace = [&] {
      return Matrix{addressInPlace(depth.span.begin, columns.span.begin),
                    eval_.index(tiling_.right->stride)};
    };
    if (isPacked()) return {inPlace(), stored};
    Expr pitch = padded(task_, tile_.columns());
    Matrix packed{task_.scratch(type_, padded(task_, depth.most) * pitch), eval_.index(pitch)};
    auto pack = [&] {
      packBlock(task_, factor(1), depth, columns, packed);
      return Values{packed.start.address, packed.stride};
    };
    if (!stored || storageType(stored) != type_) {
      pack();
      return {packed, type_};
    }
    // A panel that is read once or twice is not worth a copy.
    Matrix source = inPlace();
    Value isWhole = b_.equal(columns.length(b_), tile_.columns());
    Values direct = {source.start.address, source.stride};
    Values chosen = b_.choose(
        b_.bitAnd(isWhole, b_.less(tiles, 3)), ValueRange(direct).getTypes(),
        [&] { return direct; }, pack);
    int64_t size = gk::bytesOf(stored);
    int64_t width = tile_.columns() * size;
    return {{{chosen[0], type_}, chosen[1]},
            type_,
            bytes(source.start, b_.index(width)),
            b_.index(width / 2),
            b_.mul(source.stride, size)};
  }

  /*! \brief Has the tiles of a packed panel each prefetch their share of the block that is next. */
  void aimAtNext(Panel& right, const Side& depth, Value panel, Span panels, Value isLast,
                 Value tiles) {
    constexpr int64_t kStreamingAhead = 4096;
    Value next = b_.add(panel, 1);
    Value isEnd = b_.equal(next, panels.end);
    Value deeper = b_.select(isLast, b_.index(0), depth.span.end);
    Value again = b_.select(isLast, next, panels.begin);
    Pointer following = addressInPlace(b_.select(isEnd, deeper, depth.span.begin),
                                       b_.mul(b_.select(isEnd, again, next), tile_.columns()));
    // One tile reads the panel once, as fast as it comes, and leaves no time to fetch another.
    right.ahead =
        b_.select(b_.equal(tiles, 1), bytes(right.matrix.start, b_.index(kStreamingAhead)),
                  following.address);
    int64_t width = tile_.columns() * gk::bytesOf(right.element);
    right.aheadStep = b_.div(b_.add(tiles, width - 1), tiles);
    right.aheadGap = b_.div(right.aheadStep, 2);
  }

  void finish(const Side& rows, const Side& columns, const Matrix& sums) {
    Stores stores(task_, /*mayStream=*/false);
    forBlock(task_, rows, columns, sums, [&](Pointer slot) {
      eval_.define(anchor_, slot.load(b_, task_.schedule.lanes));
      stores.emitVector();
    });
  }

  Task& task_;
  Ir& b_;
  Evaluator& eval_;
  const gk::ProductTiling& tiling_;
  gk::RegisterTile tile_;
  gk::NodeId anchor_;
  Type type_;
  Expr blocks_;
  TileMultiplier multiplier_;
};

}  // namespace

void emitContraction(Nest& nest) {
  gk::ProductTiling tiling(nest.space, nest.b.target());
  auto extent = [&](unsigned dim) { return nest.space.dims[dim].extent; };
  // Reading a factor costs about as much as multiplying it by this many rows or columns.
  constexpr int64_t kReading = 16;
  Expr elements = extent(kBatch) * (extent(kRow) + kReading) * (extent(kColumn) + kReading) *
                  (extent(kDepth) + 1);
  nest.phase(extent(kBatch) * tiling.rowBlocks * tiling.panels, elements,
             [&](Task& task) { ContractionSkeleton(task, tiling).emit(); });
}

}  // namespace ingot::codegen::cpu
