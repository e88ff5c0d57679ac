/*!
 * \file window_ops.cc
 * \brief ONNX's convolution and pooling.
 */
#include "compiler/import/onnx/ops.h"
#include "expanders/registry.h"
#include "expanders/sliding.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

Axes spatialAxes(const Tensor& x) {
  if (!x.scope().require(x.rank() >= 3, "needs at least rank 3, not {0}", x.str())) return {};
  return llvm::to_vector<4>(llvm::seq<int64_t>(2, x.rank()));
}

/*! \brief It stays a composite, for which the compiler can choose another layout. */
Results convolution(const Node& node) {
  node.equate(node[1].extent(1) * node.options.integer("group", 1), node[0].extent(1));
  Tensor x = node[0];
  Tensor w = node[1];
  mlir::NamedAttrList settings(node.options.attributes());
  for (StringRef own : {"activation", "activation_params", "kernel_shape"}) settings.erase(own);
  if (node.options.has("kernel_shape")) {
    Shape shape = {w.extent(0), w.extent(1)};
    llvm::append_range(shape, node.options.sizes("kernel_shape"));
    w = conform(w, shape, "the filters");
  }
  requireSameElement(x, w);
  if (!requireFloat(x, "input 0")) return {};
  Results results =
      createComposite("Conv", {node.scope,
                               {widen(x), widen(w)},
                               {node.scope, settings.getDictionary(x.element().getContext())}});
  if (node.scope.failed()) return {};
  Tensor y = results.front();
  if (node.has(2)) {
    Shape shape(y.rank(), 1);
    shape[1] = y.extent(1);
    y = y + reshape(conform(widen(node[2]), shape[1], "the bias"), shape);
  }
  if (node.has(3)) y = y + conform(widen(node[3]), y.shape(), "the sum");
  return cast(activate(node, y), x.element());
}

llvm::SmallVector<Sliding> poolingOf(const Node& node) {
  Axes axes = spatialAxes(node[0]);
  if (node.scope.failed()) return {};
  Shape sizes = llvm::to_vector_of<Expr, 4>(node.options.sizes("kernel_shape", axes.size()));
  return slidingsOf(node.options, node[0], 2, sizes);
}

Results maxPool(const Node& node) {
  if (node.wants(1)) return node.scope.fail("the output Indices is not supported");
  return pool(Combiner::Max, node[0], poolingOf(node));
}

Results averagePool(const Node& node) {
  requireFloat(node[0], "input 0");
  llvm::SmallVector<Sliding> slidings = poolingOf(node);
  Tensor sums = pool(Combiner::Sum, widen(node[0]), slidings);
  Tensor count = node.scope.fill(1, sums.element());
  for (const Sliding& sliding : slidings) {
    // What ceil_mode adds beyond the padding is never counted.
    bool countsPadding = node.options.flag("count_include_pad");
    Sliding counting = sliding;
    Shape shape(sums.rank(), 1);
    if (!sums) break;
    shape[sliding.axis] = node[0].extent(sliding.axis);
    if (countsPadding) {
      shape[sliding.axis] = shape[sliding.axis] + sliding.head + sliding.tail;
      counting.head = counting.tail = 0;
    }
    count = count * pool(Combiner::Sum, node.scope.fill(1, sums.element(), shape), counting);
  }
  return cast(sums / count, node[0].element());
}

}  // namespace

Family windowOps() {
  return {
      {"Conv", convolution, "auto_pad dilations group kernel_shape pads strides"},
      {"FusedConv", convolution,
       "auto_pad dilations group kernel_shape pads strides activation activation_params",
       kMicrosoft},
      {"MaxPool", maxPool, "auto_pad ceil_mode dilations kernel_shape pads storage_order strides"},
      {"AveragePool", averagePool,
       "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"},
      {"GlobalAveragePool",
       [](const Node& n) -> Results { return reduceMean(n[0], spatialAxes(n[0])); }},
      {"GlobalMaxPool",
       [](const Node& n) -> Results { return reduceMax(n[0], spatialAxes(n[0])); }},
  };
}

}  // namespace ingot::onnx
