/*!
 * \file cross_reductions.cc
 * \brief The column half of the row + column skeleton: reductions across the rows of a sweep.
 */
#include "codegen/cpu/cross_reductions.h"

#include "codegen/common/reductions.h"
#include "codegen/cpu/loops.h"
#include "codegen/cpu/stores.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;

}  // namespace

CrossReductions::CrossReductions(Nest& nest)
    : nest_(nest),
      chunks_(nest.space, nest.schedule),
      columns_(nest.space, nest.space.dimsThatAre(true),
               {.lanes = nest.schedule.lanes, .grain = gk::kMergedColumns}),
      // Whole vectors are written, so the spare lanes of two chunks must not meet.
      pitch_(oddPitch(nest.space.countOver(columns_.dims) + 2 * nest.schedule.lanes, 16)) {
  for (gk::NodeId id : nest.space.crossAnchors) {
    Reducer reducer(nest.b, nest.space.nodes[id].value.getDefiningOp());
    partials_[id] = nest.share(reducer.type(), pitch_ * chunks_.count);
  }
}

Pointer CrossReductions::partial(Task& task, gk::NodeId anchor, Value chunk) {
  Ir& b = task.b;
  Value column = task.eval.index(task.space.offsetOver(columns_.dims));
  return task.shared(partials_[anchor]).at(b, b.mul(chunk, task.eval.index(pitch_))).at(b, column);
}

void CrossReductions::start(Task& task, Value chunk) {
  chunk_ = chunk;
  Reductions reductions(task.eval, task.space.crossAnchors);
  Span all{task.b.index(0), task.eval.index(columns_.units)};
  forUnits(task, columns_, all, /*alignStores=*/false, {}, [&](ValueRange) {
    for (auto [i, identity] : llvm::enumerate(reductions.start(task.schedule.lanes))) {
      partial(task, reductions.anchor(i), chunk).store(task.b, identity);
    }
    return Values();
  });
}

void CrossReductions::step(Task& task, const gk::Sweep& sweep) {
  Reductions reductions(task.eval, sweep.crossReductions);
  auto slot = [&](size_t i) { return partial(task, reductions.anchor(i), chunk_); };
  Values next = reductions.step(reductions.map(
      [&](size_t i, const Reducer&) { return slot(i).load(task.b, task.schedule.lanes); }));
  for (auto [i, value] : llvm::enumerate(next)) slot(i).store(task.b, value);
}

void CrossReductions::emitMerge() {
  const gk::Space& space = nest_.space;
  Ir& b = nest_.b;
  int64_t lanes = nest_.schedule.lanes;
  nest_.phase(columns_.count(), chunks_.count * space.countOver(columns_.dims), [&](Task& task) {
    Reductions reductions(task.eval, space.crossAnchors);
    Stores stores(task, llvm::to_vector(llvm::make_pointer_range(space.crossStores)),
                  /*mayStream=*/false);
    auto addChunk = [&](Value chunk, ValueRange carried) {
      return reductions.map([&](size_t i, const Reducer& r) {
        Pointer part = partial(task, reductions.anchor(i), chunk);
        return r.combine(carried[i], r.widen(part.load(b, lanes, task.eval.tailMask())));
      });
    };
    Span units = piecesOf(task, {task.begin, task.end}, columns_.unitsPerBlock, columns_.units);
    forUnits(task, columns_, units, /*alignStores=*/false, {}, [&](ValueRange) {
      Values totals = b.loop(b.index(0), task.eval.index(chunks_.count), 1,
                             reductions.startWide(lanes), addChunk);
      for (auto [i, total] : llvm::enumerate(totals)) {
        task.eval.define(reductions.anchor(i), reductions[i].narrow(total));
      }
      stores.emitVector();
      return Values();
    });
  });
}

}  // namespace ingot::codegen::cpu
