/*!
 * \file cumulative.cc
 * \brief Running sums and products: CumSum and CumProd.
 */
#include "expanders/families.h"

namespace ingot::expanders {
namespace {

Tensor accumulate(const Call& call, Combiner combiner, int64_t identity) {
  int64_t axis = call[0].axis(call.options.integer("axis"));
  bool backward = call.options.flag("reverse");
  Tensor x = backward ? reverse(call[0], axis) : call[0];
  if (call.options.flag("exclusive")) {
    x = slice(pad(x, axis, 1, 0, identity), axis, {0, x.extent(axis)});
  }
  Tensor running = scan(combiner, x, axis);
  return backward ? reverse(running, axis) : running;
}

}  // namespace

Family cumulative() {
  return {{"CumSum", 1, [](const Call& call) { return accumulate(call, Combiner::Sum, 0); }},
          {"CumProd", 1, [](const Call& call) { return accumulate(call, Combiner::Prod, 1); }}};
}

}  // namespace ingot::expanders
