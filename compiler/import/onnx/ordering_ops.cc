/*!
 * \file ordering_ops.cc
 * \brief ONNX's ops that order elements, or keep those that the data decide.
 */
#include "compiler/import/onnx/ops.h"
#include "expanders/control.h"
#include "expanders/positions.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

Results topK(const Node& node) {
  Tensor x = node[0];
  int64_t axis = x.axis(node.options.integer("axis", -1));
  Expr count = node.opset < 10 ? node.options.integer("k") : node.size(1);
  Tensor indices = orderAlong(x, axis, count, node.options.flag("largest", true));
  return {takeAlong(x, indices, axis), indices};
}

Results withOptionalAxis(const Node& node, StringRef composite,
                         llvm::SmallVector<Node::Setting, 2> settings = {}) {
  if (node.options.has("axis")) settings.emplace_back("axis", node.options.integer("axis"));
  return node.callAll(composite, node.all(), settings);
}

Results unique(const Node& node) {
  Results results =
      withOptionalAxis(node, "Unique", {{"sorted", node.options.integer("sorted", 1)}});
  if (!results.empty()) std::swap(results[1], results[2]);
  return results;
}

Results suppress(const Node& node) {
  Scope& scope = node.scope;
  requireRank(node[1], 3, "the scores");
  Tensor scores = widen(node[1]);
  Tensor boxes = conform(widen(node[0]), {scores.extent(0), scores.extent(2), 4}, "the boxes");
  Tensor first = slice(boxes, 2, {0, 2});
  Tensor second = slice(boxes, 2, {2, 2});
  boxes = node.options.flag("center_point_box")
              ? concat({first - second / 2, first + second / 2}, 2)
              : concat({minimum(first, second), maximum(first, second)}, 2);
  Tensor order = orderAlong(scores, 2, scores.extent(2), /*descending=*/true);
  Tensor ranked = gather(asMatrix(boxes, 2),
                         order + scope.iota(order.shape(), 0) * scope.size(order.extent(2)), 0);
  Shape rows = asMatrix(order, 2).shape();
  Tensor isKept =
      callRoutine(gk::Routine::Suppress,
                  {reshape(ranked, joined(rows, {4})),
                   reshape(cast(node.orElse(3, 0, boxes.element()), boxes.element()), {1}),
                   reshape(node.orElse(2, 0, order.element()), {1})},
                  rows, scope.builder().getI1Type());
  isKept = reshape(isKept, order.shape());
  if (node.has(4))
    isKept = isKept & (takeAlong(scores, order, 2) > scalar(widen(node[4]), "the threshold"));
  Tensor positions = positionsOfTrue(flatten(isKept), node.measured(countTrue(isKept))[0]);
  if (!positions) return {};
  Results coordinates = unravel(positions, order.shape());
  coordinates[2] = gather(flatten(order), positions, 0);
  return stack(coordinates, 1);
}

}  // namespace

Family orderingOps() {
  return {
      {"TopK", topK, "axis k largest sorted"},
      {"Unique", unique, "axis sorted"},
      {"NonZero", [](const Node& n) -> Results { return swapAxes(n.call("NonZero", n[0]), 0, 1); }},
      {"Compress", [](const Node& n) { return withOptionalAxis(n, "Compress"); }, "axis"},
      {"NonMaxSuppression", suppress, "center_point_box"},
  };
}

}  // namespace ingot::onnx
