/*!
 * \file attention_ops.cc
 * \brief ONNX's Attention and RotaryEmbedding. `gk-find-attention` later makes one kernel of the
 * first.
 */
#include "compiler/import/onnx/ops.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Tensor withPast(const Node& node, const Tensor& x, size_t input) {
  if (!node.has(input)) return x;
  for (int64_t axis : {0, 1, 3}) node.equate(x.extent(axis), node[input].extent(axis));
  return concat({node[input], node.settled(x)}, 2);
}

Tensor hide(const Tensor& scores, const Tensor& isVisible) {
  return scores + where(isVisible, scores.scope().fill(0, scores.element()), -kInfinity);
}

Tensor applyMasks(const Node& node, Tensor scores) {
  Scope& scope = node.scope;
  if (node.has(3)) {
    node.meet(scores.shape(), node[3].shape());
    scores = node.settled(scores);
    Tensor mask = node[3];
    bool isBool = gk::isBool(mask.element());
    Expr missing = scores.extent(-1) - mask.extent(-1);
    if (node.opset >= 24 && missing.asConstant().value_or(0) > 0)
      mask = pad(mask, -1, 0, missing, isBool ? 0 : -kInfinity);
    mask = broadcastTo(mask, scores.shape());
    scores = isBool ? hide(scores, mask) : scores + cast(mask, scores.element());
  }
  Shape matrix = {scores.extent(2), scores.extent(3)};
  Tensor keys = scope.iota(matrix, 1);
  if (node.options.flag("is_causal")) {
    Tensor past = scope.size(node.has(4) ? node[4].extent(2) : 0, keys.element());
    scores = hide(scores, keys <= scope.iota(matrix, 0) + past);
  }
  if (!node.has(6)) return scores;
  return hide(scores, keys < reshape(node[6], {scores.extent(0), 1, 1, 1}));
}

Results attention(const Node& node) {
  Tensor keys = withPast(node, byHeads(node, node[1], "kv_num_heads"), 4);
  Tensor values = withPast(node, byHeads(node, node[2], "kv_num_heads"), 5);
  Tensor queries = widen(byHeads(node, node[0], "q_num_heads"));
  Expr heads = queries.extent(1);
  Tensor scale = node.options.has("scale")
                     ? node.scope.fill(node.options.real("scale"), queries.element())
                     : 1 / sqrt(node.scope.size(queries.extent(3), queries.element()));
  llvm::SmallVector<Tensor> stages = {
      node.product(queries * scale, swapAxes(repeatHeads(widen(keys), heads), 2, 3))};
  double cap = node.real("softcap", 0);
  stages.push_back(cap > 0 ? cap * apply(ScalarOp::Tanh, {stages[0] / cap}) : stages[0]);
  stages.push_back(applyMasks(node, stages[1]));
  stages.push_back(node.call("Softmax", stages[2], {{"axis", int64_t{-1}}}));
  // As the specification has it, the probabilities return to the type of the queries.
  Tensor shares = widen(cast(stages[3], node[0].element()));
  Tensor y = cast(node.product(shares, repeatHeads(widen(values), heads)), node[0].element());
  int64_t stage = node.options.integer("qk_matmul_output_mode", 0);
  if (stage < 0 || stage > 3)
    return node.scope.fail("there is no qk_matmul_output_mode {0}", stage);
  return {node[0].rank() == 3 ? joinHeads(y) : y, keys, values, cast(stages[stage], y.element())};
}

