/*!
 * \file scatter_skeleton.cc
 * \brief Scatters. A thread owns some rows of the result and reads every index, so each row
 * gets its updates in order, without atomics.
 */
#include "codegen/common/elements.h"
#include "codegen/common/scalar_ops.h"
#include "codegen/cpu/loops.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;
using gk::Expr;

enum Dimension : unsigned { kRow, kColumn, kUpdate };
// Every call passes over all the indices, so more tasks than this would not pay.
constexpr int64_t kMaxTasks = 16;

gk::NodeId operandOf(const Task& task, unsigned position) {
  return task.space.nodes[task.space.anchors.front()].operands[position];
}

void scatterRows(Nest& nest) {
  Ir& b = nest.b;
  const gk::Space& space = nest.space;
  const Expr& rows = space.dims[kRow].extent;
  Expr work = (rows + space.dims[kUpdate].extent) * space.dims[kColumn].extent;
  Expr tasks =
      gk::min(floorDiv(work, nest.schedule.grain) + 1, gk::min(gk::max(rows, 1), kMaxTasks));
  nest.phase(tasks, work, [&](Task& task) {
    Evaluator& eval = task.eval;
    Reducer reducer(b, space.anchorOp());
    Span own = piecesOf(task, {task.begin, task.end}, ceilDiv(rows, tasks), rows);
    auto forRow = [&](Value row, function_ref<Value(Pointer)> value) {
      Pointer start = task.result(space.stores.front()).at(b, b.mul(row, task.extent(kColumn)));
      forVectors(task, {kColumn}, {b.index(0), task.extent(kColumn)}, [&] {
        Pointer slot = start.at(b, eval.index(space.variable(kColumn)));
        slot.store(b, value(slot), eval.tailMask());
      });
    };
    forPositions(task, kRow, own, [&] {
      forRow(eval.index(space.variable(kRow)),
             [&](Pointer) { return eval.vector(operandOf(task, 0)); });
    });
    forPositions(task, kUpdate, {b.index(0), task.extent(kUpdate)}, [&] {
      Value row = eval.asIndex(operandOf(task, 1));
      eval.reportBadIndex(b.compare(Ir::Predicate::uge, row, task.extent(kRow)));
      b.when(b.bitAnd(b.compare(Ir::Predicate::sge, row, own.begin), b.less(row, own.end)), [&] {
        forRow(row, [&](Pointer slot) {
          return reducer.combine(slot.load(b, task.schedule.lanes, eval.tailMask()),
                                 eval.vector(operandOf(task, 2)));
        });
      });
    });
  });
}

/*! \brief Stores what `value` gives for each vector of some rows, which have one element. */
void fillRows(Task& task, Pointer table, Span rows, function_ref<Value(Value row)> value) {
  forVectors(task, {kRow, /*aligned=*/false}, rows, [&] {
    Value row = task.eval.index(task.space.variable(kRow));
    table.at(task.b, row).store(task.b, value(row), task.eval.tailMask());
  });
}

/*!
 * \brief Evaluates a block of indices and updates in vectors, and then applies them one by one.
 *
 * What belongs to another thread goes to a spare element, since a branch could not be predicted.
 */
void applyUpdates(Task& task, Pointer table, Span updates, std::optional<Span> own) {
  constexpr int64_t kBlock = 512;
  Ir& b = task.b;
  Evaluator& eval = task.eval;
  Reducer reducer(b, task.space.anchorOp());
  Type index = task.space.nodes[operandOf(task, 1)].element();
  Pointer indices = task.scratch(registerType(index), kBlock);
  Pointer terms = task.scratch(reducer.type(), kBlock);
  constexpr int64_t kSpares = 16;
  Pointer spares = task.scratch(reducer.type(), kSpares);
  bool isUniform = !task.space.nodes[operandOf(task, 2)].variesAlong(kUpdate);
  b.loop(updates.begin, updates.end, kBlock, [&](Value first) {
    Value last = b.min(b.add(first, kBlock), updates.end);
    forVectors(task, {kUpdate, /*aligned=*/false}, {first, last}, [&] {
      Value slot = b.sub(eval.index(task.space.variable(kUpdate)), first);
      indices.at(b, slot).store(b, eval.vector(operandOf(task, 1)));
      terms.at(b, slot).store(b, eval.vector(operandOf(task, 2)));
    });
    Value uniform = isUniform ? terms.load(b, 0) : Value();
    b.loop(b.index(0), b.sub(last, first), 1, [&](Value slot) {
      Value row =
          b.resize(indices.at(b, slot).load(b, 0), b.indexType(), !index.isUnsignedInteger());
      auto combine = [&] {
        Pointer target = table.at(b, row);
        if (own) {
          Value isOwn =
              b.compare(Ir::Predicate::ult, b.sub(row, own->begin), b.sub(own->end, own->begin));
          target.address =
              b.select(isOwn, target.address, spares.at(b, b.bitAnd(slot, kSpares - 1)).address);
        }
        target.store(b, reducer.combine(target.load(b, 0),
                                        uniform ? uniform : terms.at(b, slot).load(b, 0)));
      };
      b.when(b.compare(Ir::Predicate::ult, row, task.extent(kRow)), combine,
             [&] { eval.reportBadIndex(b.integer(b.getI1Type(), 1)); });
    });
  });
}

