/*!
 * \file attention_skeleton.cc
 * \brief The skeleton of a `gk.attend`, and of the product that gives its scores.
 *
 * A thread packs the keys and values of a head once, and then takes a strip of queries at a time
 * through the first product, the softmax and the second. Only that strip's scores exist, in its
 * cache.
 */
#include "codegen/common/elements.h"
#include "codegen/common/scalar_ops.h"
#include "codegen/cpu/factors.h"
#include "codegen/cpu/stores.h"
#include "dialects/kernel/attention.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;
using namespace gk::attention;
using arith::CmpFPredicate;
using gk::Expr;
using gk::NodeId;

// The most terms that one accumulator takes.
constexpr int64_t kBlockKeys = 512;

/*! \brief A right factor of one head, packed whole. */
struct Panels {
  gk::RegisterTile tile;
  unsigned dim;  //!< That of the columns.
  Pointer start;
  Expr pitch;
  Expr each;  //!< The elements from one panel to the next.
};

class AttentionSkeleton {
 public:
  explicit AttentionSkeleton(Task& task)
      : task_(task),
        b_(task.b),
        eval_(task.eval),
        space_(task.space),
        op_(cast<gk::AttendOp>(space_.anchorOp())),
        type_(b_.getF32Type()),
        lanes_(task.schedule.lanes) {}

  void emit(const Expr& stripCount) {
    Value strips = eval_.index(stripCount);
    Value last = b_.div(b_.sub(task_.end, 1), strips);
    b_.loop(b_.div(task_.begin, strips), b_.add(last, 1), 1, [&](Value head) {
      auto scope = eval_.enter();
      eval_.bindAll({kBatch, kHead}, head);
      std::optional<Panels> keys;
      if (space_.anchors.size() > 1) keys = pack(operandOf(1, 1), kDepth, kKey);
      Panels values = pack(operandOf(0, 1), kKey, kWidth);
      Value start = b_.mul(head, strips);
      b_.loop(b_.max(b_.sub(task_.begin, start), 0), b_.min(b_.sub(task_.end, start), strips), 1,
              [&](Value strip) {
                Side rows{kQuery, pieceOf(task_, strip, kStripRows, extent(kQuery)), kStripRows};
                Expr pitch =
                    oddPitch(padded(task_, extent(kKey) + (keys ? keys->tile.columns() : 0)), 16);
                Matrix scores{task_.scratch(type_, pitch * kStripRows), eval_.index(pitch)};
                if (keys) multiplyKeys(rows, *keys, scores);
                normalize(rows, scores, exponentiate(rows, scores, finishScores(rows, scores)));
                multiplyValues(rows, scores, values);
              });
    });
  }

 private:
  const Expr& extent(unsigned dim) const { return space_.dims[dim].extent; }
  NodeId operandOf(size_t anchor, size_t position) const {
    return space_.nodes[space_.anchors[anchor]].operands[position];
  }
  Side whole(unsigned dim) { return {dim, {b_.index(0), task_.extent(dim)}, extent(dim)}; }
  Value everyLane(double number) { return b_.real(withLanes(type_, lanes_), number); }
  Value larger(Value a, Value b) { return b_.select(b_.compare(CmpFPredicate::OGT, a, b), a, b); }

  void forPanels(const Panels& panels, function_ref<void(const Side&, const Matrix&)> body) {
    int64_t columns = panels.tile.columns();
    b_.loop(b_.index(0), eval_.index(ceilDiv(extent(panels.dim), columns)), 1, [&](Value panel) {
      body({panels.dim, pieceOf(task_, panel, columns, extent(panels.dim)), columns},
           {panels.start.at(b_, b_.mul(panel, eval_.index(panels.each))),
            eval_.index(panels.pitch)});
    });
  }

  /*! \brief A last panel gets a tile that is no wider than its columns. */
  void forTiles(const Side& rows, const Panels& panels, const Side& columns,
                function_ref<void(const TileMultiplier&, Value, Value)> body) {
    gk::RegisterTile tile = panels.tile;
    Value vectors = b_.div(b_.add(columns.length(b_), tile.lanes - 1), tile.lanes);
    Expr needed = ceilDiv(extent(panels.dim), tile.lanes);
    std::optional<int64_t> count = needed.asConstant();
    for (; tile.vectors > 0; --tile.vectors) {
      bool isWhole = tile.vectors == panels.tile.vectors;
      if (count && (isWhole ? *count < tile.vectors : *count % panels.tile.vectors != tile.vectors))
        continue;
      b_.when(b_.equal(vectors, tile.vectors), [&] {
        TileMultiplier multiplier(b_, tile, type_, extent(kQuery));
        b_.loop(b_.index(0), rows.length(b_), tile.rows, [&](Value row) {
          body(multiplier, row, b_.min(b_.sub(rows.length(b_), row), tile.rows));
        });
      });
    }
  }

