/*!
 * \file product_ops.cc
 * \brief ONNX's matrix products.
 */
#include "compiler/import/onnx/ops.h"
#include "compiler/import/onnx/quantized_ops.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

Tensor scaled(const Node& node, const Tensor& x, StringRef factor) {
  double value = node.real(factor, 1);
  node.scope.require(gk::isFloat(x.element()) || value == std::trunc(value),
                     "cannot scale integers by {0}", value);
  return value == 1 ? x : x * value;
}

Tensor factor(const Node& node, size_t input) {
  Tensor x = widen(node[input]);
  std::string side = input == 0 ? "A" : "B";
  if (node.options.flag("transBatch" + side) && x.rank() > 2) {
    Axes order = x.axes({});
    std::rotate(order.begin(), order.begin() + 1, order.end() - 1);
    x = transpose(x, order);
  }
  return node.options.flag("trans" + side) && x.rank() > 1 ? swapAxes(x, -2, -1) : x;
}

Tensor scaledProduct(const Node& node) {
  requireSameElement(node[0], node[1]);
  return scaled(node, multiply(node, factor(node, 0), factor(node, 1)), "alpha");
}

Results gemm(const Node& node) {
  requireRank(node[0], 2, "A");
  requireRank(node[1], 2, "B");
  Tensor y = scaledProduct(node);
  if (node.has(2) && node.real("beta", 1) != 0) {
    requireSameElement(node[0], node[2]);
    y = y + broadcastTo(scaled(node, widen(node[2]), "beta"), y.shape());
  }
  return cast(activate(node, y), node[0].element());
}

}  // namespace

Tensor multiply(const Node& node, const Tensor& a, const Tensor& b) {
  if (std::optional<Tensor> exact = productOfBytes(node, a, b)) return *exact;
  Tensor y =
      node.product(a.rank() == 1 ? insertAxis(a, 0) : a, b.rank() == 1 ? insertAxis(b, 1) : b);
  if (a.rank() == 1) y = dropAxes(y, -2);
  return b.rank() == 1 ? dropAxes(y, -1) : y;
}

Family productOps() {
  return {
      {"MatMul", [](const Node& n) -> Results { return multiply(n, n[0], n[1]); }},
      {"Gemm", gemm, "alpha beta transA transB broadcast"},
      {"Einsum",
       [](const Node& n) -> Results {
         return n.call("Einsum", n.all(), {{"equation", n.options.text("equation")}});
       },
       "equation"},
      {"Det", [](const Node& n) -> Results { return n.call("Det", n[0]); }},
      {"FusedGemm", gemm, "alpha beta transA transB activation activation_alpha activation_beta",
       kMicrosoft},
      {"FusedMatMul",
       [](const Node& n) -> Results { return cast(scaledProduct(n), n[0].element()); },
       "alpha transA transB transBatchA transBatchB", kMicrosoft},
  };
}

}  // namespace ingot::onnx
