/*!
 * \file row_sweeps.cc
 * \brief The sweeps of the row skeleton over its rows, or over blocks of them.
 *
 * The sweeps of one short row wait for each other, with a scalar logarithm or root between them. So
 * short rows go in batches: each sweep runs over all rows of a batch, which do not wait for each
 * other, and what lies between the sweeps is computed in vectors across the rows.
 */
#include "codegen/cpu/row_sweeps.h"

#include "codegen/common/elements.h"
#include "codegen/cpu/prefetch.h"
#include "codegen/cpu/stores.h"

namespace ingot::codegen::cpu {

using namespace mlir;
using gk::NodeId;

RowSweeps::RowSweeps(Task& task, ArrayRef<gk::Sweep> sweeps, CrossReductions* cross)
    : task_(task),
      b_(task.b),
      space_(task.space),
      sweeps_(sweeps),
      cross_(cross),
      rowDims_(space_.dimsThatAre(false)),
      blocks_(space_, space_.dimsThatAre(true), task.schedule),
      batch_(gk::rowsInBatch(space_, task.schedule)),
      pitch_(ceilDiv(space_.countOver(blocks_.dims), task.schedule.lanes) * task.schedule.lanes),
      rowInBatch_(b_.index(0)) {
  if (task.schedule.split) return;
  for (auto [id, sweep] : keptBetweenSweeps(space_, sweeps_)) {
    kept_.push_back(
        {id, sweep, task.scratch(registerType(space_.nodes[id].element()), pitch_ * batch_)});
  }
}

void RowSweeps::sweepRows(Span rows) {
  if (batch_ > 1) {
    forSegments(task_, rowDims_, rows, {}, [&](Span segment, ValueRange) {
      b_.loop(segment.begin, segment.end, batch_, [&](Value first) {
        auto scope = task_.eval.enter();
        sweepBatch({first, b_.min(b_.add(first, batch_), segment.end)});
      });
      return Values();
    });
    return;
  }
  forPositions(task_, rowDims_, rows, [&] {
    for (auto [position, sweep] : llvm::enumerate(sweeps_)) {
      for (auto [id, total] : llvm::zip(sweep.reductions, sweepRow(position)))
        task_.eval.define(id, total);
    }
    Stores(task_, rowStores(space_), /*mayStream=*/false).emitScalar();
  });
}

void RowSweeps::sweepBatch(Span rows) {
  Evaluator& eval = task_.eval;
  RowValues known;
  for (auto [position, sweep] : llvm::enumerate(sweeps_)) {
    prepareRowValues(sweep, rows, known);
    RowValues totals;
    for (NodeId id : sweep.reductions)
      totals[id] = task_.scratch(registerType(space_.nodes[id].element()), batch_);
    forPositions(task_, rowDims_.back(), rows, [&] {
      rowInBatch_ = b_.sub(eval.index(space_.variable(rowDims_.back())), rows.begin);
      for (auto [id, entries] : known) eval.define(id, entries.at(b_, rowInBatch_).load(b_, 0));
      for (auto [id, total] : llvm::zip(sweep.reductions, sweepRow(position))) {
        totals[id].at(b_, rowInBatch_).store(b_, total);
      }
    });
    for (const auto& total : totals) known.insert(total);
  }
  if (rowStores(space_).empty()) return;
  Stores stores(task_, rowStores(space_), /*mayStream=*/false);
  acrossRows(rows, known, [&] { stores.emitVector(); });
}

void RowSweeps::acrossRows(Span rows, const RowValues& known, function_ref<void()> body) {
  Value count = b_.sub(rows.end, rows.begin);
  auto scope = task_.eval.enter();
  task_.eval.bindLanes(rows.begin, {.dim = rowDims_.back(), .width = batch_, .count = count});
  for (auto [id, entries] : known) task_.eval.defineFromScratch(id, entries.load(b_, batch_));
  body();
}

void RowSweeps::prepareRowValues(const gk::Sweep& sweep, Span rows, RowValues& known) {
  RowValues fresh;
  for (NodeId id : gk::sameAlongRows(space_, sweep, rowDims_.back())) {
    if (!known.contains(id))
      fresh[id] = task_.scratch(registerType(space_.nodes[id].element()), batch_);
  }
  if (fresh.empty()) return;
  acrossRows(rows, known, [&] {
    for (auto [id, entries] : fresh) entries.store(b_, task_.eval.vector(id));
  });
  for (const auto& entry : fresh) known.insert(entry);
}

Values RowSweeps::sweepRow(size_t sweep) {
  return overBlocks(Reductions(task_.eval, sweeps_[sweep].reductions),
                    [&](Value block) { return sweepBlock(sweep, block); });
}

Values RowSweeps::overBlocks(const Reductions& reductions, function_ref<Values(Value)> total) {
  if (blocks_.count() == 1) return total(b_.index(0));
  Values wide = b_.loop(
      b_.index(0), task_.eval.index(blocks_.count()), 1, reductions.startWide(0),
      [&](Value block, ValueRange carried) { return reductions.addWide(carried, total(block)); });
  return reductions.narrow(wide);
}

Values RowSweeps::sweepBlock(size_t sweep, Value block) {
  Span units = pieceOf(task_, block, blocks_.unitsPerBlock, blocks_.units);
  Reductions reductions(task_.eval, sweeps_[sweep].reductions);
  Stores stores(task_, sweeps_[sweep].stores, /*mayStream=*/true);
  auto step = [&](ValueRange accumulators) {
    exchangeKept(sweep);
    // Memory would be idle during later sweeps, so the second fetches the next row or batch.
    if (sweep == 1 && !task_.schedule.split && !rowDims_.empty())
      prefetchNext(task_, rowDims_.back(), batch_);
    if (sweep == 0 || task_.schedule.split) prefetchAhead(task_);
    Values next = reductions.step(accumulators);
    if (cross_) cross_->step(task_, sweeps_[sweep]);
    stores.emitVector();
    return next;
  };
  Values sums = forUnits(task_, blocks_, units, stores.needsAligning(),
                         reductions.start(task_.schedule.lanes), step);
  return reductions.map([&](size_t i, const Reducer& r) { return r.acrossLanes(sums[i]); });
}

void RowSweeps::exchangeKept(size_t sweep) {
  Evaluator& eval = task_.eval;
  auto slot = [&](const Kept& kept) {
    return kept.rows.at(b_, b_.mul(rowInBatch_, eval.index(pitch_)))
        .at(b_, eval.index(space_.offsetOver(blocks_.dims)));
  };
  for (const Kept& kept : kept_) {
    if (kept.sweep < sweep)
      eval.defineFromScratch(kept.id, slot(kept).load(b_, task_.schedule.lanes));
  }
  for (const Kept& kept : kept_) {
    // Spare lanes at the end land on later elements or on padding.
    if (kept.sweep == sweep)
      slot(kept).store(b_, eval.vector(kept.id), {.bits = eval.tailMask().bits});
  }
}

}  // namespace ingot::codegen::cpu
