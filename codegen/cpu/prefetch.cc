/*!
 * \file prefetch.cc
 * \brief Software prefetch of large operands into the second-level cache.
 */
#include "codegen/cpu/prefetch.h"

#include "dialects/kernel/launch.h"

namespace ingot::codegen::cpu {
namespace {

using gk::Expr;
using gk::Node;

// Hardware does follow a stream, but not far enough ahead of a loop that also computes or stores
// past the cache. Over the suite's large workloads, 4 to 16 KiB gained a tenth, and 1 KiB a third
// of that.
constexpr int64_t kAheadBytes = 8192;

/*! \brief With dynamic sizes, whatever is as large as the loops may be. */
bool isLarge(const Task& task, const Node& node) {
  if (node.kind != Node::Kind::kLoad || node.part != 0) return false;
  const gk::Space& space = task.space;
  bool spansLoops = llvm::popcount(node.dims) == std::ssize(space.dims);
  return (spansLoops && !space.countOver(space.allDims()).asConstant()) ||
         gk::byteCount(node.value).assuming(gk::kAssumedSize) > task.b.target().coreCacheBytes;
}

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

void prefetchAhead(Task& task) {
  const gk::Space& space = task.space;
  // Mere reading, or updating in place, already keeps memory busy, and is slowed by a tenth.
  bool fills = llvm::any_of(space.stores, [&](const gk::Store& store) {
    return !store.perRow && !gk::overwrittenOperand(task.kernel, store.result);
  });
  for (const Node& node : space.nodes) {
    if (!isLarge(task, node)) continue;
    int64_t elements = kAheadBytes / gk::bytesOf(gk::elementOf(node.value));
    Expr chosen = chosenByData(node.offset);
    if (chosen == 0) {
      if (fills) task.eval.prefetch(node, task.b.index(elements));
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
