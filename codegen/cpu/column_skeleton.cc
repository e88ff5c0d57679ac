/*!
 * \file column_skeleton.cc
 * \brief Chains of reductions over outer dimensions: bias gradients, batch norm.
 *
 * A task reads its rows in memory order, and keeps one accumulator for each column of its tile in
 * scratch. Vectors run across the columns or, where reduced dimensions lie inside them, along
 * those. Split, a task takes one chunk of the rows, and a further phase merges the chunks in order.
 */
#include "codegen/common/elements.h"
#include "codegen/common/reductions.h"
#include "codegen/cpu/loops.h"
#include "codegen/cpu/prefetch.h"
#include "codegen/cpu/stores.h"
#include "dialects/kernel/sweeps.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;
using gk::Expr;
using gk::NodeId;

/*! \brief For some nodes, where the value for the tile's first column is. */
using Columns = SmallVector<std::pair<NodeId, Pointer>>;

class ColumnSkeleton {
 public:
  explicit ColumnSkeleton(Nest& nest)
      : nest_(nest),
        b_(nest.b),
        space_(nest.space),
        tiling_(space_, nest.schedule),
        lanes_(nest.schedule.lanes),
        keptCount_(space_.countOver(space_.dimsThatAre(false))),
        sweeps_(planSweeps(space_)) {}

  void emitWhole() {
    Expr each = gk::max(space_.countOver(space_.dimsThatAre(true)) * tiling_.tileColumns, 1);
    Expr tilesPerTask = gk::max(floorDiv(nest_.schedule.grain, each), 1);
    forTiles(tiling_.tileColumns, 1, tilesPerTask, nest_.elements(), [&](Task& task, Value) {
      Columns known;
      Span rows{b_.index(0), task.eval.index(space_.countOver(tiling_.rows))};
      for (const gk::Sweep& sweep : sweeps_) known.append(sweepRows(task, sweep, rows, known));
      storeColumns(task, known);
    });
  }

  void emitSplit() {
    for (const gk::Sweep& sweep : sweeps_) {
      SmallVector<SharedArray> partials;
      for (NodeId id : sweep.reductions) {
        partials.push_back(
            nest_.share(registerType(space_.nodes[id].element()), partialPitch() * tiling_.chunks));
      }
      forTiles(
          tiling_.tileColumns, tiling_.chunks, 1, nest_.elements(), [&](Task& task, Value chunk) {
            Span rows = pieceOf(task, chunk, tiling_.chunkRows, space_.countOver(tiling_.rows));
            Columns totals = sweepRows(task, sweep, rows, finished(task));
            forColumns(task, [&](Value column) {
              for (auto [total, array] : llvm::zip(totals, partials)) {
                Value value = total.second.at(b_, column).load(b_, lanes_);
                partialAt(task, array, chunk).at(b_, column).store(b_, value, task.eval.tailMask());
              }
            });
          });
      if (partials.empty() && rowStores(space_).empty()) continue;
      forTiles(gk::kMergedColumns, 1, 1, keptCount_ * tiling_.chunks, [&](Task& task, Value) {
        merge(task, sweep, partials);
        if (&sweep == &sweeps_.back()) storeColumns(task, finished(task));
      });
    }
  }

 private:
  /*! \brief A phase that runs `body` for each tile and chunk, with the outer dimensions bound. */
  void forTiles(int64_t width, const Expr& chunks, const Expr& perTask, const Expr& elements,
                function_ref<void(Task&, Value)> body) {
    const Expr& columns = space_.dims[tiling_.column].extent;
    Expr along = ceilDiv(columns, width);
    tileIsAligned_ = along == 1 || width % lanes_ == 0;
    Expr all = space_.countOver(tiling_.outer) * chunks * along;
    nest_.phase(ceilDiv(all, perTask), elements, [&](Task& task) {
      Span span = piecesOf(task, {task.begin, task.end}, perTask, all);
      b_.loop(span.begin, span.end, 1, [&](Value position) {
        auto scope = task.eval.enter();
        Value tiles = task.eval.index(along);
        tile_ = pieceOf(task, b_.rem(position, tiles), width, columns);
        Value rest = b_.div(position, tiles);
        task.eval.bindAll(tiling_.outer, b_.div(rest, task.eval.index(chunks)));
        body(task, b_.rem(rest, task.eval.index(chunks)));
      });
    });
  }

