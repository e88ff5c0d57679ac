/*!
 * \file activations.cc
 * \brief Activation functions: GeLU, Erfc and Softmax.
 */
#include <numbers>

#include "expanders/families.h"

namespace ingot::expanders {
namespace {

Tensor sigmoid(const Tensor& x) {
  Tensor e = exp(-abs(x));  // Never overflows.
  return where(x >= 0, 1, e) / (1 + e);
}

/*! \brief x (1 + tanh u) / 2, written as x sigmoid(2u), which does not cancel for x < 0. */
Tensor gelu(const Tensor& x) {
  const double twoK = 2 * std::sqrt(2 / std::numbers::pi);
  return x * sigmoid(x * (twoK + twoK * 0.044715 * square(x)));
}

Tensor softmax(const Tensor& x, llvm::ArrayRef<int64_t> axes) {
  Tensor e = exp(x - reduceMax(x, axes));
  return e / reduceSum(e, axes);
}

/*! \brief Evaluates a function of floats in at least float32. */
Tensor widened(const Tensor& x, llvm::function_ref<Tensor(const Tensor&)> function) {
  requireFloat(x, "x");
  return cast(function(widen(x)), x.element());
}

Tensor expandErfc(const Call& call) {
  return widened(call[0], [](const Tensor& x) { return erfc(x); });
}

Tensor expandGeLU(const Call& call) { return widened(call[0], gelu); }

Tensor expandSoftmax(const Call& call) {
  Axes axes = call.options.integers("axis", Axes{-1});
  return widened(call[0], [&](const Tensor& x) { return softmax(x, axes); });
}

}  // namespace

Family activations() {
  return {{"Erfc", 1, expandErfc}, {"GeLU", 1, expandGeLU}, {"Softmax", 1, expandSoftmax}};
}

}  // namespace ingot::expanders
