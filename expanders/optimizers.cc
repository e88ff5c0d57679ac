/*!
 * \file optimizers.cc
 * \brief Optimizer steps, which update their weights and moments in place.
 */
#include "expanders/families.h"

namespace ingot::expanders {
namespace {

/*! \brief (beta1, 1 - beta1, beta2, 1 - beta2, epsilon, rate, w, m, v, gradient) to the new w. */
Results expandFusedAdam(const Call& call) {
  mlir::Type working = workingType(call.inputs);
  auto setting = [&](size_t position, llvm::StringRef role) {
    requireFloat(call[position], role);
    return cast(scalar(call[position], role), working);
  };
  auto perWeight = [&](size_t position, llvm::StringRef role) {
    requireFloat(call[position], role);
    return cast(conform(call[position], call[6].shape(), role), working);
  };
  auto asInput = [&](const Tensor& value, size_t position) {
    return conform(cast(value, call[position].element()), call[position].shape(), "a result");
  };

  Tensor g = perWeight(9, "the gradient");
  Tensor m = setting(0, "beta1") * perWeight(7, "m") + setting(1, "1 - beta1") * g;
  Tensor v = setting(2, "beta2") * perWeight(8, "v") + setting(3, "1 - beta2") * square(g);
  Tensor step = setting(5, "the learning rate") * (m / (sqrt(v) + setting(4, "epsilon")));
  Tensor w = asInput(perWeight(6, "the weights") - step, 6);
  return {w, w, asInput(m, 7), asInput(v, 8)};
}

}  // namespace

Family optimizers() { return {{"FusedAdam", 10, expandFusedAdam, {6, 7, 8}}}; }

}  // namespace ingot::expanders
