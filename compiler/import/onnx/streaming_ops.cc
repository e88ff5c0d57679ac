/*!
 * \file streaming_ops.cc
 * \brief ONNX's layers that hand a state from one call to the next.
 */
#include "compiler/import/onnx/ops.h"
#include "expanders/control.h"
#include "expanders/positions.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

Results linearAttention(const Node& node) {
  Scope& scope = node.scope;
  StringRef rule = node.options.text("update_rule", "gated_delta");
  scope.require(llvm::is_contained({"linear", "gated", "delta", "gated_delta"}, rule),
                "there is no update_rule '{0}'", rule);
  scope.require(rule.contains("gated") == node.has(4) && rule.contains("delta") == node.has(5),
                "its decay and beta do not suit the rule '{0}'", rule);
  for (size_t input : {0, 1, 2}) requireRank(node[input], 3, "queries, keys and values");
  auto byOwnHeads = [&](size_t input) { return widen(byHeads(node, node[input], "kv_num_heads")); };
  Tensor queries = widen(byHeads(node, node[0], "q_num_heads"));
  Tensor keys = byOwnHeads(1);
  Tensor values = byOwnHeads(2);
  Shape shape = {keys.extent(0), keys.extent(1), keys.extent(3), values.extent(3)};
  Tensor initial = node.has(3) ? conform(widen(node[3]), shape, "the state")
                               : scope.fill(0, keys.element(), shape);
  Tensor scale = node.real("scale", 0) != 0 ? scope.fill(node.real("scale", 0), keys.element())
                                            : 1 / sqrt(scope.size(keys.extent(3), keys.element()));
  Results results = forSteps(
      scope, queries.extent(2), initial,
      [&](const Tensor& step, llvm::ArrayRef<Tensor> states) -> Results {
        auto columnOf = [&](const Tensor& x) { return insertAxis(gather(x, step, 2), 3); };
        Tensor state = node.has(4) ? states[0] * exp(columnOf(byOwnHeads(4))) : states[0];
        Tensor key = columnOf(keys);
        Tensor value = swapAxes(columnOf(values), 2, 3);
        if (node.has(5))
          value = columnOf(insertAxis(swapAxes(widen(node[5]), 1, 2), 3)) *
                  (value - reduceSum(state * key, 2));
        state = state + key * value;
        return {
            state,
            dropAxes(reduceSum(repeatHeads(state, queries.extent(1)) * columnOf(queries), 2), 2) *
                scale};
      });
  if (scope.failed()) return {};
  return {cast(joinHeads(moveAxis(results[1], 0, 2)), node[0].element()),
          cast(results[0], node[node.has(3) ? 3 : 0].element())};
}

Results causalConvolution(const Node& node) {
  Tensor x = node[0];
  requireRank(x, 3, "input 0");
  requireRank(node[1], 3, "the weights");
  StringRef activation = node.options.text("activation", "none");
  node.scope.require(llvm::is_contained({"none", "silu", "swish"}, activation),
                     "the activation '{0}' is not supported", activation);
  Expr past = node[1].extent(2) - 1;
  Tensor all = node.has(3) ? concat({conform(node[3], resized(x, 2, past), "the state"), x}, 2)
                           : pad(x, 2, past, 0, 0);
  Tensor w = conform(widen(node[1]), {x.extent(1), 1, past + 1}, "the weights");
  Tensor y = dropAxes(reduceSum(windows(widen(all), 2, past + 1, 1) * w, 3), 3);
  if (node.has(2)) y = y + along(conform(widen(node[2]), x.extent(1), "the bias"), 1, 3);
  return {cast(activation == "none" ? y : node.call("SiLU", y), x.element()),
          slice(all, 2, {x.extent(2), past})};
}

Results writeCache(const Node& node) {
  Scope& scope = node.scope;
  Tensor cache = node[0];
  int64_t axis = cache.axis(node.options.integer("axis", -2));
  StringRef mode = node.options.text("mode", "linear");
  scope.require(axis > 0 && (mode == "linear" || mode == "circular"),
                "needs an axis after the first, and the mode linear or circular");
  Tensor update = conform(node[1], resized(cache, axis, node[1].extent(axis)), "the update");
  Shape leading = extentsBefore(update, axis + 1);
  if (!update) return {};
  Tensor rows = scope.iota(leading, axis);
  if (node.has(2))
    rows = rows + along(conform(asInt64(node[2]), cache.extent(0), "the indices"), 0, axis + 1);
  if (mode == "circular") rows = node.call("FloorMod", {rows, scope.size(cache.extent(axis))});
  Position position(scope);
  for (int64_t own : llvm::seq(axis + 1))
    position.descend(own == axis ? rows : scope.iota(leading, own), cache.extent(own));
  return scatterAt(std::nullopt, cache, axis + 1, position.checked(), update);
}

}  // namespace

Family streamingOps() {
  return {
      {"LinearAttention", linearAttention, "chunk_size kv_num_heads q_num_heads scale update_rule"},
      {"CausalConvWithState", causalConvolution, "activation"},
      {"TensorScatter", writeCache, "axis mode"},
  };
}

}  // namespace ingot::onnx