  /*! \brief A block for the tile at `row`, which prefetches its share of the one `gap` further on.
   */
  Panel rightFactor(const Panels& panels, const Matrix& block, const Expr& depth, Value row,
                    const Expr& gap) {
    int64_t tiles = kStripRows / panels.tile.rows;
    Value share = b_.div(b_.mul(row, eval_.index(gap)), kStripRows);
    return {block, type_, isLargePanel(panels.tile, depth, b_.target()),
            block.start.at(b_, b_.add(eval_.index(gap), share)).address,
            b_.index(panels.tile.columns() * gk::bytesOf(type_) / tiles)};
  }

  Panels pack(NodeId id, unsigned depth, unsigned columns) {
    Panels panels{gk::RegisterTile(extent(columns), type_, b_.target()), columns};
    panels.pitch = padded(task_, panels.tile.columns());
    panels.each = padded(task_, extent(depth)) * panels.pitch;
    panels.start =
        task_.scratch(type_, ceilDiv(extent(columns), panels.tile.columns()) * panels.each);
    forPanels(panels, [&](const Side& side, const Matrix& to) {
      packBlock(task_, id, whole(depth), side, to);
    });
    return panels;
  }

  void multiplyKeys(const Side& rows, const Panels& keys, const Matrix& scores) {
    std::optional<gk::RunsInPlace> runs = findRuns(space_, operandOf(1, 0), kDepth, type_);
    if (runs && runs->length != extent(kDepth)) runs.reset();
    RowTable queries = tabulateFactor(task_, operandOf(1, 0), runs, rows, whole(kDepth));
    forPanels(keys, [&](const Side& columns, const Matrix& panel) {
      forTiles(rows, keys, columns, [&](const TileMultiplier& multiplier, Value row, Value count) {
        multiplier.multiply(queries, row, count,
                            rightFactor(keys, panel, extent(kDepth), row, keys.each),
                            {scores.at(b_, row, columns.span.begin), scores.stride}, {});
      });
    });
  }

  Value acrossLanes(Value vector, function_ref<Value(Value, Value)> combine) {
    for (int64_t half = lanes_ / 2; half > 0; half /= 2) {
      Value low = b_.shuffle(vector, vector, half, [](int64_t i) { return i; });
      vector = combine(low, b_.shuffle(vector, vector, half, [&](int64_t i) { return i + half; }));
    }
    return b_.lane(vector, 0);
  }

  /*! \brief Scales and masks the products, up to a whole vector. Gives each row's greatest. */
  Pointer finishScores(const Side& rows, const Matrix& scores) {
    Pointer greatest = task_.scratch(type_, kStripRows);
    forPositions(task_, kQuery, rows.span, [&] {
      Value row = b_.sub(eval_.index(space_.variable(kQuery)), rows.span.begin);
      Pointer first = scores.at(b_, row, b_.index(0));
      // A NaN is passed over here, and reaches the whole row through the sum.
      Values most =
          forVectors(task_, {kKey}, whole(kKey).span, everyLane(-INFINITY), [&](ValueRange most) {
            Pointer slot = first.at(b_, eval_.index(space_.variable(kKey)));
            if (space_.anchors.size() > 1) eval_.define(space_.anchors[1], slot.load(b_, lanes_));
            Value score = eval_.vector(operandOf(0, 0));
            if (Value inside = eval_.tailMask().toBits(b_, lanes_))
              score = b_.select(inside, score, everyLane(-INFINITY));
            slot.store(b_, score);
            return Values{larger(score, most[0])};
          });
      greatest.at(b_, row).store(
          b_, acrossLanes(most[0], [&](Value a, Value b) { return larger(a, b); }));
    });
    return greatest;
  }