  Value columnInTile(Task& task) {
    return b_.sub(task.eval.index(space_.variable(tiling_.column)), tile_.begin);
  }

  void forColumns(Task& task, function_ref<void(Value)> body, bool alignStores = false) {
    forVectors(task, {tiling_.column, tileIsAligned_, alignStores}, tile_,
               [&] { body(columnInTile(task)); });
  }

  /*! \brief The tile's place in an array with one element for each result. */
  Pointer tileOf(Task& task, const SharedArray& array) {
    Expr outer = space_.offsetOver(tiling_.outer) * space_.dims[tiling_.column].extent;
    return task.shared(array).at(b_, b_.add(task.eval.index(outer), tile_.begin));
  }

  Expr partialPitch() const { return oddPitch(keptCount_, 16); }

  Pointer partialAt(Task& task, const SharedArray& array, Value chunk) {
    return tileOf(task, array).at(b_, b_.mul(chunk, task.eval.index(partialPitch())));
  }

  Columns finished(Task& task) {
    Columns known;
    for (const auto& [id, array] : finished_) known.emplace_back(id, tileOf(task, array));
    return known;
  }

  void define(Task& task, const Columns& known, Value column, int64_t lanes) {
    for (const auto& [id, start] : known)
      task.eval.defineFromScratch(id, start.at(b_, column).load(b_, lanes));
  }

  /*! \brief Computes once for the tile what is the same in every row, such as a deviation. */
  Columns hoistColumnValues(Task& task, const gk::Sweep& sweep, const Columns& known) {
    Columns hoisted;
    for (NodeId id : gk::sameAlongRows(space_, sweep, tiling_.column)) {
      hoisted.emplace_back(
          id, task.scratch(registerType(space_.nodes[id].element()), tiling_.tileColumns));
    }
    if (hoisted.empty()) return hoisted;
    forColumns(task, [&](Value column) {
      define(task, known, column, lanes_);
      for (const auto& [id, start] : hoisted) start.at(b_, column).store(b_, task.eval.vector(id));
    });
    return hoisted;
  }

  /*! \brief Runs a sweep over some rows of the tile, and gives each reduction's totals. */
  Columns sweepRows(Task& task, const gk::Sweep& sweep, Span rows, const Columns& known) {
    Reductions reductions(task.eval, sweep.reductions);
    Columns hoisted = hoistColumnValues(task, sweep, known);
    Columns sums;
    for (size_t i = 0; i < reductions.size(); ++i) {
      sums.emplace_back(reductions.anchor(i),
                        task.scratch(reductions[i].type(), tiling_.tileColumns));
    }
    auto sweepBlock = [&](Span block) {
      forColumns(task, [&](Value column) { storeAll(sums, column, reductions.start(lanes_)); });

      forPositions(task, tiling_.rows, block, [&] { sweepRow(task, sweep, hoisted, sums); });
    };
    constexpr int64_t kBlock = gk::ColumnTiling::kBlockRows;
    if (sums.empty() || isNonNegative(kBlock - tiling_.chunkRows)) {
      sweepBlock(rows);
      return sums;
    }

    Columns wide;
    for (size_t i = 0; i < reductions.size(); ++i) {
      wide.emplace_back(reductions.anchor(i),
                        task.scratch(reductions[i].wideType(), tiling_.tileColumns));
    }
    forColumns(task, [&](Value column) { storeAll(wide, column, reductions.startWide(lanes_)); });
    b_.loop(rows.begin, rows.end, kBlock, [&](Value first) {
      sweepBlock({first, b_.min(b_.add(first, kBlock), rows.end)});
      forColumns(task, [&](Value column) {
        storeAll(wide, column,
                 reductions.addWide(loadAll(wide, column, lanes_), loadAll(sums, column, lanes_)));
      });
    });
    forColumns(task, [&](Value column) {
      storeAll(sums, column, reductions.narrow(loadAll(wide, column, lanes_)));
    });
    return sums;
  }

