/*!
 * \file row_skeleton.cc
 * \brief Chains of reductions whose innermost dimension is reduced: softmax, norms, full sums.
 *
 * A row is everything that one result reduces. It is cut into blocks; a block is summed in vector
 * accumulators, and blocks are added up in order in a wider type. Unsplit, a task makes every
 * sweep over its rows while they are in its cache. Split, a task is one block, and a further phase
 * adds the blocks up in the same order. The row + column skeleton also reduces across the rows in
 * the same sweeps, as a layer norm's gradient does for its scale and shift.
 */
#include "codegen/cpu/row_sweeps.h"
#include "codegen/cpu/stores.h"
#include "codegen/cpu/tiny_rows.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;
using gk::Expr;
using gk::NodeId;

class RowSkeleton {
 public:
  explicit RowSkeleton(Nest& nest)
      : nest_(nest),
        b_(nest.b),
        space_(nest.space),
        kept_(space_.dimsThatAre(false)),
        rows_(space_.countOver(kept_)),
        blocks_(space_, space_.dimsThatAre(true), nest.schedule),
        sweeps_(planSweeps(space_)) {}

  void emitWhole() {
    Expr length = space_.countOver(blocks_.dims);
    Expr rowsPerTask = gk::max(floorDiv(nest_.schedule.grain, gk::max(length, 1)), 1);
    nest_.phase(ceilDiv(rows_, rowsPerTask), nest_.elements(), [&](Task& task) {
      Span rows = piecesOf(task, {task.begin, task.end}, rowsPerTask, rows_);
      gk::hasTinyRows(space_) ? sweepTinyRows(task, rows)
                              : RowSweeps(task, sweeps_).sweepRows(rows);
    });
  }

  void emitWithColumns() {
    CrossReductions cross(nest_);
    nest_.phase(cross.chunks().count, nest_.elements(), [&](Task& task) {
      RowSweeps sweeps(task, sweeps_, &cross);
      b_.loop(task.begin, task.end, 1, [&](Value chunk) {
        auto scope = task.eval.enter();
        cross.start(task, chunk);
        sweeps.sweepRows(pieceOf(task, chunk, cross.chunks().rows, rows_));
      });
    });
    cross.emitMerge();
  }

  void emitSplit() {
    for (size_t sweep = 0; sweep < sweeps_.size(); ++sweep) {
      SmallVector<SharedArray> partials;
      for (NodeId id : sweeps_[sweep].reductions) {
        Reducer reducer(b_, space_.nodes[id].value.getDefiningOp());
        partials.push_back(nest_.share(reducer.type(), rows_ * blocks_.count()));
      }
      nest_.phase(rows_ * blocks_.count(), nest_.elements(),
                  [&](Task& task) { sweepBlocks(task, sweep, partials); });
      if (partials.empty() && rowStores(space_).empty()) continue;
      nest_.phase(ceilDiv(rows_, gk::kMergedRows), rows_ * blocks_.count(),
                  [&](Task& task) { merge(task, sweep, partials); });
    }
  }

 private:
  void defineFinished(Task& task, Value row) {
    for (const auto& [id, array] : finished_)
      task.eval.define(id, task.shared(array).at(b_, row).load(b_, 0));
  }

  void sweepBlocks(Task& task, size_t sweep, ArrayRef<SharedArray> partials) {
    Value count = task.eval.index(blocks_.count());
    b_.loop(task.begin, task.end, 1, [&](Value position) {
      auto scope = task.eval.enter();
      Value row = b_.div(position, count);
      task.eval.bindAll(kept_, row);
      defineFinished(task, row);
      Values totals = RowSweeps(task, sweeps_).sweepBlock(sweep, b_.rem(position, count));
      for (auto [array, total] : llvm::zip(partials, totals))
        task.shared(array).at(b_, position).store(b_, total);
    });
  }

  void merge(Task& task, size_t sweep, ArrayRef<SharedArray> partials) {
    Reductions reductions(task.eval, sweeps_[sweep].reductions);
    SmallVector<std::pair<NodeId, SharedArray>> results;
    for (size_t i = 0; i < reductions.size(); ++i) {
      results.emplace_back(reductions.anchor(i), nest_.share(reductions[i].type(), rows_));
    }
    forPositions(task, kept_, piecesOf(task, {task.begin, task.end}, gk::kMergedRows, rows_), [&] {
      Value row = task.eval.index(space_.offsetOver(kept_));
      Value first = b_.mul(row, task.eval.index(blocks_.count()));
      Values totals = RowSweeps(task, sweeps_).overBlocks(reductions, [&](Value block) {
        return reductions.map([&](size_t i, const Reducer&) {
          return task.shared(partials[i]).at(b_, b_.add(first, block)).load(b_, 0);
        });
      });
      for (auto [result, total] : llvm::zip(results, totals)) {
        task.shared(result.second).at(b_, row).store(b_, total);
        task.eval.define(result.first, total);
      }
      if (sweep + 1 < sweeps_.size()) return;
      defineFinished(task, row);
      Stores(task, rowStores(space_), false).emitScalar();
    });
    finished_.append(results);
  }

  Nest& nest_;
  Ir& b_;
  const gk::Space& space_;
  SmallVector<unsigned> kept_;
  Expr rows_;
  gk::Blocks blocks_;
  SmallVector<gk::Sweep> sweeps_;

  SmallVector<std::pair<NodeId, SharedArray>> finished_;  //!< Results of earlier phases.
};

}  // namespace

void emitRow(Nest& nest) {
  RowSkeleton skeleton(nest);
  nest.schedule.split ? skeleton.emitSplit() : skeleton.emitWhole();
}

void emitRowColumn(Nest& nest) { RowSkeleton(nest).emitWithColumns(); }

}  // namespace ingot::codegen::cpu
