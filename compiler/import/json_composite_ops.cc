/*!
 * \file json_composite_ops.cc
 * \brief Tells a composite what graph-kernel JSON says outside its operands and attributes.
 */
#include "compiler/import/json_ops.h"
#include "expanders/registry.h"

namespace ingot::json {
namespace {

using namespace expanders;
using llvm::ArrayRef;
using llvm::StringRef;
using mlir::NamedAttribute;

/*! \brief Builds the node's composite on `inputs`, with some attributes replaced. */
Results build(const Node& node, ArrayRef<Tensor> inputs, ArrayRef<NamedAttribute> changes = {}) {
  mlir::NamedAttrList attributes(node.op.attributes);
  for (const NamedAttribute& change : changes) attributes.set(change.getName(), change.getValue());
  Options options(node.scope, attributes.getDictionary(node.scope.builder().getContext()));
  return createComposite(node.op.name, {node.scope, inputs, options});
}

NamedAttribute text(const Node& node, StringRef name, StringRef value) {
  return {name, node.scope.builder().getStringAttr(value)};
}

NamedAttribute describedType(const Node& node, StringRef name) {
  return text(node, name, gk::dtypeName(node.output().element));
}

/*! \brief Whether the output may have that extent, as far as its descriptor tells. */
bool outputMayHave(const Node& node, size_t axis, const Expr& extent) {
  ArrayRef<ExtentDesc> shape = node.output().shape;
  return axis < shape.size() && (!shape[axis].size || mayBeEqual(Expr(*shape[axis].size), extent));
}

/*! \brief The `format` attribute that the data's own format amounts to; none for the default. */
llvm::SmallVector<NamedAttribute, 2> ownFormat(const Node& node) {
  for (const TensorDesc& input : node.op.inputs) {
    if (input.shape.size() < 2 || input.format.empty() || input.format == "DefaultFormat") continue;
    node.scope.require(input.format == "NCHW" || input.format == "NHWC",
                       "the format of '{0}' must be DefaultFormat, NCHW or NHWC, not {1}",
                       input.name, input.format);
    return {text(node, "format", input.format)};
  }
  return {};
}

/*! \brief Any other value is NCHW already, or a mistake that the composite must see. */
bool attributeSaysNhwc(const Node& node) {
  mlir::Attribute stated =
      node.op.attributes.get(node.options.has("format") ? "format" : "data_format");
  if (auto name = mlir::dyn_cast_if_present<mlir::StringAttr>(stated)) {
    return name.getValue().equals_insensitive("NHWC");
  }
  return stated && numberOf(stated) == Number(1);
}

/*!
 * \brief To MindSpore's expanders of these ops DefaultFormat is NCHW, whatever the attribute says.
 * The attribute counts only where the shapes do not show that axis 1 has the channels.
 */
Results buildWithStatedChannels(const Node& node, const std::optional<Expr>& channels) {
  auto changes = ownFormat(node);
  bool isDefault = node.op.inputs.front().format == "DefaultFormat" && node[0].rank() > 1;
  if (changes.empty() && isDefault && attributeSaysNhwc(node) && channels &&
      (*channels == node[0].extent(1) || !mayBeEqual(*channels, node[0].extent(-1)))) {
    changes.push_back(text(node, "format", "NCHW"));
  }
  return build(node, node.inputs, changes);
}

Results buildBiasAddGrad(const Node& node) {
  return buildWithStatedChannels(node, node.symbols.lookUp(node.output().shape.front()));
}

/*! \brief The third operand is gamma of the gradient, and beta of the forward op. */
Results buildBatchNorm(const Node& node) {
  return buildWithStatedChannels(node, node[2].extent(0));
}

/*! \brief Fused graphs say NCHW of data that is NHWC, so the attribute yields to the shapes. */
Results buildConv2D(const Node& node) {
  auto changes = ownFormat(node);
  int64_t groups = std::max(node.options.sizes("group", 1, Axes{1})[0],
                            node.options.sizes("groups", 1, Axes{1})[0]);
  auto hasChannelsAt = [&](int64_t axis) {
    return mayBeEqual(gk::floorDiv(node[0].extent(axis), std::max<int64_t>(groups, 1)),
                      node[1].extent(axis)) &&
           outputMayHave(node, axis, node[1].extent(0));
  };
  if (changes.empty() && !hasChannelsAt(1) && hasChannelsAt(3)) {
    changes.push_back(text(node, "format", "NHWC"));
  }
  changes.push_back(describedType(node, "dst_type"));
  return build(node, node.inputs, changes);
}

/*!
 * \brief MindSpore rounds the extents up for `round_mode` 0, and AKG for 1, so the output's
 * descriptor decides. Where both give one shape, they give the same values.
 */
Results buildPool2D(const Node& node) {
  auto pool = [&](bool roundUp) {
    return build(node, node.inputs,
                 NamedAttribute("round_mode", node.scope.builder().getBoolAttr(roundUp)));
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

Results buildMatMul(const Node& node) {
  llvm::SmallVector<Tensor, 3> inputs(node.inputs);
  llvm::SmallVector<NamedAttribute, 2> changes = {describedType(node, "dst_type")};
  if (node.options.flag("pack_b")) {
    bool transposeA = node.options.flag("transpose_a", node.options.flag("transpose_x1"));
    bool transposeB = node.options.flag("transpose_b", node.options.flag("transpose_x2"));
    Expr depth = node[0].extent(transposeA ? -2 : -1);
    Tensor& b = inputs[1];
    if (transposeB && b.rank() == 2 && b.extent(0) != depth) {
      b = reshape(b, {b.extent(1), b.extent(0)});
    }
    b = unpackPanels(b, depth, panelWidth(node));
    changes.emplace_back("transpose_b", node.scope.builder().getBoolAttr(false));
  }
  return build(node, inputs, changes);
}

Results buildArgMax(const Node& node) {
  return build(node, node.inputs, describedType(node, "output_type"));
}

/*! \brief A scalar is described as [1]. It is one if the output has the rank that it would give. */
Results buildWithScalar(const Node& node, size_t position, int64_t outputRank) {
  llvm::SmallVector<Tensor, 3> inputs(node.inputs);
  if (node[position].shape() == Shape{1} && std::ssize(node.output().shape) == outputRank) {
    inputs[position] = reshape(node[position], {});
  }
  return build(node, inputs);
}

Results buildExpandDims(const Node& node) {
  return buildWithScalar(node, 0, std::ssize(node.options.integers("axis")));
}

Results buildGather(const Node& node) { return buildWithScalar(node, 1, node[0].rank() - 1); }

Results buildOneHot(const Node& node) { return buildWithScalar(node, 0, 1); }

/*! \brief The public op gives [1], and MindSpore's expansion a 1 for each axis of the operands. */
Results buildEqualCount(const Node& node) {
  Results count = build(node, node.inputs);
  return count.empty() ? count : reshape(count.front(), Shape(node.output().shape.size(), 1));
}

/*! \brief The second output is float32, or wider, but may be described as any float. */
Results buildRmsNorm(const Node& node) {
  Results results = build(node, node.inputs);
  if (!results.empty() && node.op.outputs.size() > 1 && gk::isFloat(node.op.outputs[1].element)) {
    results[1] = cast(results[1], node.op.outputs[1].element);
  }
  return results;
}

/*! \brief Later MindSpore keeps the mean and variance of a 16-bit x in float32. */
Results buildLayerNorm(const Node& node) {
  llvm::SmallVector<Tensor, 3> inputs(node.inputs);
  ArrayRef<TensorDesc> outputs = node.op.outputs;
  if (outputs.size() > 1 && outputs[1].element.isF32()) inputs[0] = widen(node[0]);
  Results results = build(node, inputs);
  if (!results.empty()) results[0] = cast(results[0], node[0].element());
  return results;
}

Results buildPlain(const Node& node) { return build(node, node.inputs); }

Results buildWithChannels(const Node& node) { return build(node, node.inputs, ownFormat(node)); }

}  // namespace

Results buildComposite(const Composite& composite, const Node& node) {
  auto* builder =
      llvm::StringSwitch<Results (*)(const Node&)>(composite.name)
          .Cases({"ArgMax", "ArgMin"}, buildArgMax)
          .Cases({"BatchNorm", "BatchNormGrad"}, buildBatchNorm)
          .Case("BiasAddGrad", buildBiasAddGrad)
          .Case("Conv2D", buildConv2D)
          .Case("EqualCount", buildEqualCount)
          .Case("ExpandDims", buildExpandDims)
          .Case("Gather", buildGather)
          .Case("LayerNorm", buildLayerNorm)
          .Cases({"MatMul", "BatchMatMul"}, buildMatMul)
          .Case("OneHot", buildOneHot)
          .Case("Pool2D", buildPool2D)
          .Cases({"RmsNorm", "RmsNormGrad"}, buildRmsNorm)
          .Default(composite.formats == Formats::kChannels ? buildWithChannels : buildPlain);
  return builder(node);
}

}  // namespace ingot::json
