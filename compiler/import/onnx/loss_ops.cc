/*!
 * \file loss_ops.cc
 * \brief ONNX's losses of classification.
 */
#include "compiler/import/onnx/ops.h"
#include "expanders/positions.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

Tensor pickedLoss(const Node& node, const Tensor& logs) {
  Scope& scope = node.scope;
  requireFloat(logs, "input 0");
  logs.axis(1);
  Tensor targets =
      asInt64(conform(node[1], joined(logs.extent(0), extentsFrom(logs, 2)), "the targets"));
  Tensor counts = node.options.has("ignore_index")
                      ? notEqual(targets, node.options.integer("ignore_index"))
                      : equal(targets, targets);
  targets = where(counts, targets, 0);
  Tensor weights = cast(counts, logs.element());
  if (node.has(2))
    weights = where(
        counts, node.lookUp(conform(widen(node[2]), logs.extent(1), "the weights"), targets, 0), 0);
  Tensor picked = dropAxes(node.lookUpAlong(logs, insertAxis(targets, 1), 1), 1);
  Tensor losses = where(counts, -picked * weights, 0);
  StringRef reduction = node.options.text("reduction", "mean");
  scope.require(llvm::is_contained({"none", "sum", "mean"}, reduction),
                "there is no reduction '{0}'", reduction);
  if (reduction != "none") losses = reshape(reduceSum(losses, {}), {});
  if (reduction == "mean") losses = losses / reshape(reduceSum(weights, {}), {});
  return cast(losses, node[0].element());
}

Results crossEntropy(const Node& node) {
  Tensor logs = node.call("LogSoftmax", widen(node[0]), {{"axis", int64_t{1}}});
  return {pickedLoss(node, logs), cast(logs, node[0].element())};
}

}  // namespace

Family lossOps() {
  return {
      {"NegativeLogLikelihoodLoss",
       [](const Node& n) -> Results { return pickedLoss(n, widen(n[0])); },
       "ignore_index reduction"},
      {"SoftmaxCrossEntropyLoss", crossEntropy, "ignore_index reduction"},
  };
}

}  // namespace ingot::onnx