Results flexAttention(const Node& node) {
  for (size_t input : {0, 1, 2}) requireRank(node[input], 4, "queries, keys and values");
  Tensor queries = widen(node[0]);
  mlir::Type working = queries.element();
  mlir::Type stated = node.options.has("softmax_precision")
                          ? elementFor(node.scope, node.options.integer("softmax_precision"))
                          : working;
  auto modified = [&](StringRef name, const Tensor& x) {
    if (!node.options.has(name)) return x;
    Results results = node.subgraph(name, cast(x, stated), {});
    if (results.size() != 1) return node.scope.fail("'{0}' must have one output", name);
    return cast(conform(results[0], x.shape(), name), x.element());
  };
  Tensor scale = node.options.has("scale") ? node.scope.fill(node.options.real("scale"), working)
                                           : 1 / sqrt(node.scope.size(queries.extent(3), working));
  Tensor scores =
      node.product(queries * scale, swapAxes(repeatHeads(widen(node[1]), queries.extent(1)), 2, 3));
  if (stated.isF64()) scores = asFloat64(scores);
  Tensor shares = modified(
      "prob_mod", node.call("Softmax", modified("score_mod", scores), {{"axis", int64_t{-1}}}));
  return cast(node.product(cast(shares, working), repeatHeads(widen(node[2]), queries.extent(1))),
              node[2].element());
}

Results rotate(const Node& node) {
  Tensor x = widen(byHeads(node, node[0], "num_heads"));
  Expr turned = node.options.sizes("rotary_embedding_dim", 1, Axes{0})[0];
  if (turned == 0) turned = x.extent(3);
  Expr half = floorDiv(turned, 2);
  auto table = [&](size_t input) {
    Tensor rows =
        insertAxis(widen(node.has(3) ? node.lookUp(node[input], node[3], 0) : node[input]), 1);
    node.scope.require(mayBeEqual(rows.extent(-1), half), "needs {0} angles in input {1}, not {2}",
                       half, input, rows.extent(-1));
    node.meet({x.extent(0), 1, x.extent(2), half}, rows.shape());
    return node.settled(rows);
  };
  Tensor cosine = table(1);
  Tensor sine = table(2);
  x = node.settled(x);
  bool interleaved = node.options.flag("interleaved");
  Tensor a = slice(x, 3, {0, half, interleaved ? 2 : 1});
  Tensor b = slice(x, 3, {interleaved ? 1 : half, half, interleaved ? 2 : 1});
  Tensor first = cosine * a - sine * b;
  Tensor second = sine * a + cosine * b;
  Tensor y = interleaved ? reshape(concat({insertAxis(first, 4), insertAxis(second, 4)}, 4),
                                   {first.extent(0), first.extent(1), first.extent(2), turned})
                         : concat({first, second}, 3);
  y = cast(concat({y, slice(x, 3, {turned, x.extent(3) - turned})}, 3), node[0].element());
  return node[0].rank() == 3 ? joinHeads(y) : y;
}

}  // namespace

Tensor byHeads(const Node& node, const Tensor& x, StringRef attribute) {
  if (x.rank() != 3) return requireRank(x, 4, "heads") ? x : node.scope.poison();
  int64_t heads = node.options.sizes(attribute, 1)[0];
  return swapAxes(reshape(x, {x.extent(0), x.extent(1), heads, floorDiv(x.extent(2), heads)}), 1,
                  2);
}

Tensor joinHeads(const Tensor& x) {
  return reshape(swapAxes(x, 1, 2), {x.extent(0), x.extent(2), x.extent(1) * x.extent(3)});
}

Tensor repeatHeads(const Tensor& x, const Expr& heads) {
  Expr repeats = floorDiv(heads, x.extent(1));
  if (repeats == 1) return x;
  Tensor spread =
      broadcastTo(insertAxis(x, 2), {x.extent(0), x.extent(1), repeats, x.extent(2), x.extent(3)});
  return reshape(spread, {x.extent(0), heads, x.extent(2), x.extent(3)});
}

Family attentionOps() {
  return {
      // The softmax is always in at least float32.
      {"Attention", attention,
       "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision"},
      {"FlexAttention", flexAttention, "scale score_mod prob_mod softmax_precision", kPreview},
      {"RotaryEmbedding", rotate, "interleaved num_heads rotary_embedding_dim"},
  };
}

}  // namespace ingot::onnx