  void sweepRow(Task& task, const gk::Sweep& sweep, const Columns& hoisted, const Columns& sums) {
    Reductions reductions(task.eval, sweep.reductions);
    Stores stores(task, sweep.stores, /*mayStream=*/true);
    auto step = [&](ValueRange accumulators) {
      // With dynamic sizes, the one tile of a short row is followed by the next row.
      if (tiling_.tiles.asConstant().value_or(1) == 1 || !tiling_.inner.empty()) {
        prefetchAhead(task);
      } else {
        prefetchNext(task, tiling_.rows.back());
      }
      Values next = reductions.step(accumulators);
      stores.emitVector();
      return next;
    };
    if (tiling_.inner.empty()) {
      auto body = [&](Value column) {
        define(task, hoisted, column, lanes_);
        storeAll(sums, column, step(loadAll(sums, column, lanes_)));
      };
      return forColumns(task, body, stores.needsAligning());
    }
    gk::Blocks inner(space_, tiling_.inner, task.schedule);
    forPositions(task, tiling_.column, tile_, [&] {
      Value column = columnInTile(task);
      define(task, hoisted, column, 0);
      Span units{b_.index(0), task.eval.index(inner.units)};
      Values parts =
          forUnits(task, inner, units, stores.needsAligning(), reductions.start(lanes_), step);
      Values before = loadAll(sums, column, 0);
      storeAll(sums, column, reductions.map([&](size_t i, const Reducer& r) {
        return r.combine(before[i], r.acrossLanes(parts[i]));
      }));
    });
  }

  void merge(Task& task, const gk::Sweep& sweep, ArrayRef<SharedArray> partials) {
    if (partials.empty()) return;
    Reductions reductions(task.eval, sweep.reductions);
    for (auto [id, array] : llvm::zip(sweep.reductions, partials)) {
      finished_.emplace_back(id, nest_.share(array.element, keptCount_));
    }
    forColumns(task, [&](Value column) {
      auto addChunk = [&](Value chunk, ValueRange carried) {
        return reductions.addWide(carried, reductions.map([&](size_t i, const Reducer&) {
          Pointer part = partialAt(task, partials[i], chunk).at(b_, column);
          return part.load(b_, lanes_, task.eval.tailMask());
        }));
      };
      Values wide = b_.loop(b_.index(0), task.eval.index(tiling_.chunks), 1,
                            reductions.startWide(lanes_), addChunk);
      Values totals = reductions.narrow(wide);
      for (auto [result, total] :
           llvm::zip(ArrayRef(finished_).take_back(partials.size()), totals)) {
        tileOf(task, result.second).at(b_, column).store(b_, total, task.eval.tailMask());
      }
    });
  }

  void storeColumns(Task& task, const Columns& known) {
    if (rowStores(space_).empty()) return;
    Stores stores(task, rowStores(space_), /*mayStream=*/false);
    forColumns(task, [&](Value column) {
      define(task, known, column, lanes_);
      stores.emitVector();
    });
  }

  Values loadAll(const Columns& arrays, Value column, int64_t lanes) {
    return llvm::map_to_vector<4>(
        arrays, [&](const auto& array) { return array.second.at(b_, column).load(b_, lanes); });
  }

  void storeAll(const Columns& arrays, Value column, ValueRange values) {
    for (auto [array, value] : llvm::zip(arrays, values))
      array.second.at(b_, column).store(b_, value);
  }

  Nest& nest_;
  Ir& b_;
  const gk::Space& space_;
  gk::ColumnTiling tiling_;
  int64_t lanes_;
  Expr keptCount_;
  SmallVector<gk::Sweep> sweeps_;
  bool tileIsAligned_ = false;
  Span tile_;  //!< The columns of the task being emitted.
  SmallVector<std::pair<NodeId, SharedArray>> finished_;  //!< Results of earlier phases.
};

}  // namespace

void emitColumn(Nest& nest) {
  ColumnSkeleton skeleton(nest);
  nest.schedule.split ? skeleton.emitSplit() : skeleton.emitWhole();
}

}  // namespace ingot::codegen::cpu
