/*!
 * \file json_reduction_ops.cc
 * \brief The ops of graph-kernel JSON that combine many elements: reductions and products.
 */
#include "compiler/import/json_ops.h"

namespace ingot::json {
namespace {

using namespace expanders;
using llvm::StringRef;
using mlir::Type;

Tensor reduceAsStated(const Node& node, Combiner combiner) {
  Axes given = node.options.integers("axis");
  if (given.empty() && node.options.flag("skip_mode")) return node[0];
  Axes axes = node[0].axes(given);
  Tensor reduced = reduce(combiner, node[0], axes);
  if (node.options.flag("keep_dims")) return reduced;
  return std::ssize(axes) == node[0].rank() ? reshape(reduced, {1}) : dropAxes(reduced, axes);
}

OpRule reduction(StringRef name, Combiner combiner) {
  return {name, 1, 1, [combiner](const Node& node) { return reduceAsStated(node, combiner); }};
}

OpRule logicalReduction(StringRef name, Combiner combiner) {
  return {name, 1, 1, [combiner](const Node& node) {
            node.scope.require(gk::isBool(node[0].element()), "needs bools, not {0}",
                               node[0].str());
            return reduceAsStated(node, combiner);
          }};
}

Tensor buildElemAny(const Node& node) {
  Tensor any = reduceMax(cast(node[0], node.scope.builder().getI1Type()), {});
  return cast(reshape(any, {1}), node.output().element);
}

Results buildArgMax(const Node& node) {
  return node.composite("ArgMax", node.inputs, "output_type", gk::dtypeName(node.output().element));
}

Results buildScan(const Node& node) {
  auto axis = node.scope.builder().getI64IntegerAttr(node.options.integer("axis", 0));
  return node.composite(node.op.name, node.inputs, "axis", axis);
}

/*!
 * \brief MindSpore rounds the extents up for `round_mode` 0, and AKG for 1, so the output's
 * descriptor decides. Where both give one shape, they give the same values.
 */
Results buildPool2D(const Node& node) {
  auto pool = [&](bool roundUp) {
    return node.composite("Pool2D", node.inputs, "round_mode",
                          node.scope.builder().getBoolAttr(roundUp));
  };
  auto contradicts = [](const auto& extents) {
    const auto& [described, inferred] = extents;
    return described.size && inferred.asConstant().value_or(*described.size) != *described.size;
  };
  bool roundUp = node.options.flag("round_mode");
  Results y = pool(roundUp);
  if (y.empty()) return y;
  Shape shape = y.front().shape();
  return llvm::any_of(llvm::zip(node.output().shape, shape), contradicts) ? pool(!roundUp) : y;
}

/*! \brief The format of x says where its channels are; the attribute, if that is the default. */
Results buildBatchNorm(const Node& node) {
  StringRef format = node.op.inputs.front().format;
  if (format != "NCHW" && format != "NHWC") {
    format = node.options.text("format", node.options.text("data_format", "NCHW"));
  }
  return node.composite("BatchNorm", node.inputs, "format", format);
}

/*! \brief The type in which a product is formed so that it is rounded once, to the output's. */
Type productType(const Node& node) {
  requireSameElement(node[0], node[1]);
  Type operands = node[0].element();
  Type result = node.output().element;
  if (gk::isFloat(operands) != gk::isFloat(result) || !gk::isNumber(operands) ||
      !gk::isNumber(result)) {
    node.scope.fail("cannot multiply {0} into {1}", gk::dtypeName(operands), gk::dtypeName(result));
  }
  if (operands == result && node.inputs.size() == 2) return operands;
  return gk::isFloat(result) && !result.isF64() ? workingType(node.inputs) : result;
}

int64_t panelWidth(const Node& node) {
  StringRef feature = node.graph.feature;
  if (feature == "sse" || feature == "neon") return 12;
  if (feature == "avx512") return 48;
  node.scope.require(feature.empty() || feature == "avx" || feature == "avx2",
                     "'pack_b' has no known layout for the feature '{0}'", feature);
  return 24;
}

/*! \brief The [K, N] matrix whose buffer holds row-major panels of columns, one after another. */
Tensor unpackPanels(const Tensor& packed, const Expr& depth, int64_t width) {
  requireRank(packed, 2, "a packed matrix");
  Expr columns = packed.extent(1);
  Expr panels = gk::floorDiv(columns, width);
  Expr wide = panels * width;
  Expr narrow = columns - wide;
  Tensor flat = reshape(conform(packed, {depth, columns}, "the packed matrix"), depth * columns);
  if (panels == 0) return reshape(flat, {depth, columns});
  Tensor full = reshape(slice(flat, 0, {0, depth * wide}), {panels, depth, width});
  full = reshape(swapAxes(full, 0, 1), {depth, wide});
  if (narrow == 0) return full;
  return concat({full, reshape(slice(flat, 0, {depth * wide, depth * narrow}), {depth, narrow})},
                1);
}

/*! \brief (a, b) or (a, b, bias). */
Tensor buildMatMul(const Node& node) {
  Type working = productType(node);
  bool transposeA = node.options.flag("transpose_a", node.options.flag("transpose_x1"));
  bool transposeB = node.options.flag("transpose_b", node.options.flag("transpose_x2"));
  Tensor a = transposeA ? swapAxes(node[0], -2, -1) : node[0];
  Tensor b = node[1];
  if (node.options.flag("pack_b")) {
    bool turned = transposeB && b.rank() == 2 && b.extent(0) != a.extent(-1);
    if (turned) b = reshape(b, {b.extent(1), b.extent(0)});
    b = unpackPanels(b, a.extent(-1), panelWidth(node));
  } else if (transposeB) {
    b = swapAxes(b, -2, -1);
  }
  Tensor product = matmul(cast(a, working), cast(b, working));
  if (node.inputs.size() == 3) {
    product = product + broadcastTo(cast(node[2], working), product.shape());
  }
  return cast(product, node.output().element);
}

/*! \brief The data is NHWC and unpadded, whatever `format` and `pad_mode` say. */
Tensor buildConv2D(const Node& node) {
  Axes padding = node.options.sizes("pad_list", 4, Axes(4, 0));
  node.scope.require(padding == Axes(4, 0), "supports no padding, but 'pad_list' is {0}",
                     gk::toString(Shape(padding.begin(), padding.end())));
  Type working = productType(node);
  Results y =
      node.composite("Conv2D", {cast(node[0], working), cast(node[1], working)}, "format", "NHWC");
  return y.empty() ? node.scope.poison() : cast(y.front(), node.output().element);
}

}  // namespace

std::vector<OpRule> reductionRules() {
  return {
      reduction("ReduceSum", Combiner::Sum),
      reduction("ReduceProd", Combiner::Prod),
      reduction("ReduceMax", Combiner::Max),
      reduction("ReduceMin", Combiner::Min),
      logicalReduction("ReduceAny", Combiner::Max),
      logicalReduction("ReduceAll", Combiner::Min),
      {"ArgMax", 1, 1, buildArgMax},
      {"Argmax", 1, 1, buildArgMax},
      {"BatchMatMul", 2, 3, buildMatMul},
      {"BatchNorm", 5, 5, buildBatchNorm},
      {"Conv2D", 2, 2, buildConv2D},
      {"CumProd", 1, 1, buildScan},
      {"CumSum", 1, 1, buildScan},
      {"ElemAny", 1, 1, buildElemAny},
      {"MatMul", 2, 3, buildMatMul},
      {"Pool2D", 1, 1, buildPool2D},
  };
}

}  // namespace ingot::json
