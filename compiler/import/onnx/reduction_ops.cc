/*!
 * \file reduction_ops.cc
 * \brief ONNX's reductions and running sums.
 */
#include "compiler/import/onnx/ops.h"
#include "compiler/import/onnx/run_time_shapes.h"

namespace ingot::onnx {
namespace {

using namespace expanders;
/*! \brief Combines along the node's axes, which may be none. */
using Reducer = llvm::function_ref<Tensor(Combiner, const Tensor&)>;
using Formula = Tensor (*)(const Tensor&, Reducer);

Tensor sum(const Tensor& x, Reducer over) { return over(Combiner::Sum, x); }
Tensor product(const Tensor& x, Reducer over) { return over(Combiner::Prod, x); }
Tensor largest(const Tensor& x, Reducer over) { return over(Combiner::Max, x); }
Tensor smallest(const Tensor& x, Reducer over) { return over(Combiner::Min, x); }
Tensor sumOfSizes(const Tensor& x, Reducer over) { return sum(abs(x), over); }
Tensor sumOfSquares(const Tensor& x, Reducer over) { return sum(square(x), over); }
Tensor logOfSum(const Tensor& x, Reducer over) { return log(sum(x, over)); }
Tensor length(const Tensor& x, Reducer over) {
  return sqrt(
      sumOfSquares(gk::isFloat(x.element()) ? x : cast(x, x.scope().builder().getF64Type()), over));
}

Tensor mean(const Tensor& x, Reducer over) {
  Tensor total = sum(x, over);
  Expr count = 1;
  for (int64_t axis : llvm::seq(x.rank())) {
    if (total.extent(axis) != x.extent(axis)) count = count * x.extent(axis);
  }
  return total / x.scope().size(count, total.element());
}

Tensor logOfSumOfExponentials(const Tensor& x, Reducer over) {
  Tensor top = largest(x, over);
  Tensor shift = where(isInf(top), 0, top);
  return logOfSum(exp(x - shift), over) + shift;
}

Tensor reduceOver(Formula compute, const Tensor& x, const Axes& axes) {
  auto over = [&](Combiner combiner, const Tensor& terms) {
    return axes.empty() ? terms : reduce(combiner, terms, axes);
  };
  return cast(compute(widen(x), over), x.element());
}

/*! \brief Each axis becomes one that stays and one that is reduced, of which one has extent 1. */
Tensor reduceAtRunTime(const Node& node, Formula compute) {
  Tensor x = node[0];
  Tensor isNamed = namedAxes(node, 1, x.rank());
  Tensor extents = vectorOf(node.scope, x.shape());
  Shape pairs = node.measured(stack({where(isNamed, 1, extents), where(isNamed, extents, 1)}, 1));
  Axes reduced =
      llvm::map_to_vector<4>(llvm::seq(x.rank()), [](int64_t axis) { return 2 * axis + 1; });
  Tensor y = dropAxes(reduceOver(compute, reshape(x, pairs), reduced), reduced);
  return node.options.flag("keepdims", true) ? y : reshape(y, withoutAxes(node, x.shape(), 1));
}

/*! \brief From opset `Since` on, the axes are an input. */
template <Formula Compute, int64_t Since = 18>
Results reduction(const Node& node) {
  if (!node.isFixed(1)) return reduceAtRunTime(node, Compute);
  Axes axes = node.list("axes", 1, Since).value_or(Axes());
  if (!axes.empty() || !node.options.flag("noop_with_empty_axes")) axes = node[0].axes(axes);
  Tensor result = reduceOver(Compute, node[0], axes);
  return node.options.flag("keepdims", true) ? result : dropAxes(result, axes);
}

template <bool Largest>
Results positionOf(const Node& node) {
  Tensor x = node[0];
  int64_t axis = x.axis(node.options.integer("axis", 0));
  bool last = node.options.flag("select_last_index");
  Expr extent = x.extent(axis);
  std::string complaint =
      llvm::formatv("axis {0} of {1} has no {2}", axis, x.str(), Largest ? "maximum" : "minimum");
  // A branch is often there to keep an empty tensor from this op.
  if (node.isTaken && !extent.asConstant()) {
    node.demand(node.scope.size(extent) > 0, complaint);
  } else {
    node.scope.requireAtMost(1, extent, complaint);
  }
  Tensor position =
      positionOfExtreme(Largest ? Combiner::Max : Combiner::Min, widen(last ? reverse(x, axis) : x),
                        axis, node.scope.builder().getI64Type());
  if (last) position = node.scope.size(extent - 1) - position;
  return node.options.flag("keepdims", true) ? position : dropAxes(position, axis);
}

/*! \brief Before opset 13, it covers every axis from the given one on. */
Results hardmax(const Node& node) {
  int64_t axis = node[0].axis(node.options.integer("axis", node.opset < 13 ? 1 : -1));
  Tensor x = node.opset < 13 ? asMatrix(node[0], std::exchange(axis, 1)) : node[0];
  Tensor best = positionOfExtreme(Combiner::Max, widen(x), axis, node.scope.builder().getI64Type());
  return reshape(cast(equal(best, node.scope.iota(x.shape(), axis)), x.element()), node[0].shape());
}

Tensor accumulate(const Node& node, StringRef composite) {
  bool isFixed = node.isFixed(1);
  scalar(node[1], "the axis");
  Tensor y = node.call(composite, isFixed ? node[0] : aroundAxis(node, node[0], 1),
                       {{"axis", isFixed ? node.integers(1) : Axes{1}},
                        {"exclusive", node.options.integer("exclusive", 0)},
                        {"reverse", node.options.integer("reverse", 0)}});
  return reshape(y, node[0].shape());
}

}  // namespace

Family reductionOps() {
  constexpr StringRef kReducing = "axes keepdims noop_with_empty_axes";
  return {
      {"ReduceSum", reduction<sum, 13>, kReducing},
      {"ReduceProd", reduction<product>, kReducing},
      {"ReduceMax", reduction<largest>, kReducing},
      {"ReduceMin", reduction<smallest>, kReducing},
      {"ReduceMean", reduction<mean>, kReducing},
      {"ReduceL1", reduction<sumOfSizes>, kReducing},
      {"ReduceL2", reduction<length>, kReducing},
      {"ReduceSumSquare", reduction<sumOfSquares>, kReducing},
      {"ReduceLogSum", reduction<logOfSum>, kReducing},
      {"ReduceLogSumExp", reduction<logOfSumOfExponentials>, kReducing},
      {"ArgMax", positionOf<true>, "axis keepdims select_last_index"},
      {"ArgMin", positionOf<false>, "axis keepdims select_last_index"},
      {"Hardmax", hardmax, "axis"},
      {"CumSum", [](const Node& n) -> Results { return accumulate(n, "CumSum"); },
       "exclusive reverse"},
      {"CumProd", [](const Node& n) -> Results { return accumulate(n, "CumProd"); },
       "exclusive reverse"},
  };
}

}  // namespace ingot::onnx
