/*!
 * \file reduction_ops.cc
 * \brief ONNX's reductions and running sums.
 */
#include "compiler/import/onnx/ops.h"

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

/*! \brief From opset `Since` on, the axes are an input. */
template <Formula Compute, int64_t Since = 18>
Results reduction(const Node& node) {
  Tensor x = node[0];
  Axes axes = node.list("axes", 1, Since).value_or(Axes());
  if (!axes.empty() || !node.options.flag("noop_with_empty_axes")) axes = x.axes(axes);
  auto over = [&](Combiner combiner, const Tensor& terms) {
    return axes.empty() ? terms : reduce(combiner, terms, axes);
  };
  Tensor result = cast(Compute(widen(x), over), x.element());
  return node.options.flag("keepdims", true) ? result : dropAxes(result, axes);
}

template <bool Largest>
Results positionOf(const Node& node) {
  Tensor x = node[0];
  int64_t axis = x.axis(node.options.integer("axis", 0));
  bool last = node.options.flag("select_last_index");
  // Each of these turns the order round without overflowing.
  if (!Largest) x = gk::isFloat(x.element()) ? -x : -x - 1;
  Tensor position = node.call("ArgMax", last ? reverse(x, axis) : x,
                              {{"axis", axis},
                               {"output_type", StringRef("int64")},
                               {"keep_dims", int64_t{node.options.flag("keepdims", true)}}});
  return last ? node.scope.size(x.extent(axis) - 1, position.element()) - position : position;
}

Tensor accumulate(const Node& node, StringRef composite) {
  return node.call(composite, node[0],
                   {{"axis", node.integers(1)},
                    {"exclusive", node.options.integer("exclusive", 0)},
                    {"reverse", node.options.integer("reverse", 0)}});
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
      {"CumSum", [](const Node& n) -> Results { return accumulate(n, "CumSum"); },
       "exclusive reverse"},
      {"CumProd", [](const Node& n) -> Results { return accumulate(n, "CumProd"); },
       "exclusive reverse"},
  };
}

}  // namespace ingot::onnx
