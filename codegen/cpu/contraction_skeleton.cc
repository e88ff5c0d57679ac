/*!
 * \file contraction_skeleton.cc
 * \brief The skeleton of a matrix product, tiled as `gk::ProductTiling` says.
 *
 * The consumers run over each register tile as soon as its last block of the depth is done.
 */
#include "codegen/common/elements.h"
#include "codegen/cpu/factors.h"
#include "codegen/cpu/prefetch.h"
#include "codegen/cpu/stores.h"
#include "dialects/kernel/sweeps.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;
using namespace gk::product_dims;
using gk::Expr;

/*! \brief The forms that one panel may be read in. Its tiles each prefetch a share of the next. */
struct Panels {
  Panel packed;
  Value share;     //!< The bytes from one tile's share to another's.
  Value isDirect;  //!< Null for never.
  Panel direct;
};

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
        multiplier_(b_, tile_, type_, extent(kRow),
                    cast<gk::MatMulOp>(task.space.anchorOp()).getBytewise()) {}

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
        Panels right =
            isPacked() ? findPacked(depth, columns, aimAtNext(depth, panel, panels, isLast), tiles)
                       : packPanel(depth, columns, tiles);
        b_.loop(b_.index(0), tiles, 1, [&](Value position) {
          Value row = b_.mul(position, tile_.rows);
          Value count = b_.min(b_.sub(rows.length(b_), row), tile_.rows);
          Matrix own{sums, b_.index(tile_.columns())};
          if (isKept) own.start = own.at(b_, row, b_.mul(b_.sub(panel, panels.begin), perPanel));
          Value adds = isKept ? b_.less(b_.index(0), block) : Value();
          auto multiply = [&](const Panel& from) {
            multiplier_.multiply(left, row, count, from, own, adds);
          };
          Panel share = right.packed;
          if (share.ahead) share.ahead = bytes({share.ahead}, b_.mul(position, right.share));
          if (right.isDirect) {
            b_.when(right.isDirect, [&] { multiply(right.direct); }, [&] { multiply(share); });
          } else {
            multiply(share);
          }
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

  /*! \brief Where the block starts that the thread takes after this one. */
  Pointer aimAtNext(const Side& depth, Value panel, Span panels, Value isLast) {
    Value next = b_.add(panel, 1);
    Value isEnd = b_.equal(next, panels.end);
    Value deeper = b_.select(isLast, b_.index(0), depth.span.end);
    Value again = b_.select(isLast, next, panels.begin);
    return addressInPlace(b_.select(isEnd, deeper, depth.span.begin),
                          b_.mul(b_.select(isEnd, again, next), tile_.columns()));
  }

  Matrix inPlace(const Side& depth, const Side& columns) {
    return {addressInPlace(depth.span.begin, columns.span.begin),
            eval_.index(tiling_.right->stride)};
  }

  Type stored() const { return task_.space.nodes[tiling_.right->load].element(); }
  bool isLarge() const { return isLargePanel(tile_, tiling_.blockDepth, b_.target()); }

  Panels findPacked(const Side& depth, const Side& columns, Pointer next, Value tiles) {
    Value step = b_.div(b_.add(tiles, tile_.columns() * gk::bytesOf(stored()) - 1), tiles);
    return {{inPlace(depth, columns), stored(), isLarge(), next.address, step},
            b_.mul(step, depth.length(b_))};
  }

  Panels packPanel(const Side& depth, const Side& columns, Value tiles) {
    Expr pitch = padded(task_, tile_.columns());
    Matrix packed{task_.scratch(type_, padded(task_, depth.most) * pitch), eval_.index(pitch)};
    Panels panels{{packed, type_, isLarge()}};
    auto pack = [&] { packBlock(task_, factor(1), depth, columns, packed); };
    if (!tiling_.right || storageType(stored()) != type_) {
      pack();
      return panels;
    }
    Matrix source = inPlace(depth, columns);
    int64_t width = tile_.columns() * gk::bytesOf(type_);
    panels.packed.ahead = bytes(source.start, b_.index(width));
    panels.packed.aheadStep = b_.mul(source.stride, gk::bytesOf(type_));
    panels.share = b_.min(b_.div(b_.add(tiles, width - 1), tiles), kCacheLine);
    panels.direct = {
        source, type_, false, panels.packed.ahead, panels.packed.aheadStep, b_.index(width / 2)};
    // A panel that is read once or twice is not worth a copy.
    panels.isDirect = b_.bitAnd(b_.equal(columns.length(b_), tile_.columns()), b_.less(tiles, 3));
    b_.when(panels.isDirect, [] {}, pack);
    return panels;
  }

  void finish(const Side& rows, const Side& columns, const Matrix& sums) {
    Stores stores(task_, /*mayStream=*/false);
    auto operands = llvm::to_vector(neededByStores(task_.space, nullptr).set_bits());
    forBlock(task_, rows, columns, sums, [&](Pointer slot) {
      prefetchFurther(task_, operands, kRow, 2 * tile_.rows);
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
