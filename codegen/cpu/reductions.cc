/*!
 * \file reductions.cc
 * \brief The reductions of one sweep, stepped together.
 */
#include "codegen/cpu/reductions.h"

namespace ingot::codegen::cpu {

using namespace mlir;

Reductions::Reductions(Task& task, ArrayRef<gk::NodeId> anchors) : task_(task), anchors_(anchors) {
  for (gk::NodeId id : anchors)
    reducers_.emplace_back(task.b, task.space.nodes[id].value.getDefiningOp());
}

Values Reductions::map(function_ref<Value(size_t, const Reducer&)> make) const {
  Values values;
  for (auto [i, reducer] : llvm::enumerate(reducers_)) values.push_back(make(i, reducer));
  return values;
}

Values Reductions::start(int64_t lanes) const {
  return map([&](size_t, const Reducer& r) { return r.identity(withLanes(r.type(), lanes)); });
}

Values Reductions::startWide(int64_t lanes) const {
  return map([&](size_t, const Reducer& r) { return r.identity(withLanes(r.wideType(), lanes)); });
}

Values Reductions::step(ValueRange accumulators) const {
  Evaluator& eval = task_.eval;
  return map([&](size_t i, const Reducer& reducer) {
    Value term = eval.vector(task_.space.nodes[anchors_[i]].operands.front());
    Value next = reducer.combine(accumulators[i], term);
    Value live = eval.tailMask().toBits(task_.b, eval.lanes().width);
    return live ? task_.b.select(live, next, accumulators[i]) : next;
  });
}

}  // namespace ingot::codegen::cpu
