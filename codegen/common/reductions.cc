/*!
 * \file reductions.cc
 * \brief The reductions of one sweep, stepped together.
 */
#include "codegen/common/reductions.h"

namespace ingot::codegen {

using namespace mlir;

Reductions::Reductions(Evaluator& eval, ArrayRef<gk::NodeId> anchors)
    : eval_(eval), anchors_(anchors) {
  for (gk::NodeId id : anchors)
    reducers_.emplace_back(eval.builder(), eval.space().nodes[id].value.getDefiningOp());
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
  Ir& b = eval_.builder();
  return map([&](size_t i, const Reducer& reducer) {
    Value term = eval_.vector(eval_.space().nodes[anchors_[i]].operands.front());
    Value next = reducer.combine(accumulators[i], term);
    Value live = eval_.tailMask().toBits(b, eval_.lanes().width);
    return live ? b.select(live, next, accumulators[i]) : next;
  });
}

Values Reductions::addWide(ValueRange wide, ValueRange totals) const {
  return map([&](size_t i, const Reducer& r) { return r.combine(wide[i], r.widen(totals[i])); });
}

Values Reductions::narrow(ValueRange wide) const {
  return map([&](size_t i, const Reducer& r) { return r.narrow(wide[i]); });
}

}  // namespace ingot::codegen