/*! \brief More threads gain only what one would wait for memory. */
void scatterElements(Nest& nest) {
  const gk::Space& space = nest.space;
  const Expr& rows = space.dims[kRow].extent;
  int64_t cached =
      nest.b.target().coreCacheBytes / gk::bytesOf(space.nodes[space.anchors.front()].element());
  Expr tasks = gk::min(floorDiv(rows, cached) + 1, kMaxTasks);
  nest.phase(tasks, rows + space.dims[kUpdate].extent, [&](Task& task) {
    auto scope = task.eval.enter();
    task.eval.bind(kColumn, task.b.index(0));
    Span own = piecesOf(task, {task.begin, task.end}, ceilDiv(rows, tasks), rows);
    Pointer result = task.result(space.stores.front());
    fillRows(task, result, own, [&](Value) { return task.eval.vector(operandOf(task, 0)); });
    Span all = {task.b.index(0), task.extent(kUpdate)};
    auto alone = [&] { applyUpdates(task, result, all, std::nullopt); };
    if (tasks == 1) return alone();
    task.b.when(task.b.equal(task.b.sub(own.end, own.begin), task.extent(kRow)), alone,
                [&] { applyUpdates(task, result, all, own); });
  });
}

/*! \brief Integers combine in any order, so each task counts a part of the updates in a table of
 * its own. */
void countInParts(Nest& nest) {
  Ir& b = nest.b;
  const gk::Space& space = nest.space;
  const Expr& rows = space.dims[kRow].extent;
  const Expr& updates = space.dims[kUpdate].extent;
  Reducer reducer(b, space.anchorOp());
  int64_t pitch = llvm::alignTo(rows.constantPart(), kCacheLine);
  Expr parts = gk::min(floorDiv(updates, 4096 + 4 * pitch) + 1, kMaxTasks);
  SharedArray tables = nest.share(reducer.type(), parts * pitch);
  auto tableOf = [&](Task& task, Value part) {
    return task.shared(tables).at(b, b.mul(part, pitch));
  };
  nest.phase(parts, updates, [&](Task& task) {
    b.loop(task.begin, task.end, 1, [&](Value part) {
      auto scope = task.eval.enter();
      task.eval.bind(kColumn, b.index(0));
      fillRows(task, tableOf(task, part), {b.index(0), task.extent(kRow)}, [&](Value) {
        return reducer.identity(withLanes(reducer.type(), task.schedule.lanes));
      });
      applyUpdates(task, tableOf(task, part), pieceOf(task, part, ceilDiv(updates, parts), updates),
                   std::nullopt);
    });
  });
  nest.phase(1, rows, [&](Task& task) {
    auto scope = task.eval.enter();
    task.eval.bind(kColumn, b.index(0));
    fillRows(
        task, task.result(space.stores.front()), {b.index(0), task.extent(kRow)}, [&](Value row) {
          return b.loop(b.index(0), task.eval.index(parts), 1, task.eval.vector(operandOf(task, 0)),
                        [&](Value part, ValueRange total) {
                          return Values{reducer.combine(
                              total[0], tableOf(task, part)
                                            .at(b, row)
                                            .load(b, task.schedule.lanes, task.eval.tailMask()))};
                        })[0];
        });
  });
}

}  // namespace

void emitScatter(Nest& nest) {
  constexpr int64_t kSmallTable = 1 << 14;
  const gk::Space& space = nest.space;
  if (space.dims[kColumn].extent != 1) return scatterRows(nest);
  int64_t rows = space.dims[kRow].extent.asConstant().value_or(0);
  bool isFew = rows > 0 && rows <= kSmallTable &&
               space.dims[kUpdate].extent.asConstant().value_or(INT64_MAX) > kSmallTable;
  if (isFew && gk::isInteger(space.nodes[space.anchors.front()].element()))
    return countInParts(nest);
  scatterElements(nest);
}

}  // namespace ingot::codegen::cpu
