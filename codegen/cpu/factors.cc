/*!
 * \file factors.cc
 * \brief Brings blocks of a product's factors into the form that register tiles read.
 */
#include "codegen/cpu/factors.h"

#include "codegen/common/elements.h"
#include "dialects/kernel/sweeps.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;
using gk::Expr;
using gk::NodeId;

/*! \brief How many of a node's loads would be gathered if lanes ran along `dim`. */
int64_t gathersAlong(const Task& task, NodeId root, unsigned dim) {
  llvm::BitVector needed = neededNodes(task.space, root);
  return llvm::count_if(needed.set_bits(), [&](NodeId id) {
    const gk::Node& node = task.space.nodes[id];
    if (node.kind != gk::Node::Kind::kLoad) return false;
    std::optional<gk::LaneAccess> access =
        analyzeLanes(task.space, node.offset, dim, task.schedule.lanes);
    return !access || (access->stride != 0 && access->stride != 1);
  });
}

Matrix allocate(Task& task, Type type, const Expr& rows, const Expr& columns) {
  Expr pitch = oddPitch(padded(task, columns), 16);
  return {task.scratch(type, padded(task, rows) * pitch), task.eval.index(pitch)};
}

Pointer allocateEntries(Task& task, int64_t count) {
  return {task.scratch(task.b.getI64Type(), count).address, task.scratchBase.getType()};
}

/*! \brief The most rows that a tile can reach past the last. */
constexpr int64_t kOverhang = 3;

Value entriesFor(Ir& b, Value rows, int64_t pitch) { return b.min(b.add(rows, kOverhang), pitch); }

}  // namespace

Expr padded(const Task& task, const Expr& count) {
  int64_t unit = std::max<int64_t>(task.schedule.lanes, 16);
  return ceilDiv(count, unit) * unit;
}

void forBlock(Task& task, const Side& outer, const Side& inner, const Matrix& matrix,
              function_ref<void(Pointer)> body) {
  auto within = [&](const Side& side) {
    return task.b.sub(task.eval.index(task.space.variable(side.dim)), side.span.begin);
  };
  bool aligned = exactDiv(inner.most, task.schedule.lanes) ||
                 isNonNegative(inner.most - task.space.dims[inner.dim].extent);
  forPositions(task, outer.dim, outer.span, [&] {
    Pointer row = matrix.at(task.b, within(outer), task.b.index(0));
    forVectors(task, {inner.dim, aligned}, inner.span,
               [&] { body(row.at(task.b, within(inner))); });
  });
}

void packBlock(Task& task, NodeId id, const Side& outer, const Side& inner, const Matrix& to) {
  auto store = [&](Pointer slot) { slot.store(task.b, task.eval.vector(id)); };
  if (gathersAlong(task, id, inner.dim) <= gathersAlong(task, id, outer.dim))
    return forBlock(task, outer, inner, to, store);
  Matrix turned = allocate(task, to.start.element, inner.most, outer.most);
  forBlock(task, inner, outer, turned, store);
  transposeTile(task.b, turned, inner.length(task.b), outer.length(task.b), to);
}

RowTable tabulateRows(Task& task, const Matrix& matrix, Value rows, int64_t pitch, Value length) {
  Ir& b = task.b;
  RowTable table{allocateEntries(task, pitch), pitch, b.index(1), length};
  b.loop(b.index(0), entriesFor(b, rows, pitch), 1, [&](Value row) {
    table.entries.at(b, row).store(b, matrix.at(b, b.min(row, b.sub(rows, 1)), b.index(0)).address);
  });
  return table;
}

RowTable tabulateFactor(Task& task, NodeId id, const std::optional<gk::RunsInPlace>& runs,
                        const Side& rows, const Side& depth) {
  Ir& b = task.b;
  Evaluator& eval = task.eval;
  Type type = registerType(task.space.nodes[id].element());
  int64_t pitch = rows.most.constantPart();
  if (!runs) {
    Matrix packed = allocate(task, type, rows.most, depth.most);
    packBlock(task, id, rows, depth, packed);
    return tabulateRows(task, packed, rows.length(b), pitch, depth.length(b));
  }

  bool isOneRun = runs->length == task.space.dims[depth.dim].extent;
  Expr longest = isOneRun ? depth.most : runs->length;
  RowTable table{
      allocateEntries(task, pitch * floorDiv(depth.most, longest).asConstant().value_or(1)), pitch};
  table.runLength = isOneRun ? depth.length(b) : eval.index(longest);
  table.runs = isOneRun ? b.index(1) : b.div(depth.length(b), table.runLength);
  Pointer zeros;
  if (!runs->bounds.empty()) {
    zeros = task.scratch(type, longest);
    b.loop(b.index(0), table.runLength, task.schedule.lanes,
           [&](Value k) { zeros.at(b, k).store(b, b.zero(withLanes(type, task.schedule.lanes))); });
  }
  const gk::Node& load = task.space.nodes[runs->load];
  b.loop(b.index(0), entriesFor(b, rows.length(b), pitch), 1, [&](Value row) {
    auto rowScope = eval.enter();
    eval.bind(rows.dim, b.min(b.add(rows.span.begin, row), b.sub(rows.span.end, 1)));
    b.loop(b.index(0), table.runs, 1, [&](Value run) {
      auto runScope = eval.enter();
      eval.bind(depth.dim, b.add(depth.span.begin, b.mul(run, table.runLength)));
      Value address = eval.source(load).at(b, eval.index(load.offset)).address;
      Value signs = b.index(0);
      for (const Expr& bound : runs->bounds) signs = b.bitOr(signs, eval.index(bound));
      if (zeros.address) address = b.select(b.less(signs, 0), zeros.address, address);
      table.entries.at(b, b.add(b.mul(run, pitch), row)).store(b, address);
    });
  });
  return table;
}

}  // namespace ingot::codegen::cpu