  /*! \brief Gives the reciprocal of each row's sum. A sum is at least 1, or else NaN. */
  Pointer exponentiate(const Side& rows, const Matrix& scores, Pointer greatest) {
    Pointer scales = task_.scratch(type_, kStripRows);
    auto add = [&](Value a, Value b) { return b_.make<arith::AddFOp>(a, b); };
    Value keys = task_.extent(kKey);
    int64_t blockKeys = kBlockKeys * lanes_ / 2;
    b_.loop(b_.index(0), rows.length(b_), 1, [&](Value row) {
      Value most = b_.splat(greatest.at(b_, row).load(b_, 0), lanes_);
      Pointer first = scores.at(b_, row, b_.index(0));
      Values total =
          b_.loop(b_.index(0), keys, blockKeys, everyLane(0), [&](Value block, ValueRange total) {
            Values part =
                b_.loop(block, b_.min(b_.add(block, blockKeys), keys), lanes_, everyLane(0),
                        [&](Value key, ValueRange part) {
                          Value term = emitExp(
                              b_, b_.make<arith::SubFOp>(first.at(b_, key).load(b_, lanes_), most));
                          first.at(b_, key).store(b_, term);
                          return Values{add(part[0], term)};
                        });
            return Values{add(total[0], part[0])};
          });
      scales.at(b_, row).store(
          b_, b_.make<arith::DivFOp>(b_.real(type_, 1), acrossLanes(total[0], add)));
    });
    return scales;
  }

  void normalize(const Side& rows, const Matrix& scores, Pointer scales) {
    b_.loop(b_.index(0), rows.length(b_), 1, [&](Value row) {
      Value scale = b_.splat(scales.at(b_, row).load(b_, 0), lanes_);
      Pointer first = scores.at(b_, row, b_.index(0));
      b_.loop(b_.index(0), task_.extent(kKey), lanes_, [&](Value key) {
        Value share = b_.make<arith::MulFOp>(first.at(b_, key).load(b_, lanes_), scale);
        if (std::optional<Type> narrow = op_.getRounding())
          share = convert(b_, share, type_, *narrow);
        if (op_.getZeroesNan())
          share = b_.select(b_.compare(CmpFPredicate::ORD, share, share), share, everyLane(0));
        first.at(b_, key).store(b_, share);
      });
    });
  }

  void multiplyValues(const Side& rows, const Matrix& shares, const Panels& values) {
    Matrix sums{task_.scratch(type_, values.pitch * kStripRows), eval_.index(values.pitch)};
    Expr blocks = gk::max(ceilDiv(extent(kKey), kBlockKeys), 1);
    forPanels(values, [&](const Side& columns, const Matrix& panel) {
      b_.loop(b_.index(0), eval_.index(blocks), 1, [&](Value block) {
        Side keys{kKey, pieceOf(task_, block, kBlockKeys, extent(kKey)), kBlockKeys};
        RowTable left = tabulateRows(task_, {shares.start.at(b_, keys.span.begin), shares.stride},
                                     rows.length(b_), kStripRows, keys.length(b_));
        Matrix part{panel.at(b_, keys.span.begin, b_.index(0)), panel.stride};
        forTiles(
            rows, values, columns, [&](const TileMultiplier& multiplier, Value row, Value count) {
              Panel right = rightFactor(values, part, kBlockKeys, row, values.pitch * kBlockKeys);
              multiplier.multiply(left, row, count, right,
                                  {sums.at(b_, row, b_.index(0)), sums.stride},
                                  blocks == 1 ? Value() : b_.less(b_.index(0), block));
            });
      });
      Stores stores(task_, /*mayStream=*/false);
      forBlock(task_, rows, columns, sums, [&](Pointer slot) {
        eval_.define(space_.anchors.front(), slot.load(b_, lanes_));
        stores.emitVector();
      });
    });
  }

  Task& task_;
  Ir& b_;
  Evaluator& eval_;
  const gk::Space& space_;
  gk::AttendOp op_;
  Type type_;
  int64_t lanes_;
};

}  // namespace

void emitAttention(Nest& nest) {
  auto extent = [&](unsigned dim) { return nest.space.dims[dim].extent; };
  Expr heads = extent(kBatch) * extent(kHead);
  Expr strips = ceilDiv(extent(kQuery), kStripRows);
  // Packing costs about as much as this many queries, and each query as this many more keys.
  constexpr int64_t kOverhead = 16;
  nest.phase(heads * strips, heads * (extent(kQuery) + kOverhead) * (extent(kKey) + kOverhead),
             [&](Task& task) { AttentionSkeleton(task).emit(strips); });
}

}  // namespace ingot::codegen::cpu
