/*!
 * \file prefetch.cc
 * \brief Software prefetch of large operands into the second-level cache.
 */
#include "codegen/cpu/prefetch.h"

#include "dialects/kernel/launch.h"
#include "dialects/kernel/sweeps.h"

namespace ingot::codegen::cpu {
namespace {

using gk::Expr;
using gk::Node;

// Over the suite's large workloads, 4 to 16 KiB gained a tenth, and 1 KiB a third of that.
constexpr int64_t kAheadBytes = 8192;
constexpr double kBusyInstructionsPerByte = 0.75;

/*! \brief The terms of an offset that depend on indices in the data. */
Expr chosenByData(const Expr& offset) {
  Expr chosen;
  for (const gk::Term& term : offset.terms()) {
    bool fromData = false;
    Expr(term).walk([&](const gk::AtomData& atom) { fromData |= atom.id >= gk::kDataIndex; });
    if (fromData) chosen = chosen + Expr(term);
  }
  return chosen;
}

/*! \brief With dynamic sizes, a table or whatever is as large as the loops is taken to be. */
bool isLarge(const Task& task, const Node& node) {
  if (node.kind != Node::Kind::kLoad || node.part != 0) return false;
  const gk::Space& space = task.space;
  bool spansLoops = llvm::popcount(node.dims) == std::ssize(space.dims);
  if (spansLoops && !space.countOver(space.allDims()).asConstant()) return true;
  std::optional<int64_t> bytes = gk::byteCount(node.value).asConstant();
  return bytes ? *bytes > task.b.target().coreCacheBytes : chosenByData(node.offset) != 0;
}

/*!
 * \brief Hardware follows a stream too, but not far enough ahead of a loop that has much else to
 * do.
 *
 * Prefetching slowed all others by 4 to 10%: light loops, those whose data stays in the shared
 * cache, and those that only read or update in place.
 */
bool paysInOrder(const Task& task) {
  const gk::Space& space = task.space;
  int64_t bytes = 0;
  for (const gk::Store& store : space.stores) {
    if (!store.perRow && !gk::overwrittenOperand(task.kernel, store.result))
      bytes += gk::bytesOf(gk::elementOf(store.value));
  }
  if (!task.schedule.stream || bytes == 0) return false;
  int64_t instructions = 0;
  llvm::SmallDenseSet<mlir::Value> read;
  for (const Node& node : space.nodes) {
    if (!node.variesAlong(space.dims.size() - 1)) continue;
    instructions += gk::instructionsOf(node);
    if (isLarge(task, node) && read.insert(node.value).second)
      bytes += gk::bytesOf(gk::elementOf(node.value));
  }
  return gk::planSweeps(space).size() > 1 ||
         static_cast<double>(instructions) >= kBusyInstructionsPerByte * static_cast<double>(bytes);
}

}  // namespace

void prefetchNext(Task& task, unsigned dim, int64_t steps) {
  if (!task.schedule.stream) return;
  for (const Node& node : task.space.nodes) {
    if (!isLarge(task, node) || chosenByData(node.offset) != 0) continue;
    std::optional<gk::LaneAccess> step = analyzeLanes(task.space, node.offset, dim);
    if (step && step->stride != 0 && step->stride.isInvariant())
      task.eval.prefetch(node, task.eval.index(step->stride * steps));
  }
}

void prefetchFurther(Task& task, llvm::ArrayRef<gk::NodeId> loads, unsigned dim, int64_t steps) {
  const gk::Space& space = task.space;
  const Lanes& lanes = task.eval.lanes();
  auto fetch = [&](Pointer start, const Expr& offset, mlir::Value tensor) {
    std::optional<gk::LaneAccess> access = analyzeLanes(space, offset, lanes.dim);
    if (!access || access->stride != 1 || chosenByData(offset) != 0 ||
        (space.dimsOf(offset) >> dim & 1) == 0 || gk::isComplex(gk::elementOf(tensor)))
      return;
    Expr further = access->first.replace([&](const gk::AtomData& atom) {
      bool moves = atom.kind == gk::AtomData::Kind::kIndex && atom.id == dim;
      return moves ? std::optional(atom.wrap() + steps) : std::nullopt;
    });
    Pointer first = start.at(task.b, task.eval.index(further));
    for (int64_t i = 0; i < lanes.width; i += kCacheLine / gk::bytesOf(start.element))
      first.at(task.b, task.b.index(i)).prefetch(task.b);
  };
  for (gk::NodeId id : loads) {
    const Node& node = space.nodes[id];
    if (node.kind == Node::Kind::kLoad) fetch(task.eval.source(node), node.offset, node.value);
  }
  for (const gk::Store& store : space.stores) fetch(task.result(store), store.offset, store.value);
}

void prefetchAhead(Task& task) {
  const gk::Space& space = task.space;
  bool pays = paysInOrder(task);
  for (const Node& node : space.nodes) {
    if (!isLarge(task, node)) continue;
    int64_t elements = kAheadBytes / gk::bytesOf(gk::elementOf(node.value));
    Expr chosen = chosenByData(node.offset);
    if (chosen == 0) {
      if (pays) task.eval.prefetch(node, task.b.index(elements));
      continue;
    }
    // An index that waits for a reduction is not known ahead.
    if (node.stage > 0 || (space.dimsOf(chosen) >> task.eval.lanes().dim) != 0) continue;
    int64_t row = space.dims[task.eval.lanes().dim].extent.assuming(gk::kAssumedSize);
    int64_t rows = std::clamp<int64_t>(elements / std::max<int64_t>(row, 1), 1, 16);
    if (space.dimsOf(chosen) != 0) task.eval.prefetch(node, task.eval.growth(chosen, rows));
  }
}

}  // namespace ingot::codegen::cpu
