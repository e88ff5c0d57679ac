/*!
 * \file training_ops.cc
 * \brief ONNX's optimizers. Each takes the rate, the step, and then lists of equal length.
 */
#include "compiler/import/onnx/ops.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

struct Step {
  const Node& node;
  Tensor rate;
  Tensor time;
  Tensor x;
  Tensor gradient;  //!< With that of the penalty on the norm.
  Results states;
};

/*! \brief The rule gives the next tensor and its next states. */
template <size_t States, Results (*Rule)(const Step&)>
Results optimize(const Node& node) {
  size_t count = (std::max<size_t>(node.inputs.size(), 2) - 2) / (2 + States);
  if (count == 0 || node.inputs.size() != 2 + count * (2 + States))
    return node.scope.fail("needs a rate, a step and {0} lists of equal length", 2 + States);
  Results results(count * (1 + States), node.scope.poison());
  for (size_t i = 0; i < count; ++i) {
    Tensor x = widen(node[2 + i]);
    Step step{node, cast(scalar(node[0], "the rate"), x.element()),
              cast(scalar(node[1], "the step"), x.element()), x,
              node.real("norm_coefficient", 0) * x + widen(node[2 + count + i])};
    for (size_t state = 0; state < States; ++state)
      step.states.push_back(widen(node[2 + (2 + state) * count + i]));
    for (auto [list, value] : llvm::enumerate(Rule(step)))
      results[list * count + i] = cast(value, node[2 + i].element());
  }
  return results;
}

Results adagrad(const Step& s) {
  Tensor squares = s.states[0] + square(s.gradient);
  Tensor rate = s.rate / (1 + s.time * s.node.real("decay_factor", 0));
  return {s.x - rate * s.gradient / (sqrt(squares) + s.node.real("epsilon", 1e-6F)), squares};
}

Results adam(const Step& s) {
  double alpha = s.node.real("alpha", 0.9F);
  double beta = s.node.real("beta", 0.999F);
  Tensor mean = alpha * s.states[0] + (1 - alpha) * s.gradient;
  Tensor squares = beta * s.states[1] + (1 - beta) * square(s.gradient);
  Tensor time = asFloat64(s.time);
  Tensor correction = cast(
      where(time > 0, sqrt(1 - power(beta, time)) / (1 - power(alpha, time)), 1), s.x.element());
  Tensor next = s.x - s.rate * correction * mean / (sqrt(squares) + s.node.real("epsilon", 1e-6F));
  return {(1 - s.node.real("norm_coefficient_post", 0)) * next, mean, squares};
}

Results momentum(const Step& s) {
  StringRef mode = s.node.options.text("mode");
  s.node.scope.require(mode == "standard" || mode == "nesterov", "there is no mode '{0}'", mode);
  double alpha = s.node.options.real("alpha");
  Tensor velocity =
      alpha * s.states[0] + where(s.time > 0, s.node.options.real("beta") * s.gradient, s.gradient);
  return {s.x - s.rate * (mode == "standard" ? velocity : s.gradient + alpha * velocity), velocity};
}

}  // namespace

Family trainingOps() {
  return {
      {"Adagrad", optimize<1, adagrad>, "decay_factor epsilon norm_coefficient", kTraining},
      {"Adam", optimize<2, adam>, "alpha beta epsilon norm_coefficient norm_coefficient_post",
       kTraining},
      {"Momentum", optimize<1, momentum>, "alpha beta mode norm_coefficient", kTraining},
  };
}

}  // namespace ingot::onnx
