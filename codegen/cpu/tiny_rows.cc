/*!
 * \file tiny_rows.cc
 * \brief The row skeleton for rows of a few elements, which would leave most of a vector idle.
 *
 * The loop along a row is unrolled, so a reduction is a few vertical steps, and LLVM finds the
 * values that the sweeps have in common. Loads pull a column apart from its neighbours, and stores
 * interleave the columns again.
 */
#include "codegen/cpu/tiny_rows.h"

#include "codegen/common/elements.h"
#include "codegen/common/reductions.h"
#include "codegen/cpu/stores.h"
#include "dialects/kernel/sweeps.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;

Value interleave(Ir& b, Values columns) {
  int64_t count = std::ssize(columns);
  int64_t lanes = lanesOf(columns.front());
  columns.resize(llvm::PowerOf2Ceil(count), columns.back());
  for (size_t i = 0; i + 1 < columns.size(); i += 2) {
    columns.push_back(b.shuffle(columns[i], columns[i + 1], 2 * lanesOf(columns[i]),
                                [](int64_t j) { return j; }));
  }
  return b.shuffle(columns.back(), columns.back(), count * lanes,
                   [&](int64_t i) { return i % count * lanes + i / count; });
}

void makeSweep(Task& task, const gk::Sweep& sweep) {
  Ir& b = task.b;
  Evaluator& eval = task.eval;
  unsigned along = task.space.dims.size() - 1;
  Reductions reductions(task.eval, sweep.reductions);
  Values totals = reductions.start(task.schedule.lanes);
  SmallVector<Values> stored(sweep.stores.size());
  for (int64_t column = 0; column < task.space.dims[along].extent.constantPart(); ++column) {
    auto scope = eval.enter();
    eval.bind(along, b.index(column));
    totals = reductions.step(totals);
    for (auto [store, columns] : llvm::zip(sweep.stores, stored)) {
      for (gk::NodeId part : store->parts) {
        columns.push_back(encode(b, eval.vector(part), gk::partOf(gk::elementOf(store->value))));
      }
    }
  }
  for (auto [id, total] : llvm::zip(sweep.reductions, totals)) eval.define(id, total);
  Value row = eval.index(task.space.offsetOver(task.space.dimsThatAre(false)));
  for (auto [store, columns] : llvm::zip(sweep.stores, stored)) {
    VectorStore{task.result(*store), row, interleave(b, columns), std::ssize(columns)}.write(
        b, eval.tailMask());
  }
}

}  // namespace

void sweepTinyRows(Task& task, Span rows) {
  SmallVector<unsigned> dims = task.space.dimsThatAre(false);
  forSegments(task, dims, rows, {}, [&](Span segment, ValueRange) {
    forVectors(task, {.dim = dims.back(), .aligned = false}, segment, [&] {
      for (const gk::Sweep& sweep : planSweeps(task.space)) makeSweep(task, sweep);
      Stores(task, rowStores(task.space), /*mayStream=*/false).emitVector();
    });
    return Values();
  });
}

}  // namespace ingot::codegen::cpu
