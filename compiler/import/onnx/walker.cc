/*!
 * \file walker.cc
 * \brief Builds the ops of a model's nodes, through its functions and branches.
 */
#include "compiler/import/onnx/walker.h"

#include "llvm/ADT/StringExtras.h"

#include "compiler/import/onnx/order.h"
#include "compiler/import/onnx/support.h"

namespace ingot::onnx {
namespace {

using namespace mlir;
using expanders::Scope;

// After functions are inlined, which could multiply the nodes of a small file without end.
constexpr const char* kOnlyDequantized =
    "tensors of 4 bits are not supported, but as weights of DequantizeLinear";

/*! \brief Null for a type that `expanders::Options` cannot read. */
Attribute convert(const AttributeProto& attribute, Builder& builder) {
  // A writer may leave out a zero.
  switch (attribute.type) {
    case AttributeProto::kInt:
      return builder.getI64IntegerAttr(attribute.integers.empty() ? 0 : attribute.integers.back());
    case AttributeProto::kFloat:
      return builder.getF64FloatAttr(attribute.reals.empty() ? 0 : attribute.reals.back());
    case AttributeProto::kString:
      return builder.getStringAttr(attribute.text);
    case AttributeProto::kInts:
      return builder.getI64ArrayAttr(attribute.integers);
    case AttributeProto::kFloats:
      return builder.getF64ArrayAttr(attribute.reals);
    case AttributeProto::kStrings:
      return builder.getStrArrayAttr(attribute.texts);
    case AttributeProto::kGraph:
      return attribute.graph.empty() ? Attribute() : builder.getUnitAttr();
    default:
      return {};
  }
}

}  // namespace

std::optional<Value> Frame::find(StringRef name) const {
  auto found = values.find(name);
  if (found != values.end()) return found->second;
  return outer ? outer->find(name) : std::nullopt;
}

Location Walker::locate(const Twine& name) const {
  return NameLoc::get(builder_.getStringAttr(name));
}

Value Walker::digest(const Tensor& result) {
  auto evaluateNew = [&] {
    Block& block = *builder_.getInsertionBlock();
    auto first = lastEvaluated_ ? std::next(lastEvaluated_->getIterator()) : block.begin();
    for (Operation& op : llvm::make_range(first, block.end()))
      known_.evaluate(lastEvaluated_ = &op);
  };
  evaluateNew();
  Value value = result.value();
  if (!result) return value;
  const KnownElements* elements = known_.find(value);
  if (!elements || elements->empty() || !llvm::all_equal(*elements) ||
      isa<gk::ConstantOp, gk::ExtentOp>(value.getDefiningOp())) {
    return value;
  }
  // Kernels then hold a size, and not the steps that took it out of a shape.
  const Expr* size = std::get_if<Expr>(&elements->front());
  if (!size || !(size->asConstant() || result.element().isInteger(64))) return value;
  Tensor plain = broadcastTo(result.scope().size(*size, result.element()), result.shape());
  evaluateNew();
  return plain.value();
}

FailureOr<SmallVector<Value>> Walker::walk(const GraphProto& graph, Frame& frame) {
  if (graph.hasSparseInitializers)
    return emitError(builder_.getUnknownLoc(), "sparse initializers are not supported");
  for (const TensorProto& tensor : graph.initializers) {
    Scope scope(builder_, locate("initializer '" + tensor.name + "'"));
    scope.require(!frame.values.contains(tensor.name), "is defined twice");
    Tensor weight =
        hasNibbles(tensor) ? weights_.readNibbles(scope, tensor) : weights_.read(scope, tensor);
    if (!weight) return failure();
    weight.value().setLoc(locate(tensor.name));
    frame.values[tensor.name] = digest(weight);
    if (hasNibbles(tensor)) nibbles_.insert(frame.values[tensor.name]);
  }
  if (failed(walkNodes(graph.nodes, frame))) return failure();
  SmallVector<Value> outputs;
  for (const ValueInfoProto& output : graph.outputs) {
    outputs.push_back(frame.find(output.name).value_or(nullptr));
    if (!outputs.back())
      return emitError(locate("output '" + output.name + "'"), "no node computes it");
    if (nibbles_.contains(outputs.back()))
      return emitError(locate("output '" + output.name + "'"), kOnlyDequantized);
  }
  return outputs;
}

LogicalResult Walker::walkNodes(ArrayRef<NodeProto> nodes, Frame& frame) {
  return success(llvm::all_of(
      sortNodes(nodes), [&](const NodeProto* node) { return succeeded(addNode(*node, frame)); }));
}

LogicalResult Walker::addNode(const NodeProto& proto, Frame& frame) {
  Scope scope(builder_, locate(frame.prefix + nameOf(proto)));
  scope.require(++nodeCount_ <= kMaxNodes, "the graph is past the limit of {0} nodes", kMaxNodes);
  scope.require(frame.depth <= kMaxNesting, "calls are nested past the limit of {0}", kMaxNesting);
  SmallVector<Value> inputs;
  for (StringRef name : proto.inputs) {
    std::optional<Value> value = name.empty() ? Value() : frame.find(name);
    scope.require(value.has_value(), "its input '{0}' is never computed, or only in a cycle", name);
    inputs.push_back(value.value_or(nullptr));
    scope.require(
        !inputs.back() || !nibbles_.contains(inputs.back()) || proto.op == "DequantizeLinear",
        kOnlyDequantized);
  }
  if (scope.failed()) return failure();
  Attributes attributes;
  NamedAttrList options;
  const TensorProto* tensor = nullptr;
  for (const AttributeProto& own : proto.attributes) {
    const AttributeProto* attribute =
        own.reference.empty() ? &own : frame.attributes.lookup(own.reference);
    if (!attribute || !scope.require(!own.name.empty(), "an attribute has no name")) continue;
    attributes[own.name] = attribute;
    if (Attribute value = convert(*attribute, builder_)) options.set(own.name, value);
    if (!attribute->tensor.empty()) tensor = &attribute->tensor.front();
  }
  auto opset = frame.opsets->find(proto.domain);
  auto subgraph = [&](StringRef name, ArrayRef<Tensor> arguments, Value condition) -> Results {
    const AttributeProto* attribute = attributes.lookup(name);
    if (!attribute || attribute->graph.empty()) return scope.fail("needs the graph '{0}'", name);
    return walkSubgraph(attribute->graph.front(), arguments, condition, scope, frame);
  };
  Node node{scope,
            inputs,
            proto.outputs,
            opset == frame.opsets->end() ? 0 : opset->second,
            {scope, options.getDictionary(builder_.getContext())},
            tensor,
            known_,
            facts_,
            weights_,
            frame.isTaken,
            subgraph};
  Results results = model_.calleeOf(proto) ? callFunction(proto, attributes, node, frame)
                                           : applyOp(proto, attributes, node);
  for (auto [position, name] : llvm::enumerate(proto.outputs)) {
    if (name.empty()) continue;
    scope.require(position < results.size(), "{0} has no output {1}", proto.op, position);
    if (!scope.require(!frame.values.contains(name), "its output '{0}' is defined twice", name))
      break;
    frame.values[name] = digest(results[position]);
  }
  return failure(scope.failed());
}

Results Walker::applyOp(const NodeProto& proto, const Attributes& attributes, Node node) {
  const Op& op = *findOp(proto);
  for (const auto& [name, attribute] : attributes) {
    // A hint to the runtimes of the first opsets, about their memory.
    if (name == "consumed_inputs") continue;
    node.scope.require(llvm::is_contained(llvm::split(op.attributes, ' '), name),
                       "the attribute '{0}' of {1} is not supported", name, proto.op);
    node.scope.require(node.options.has(name) || (name == "value" && node.tensor),
                       "the attribute '{0}' has the wrong type", name);
  }
  return node.scope.failed() ? Results() : op.formula(node);
}

Results Walker::callFunction(const NodeProto& proto, const Attributes& attributes, const Node& node,
                             const Frame& caller) {
  const FunctionProto& callee = *model_.calleeOf(proto);
  if (node.inputs.size() > callee.inputs.size())
    return node.scope.fail("{0} takes {1} inputs, not {2}", proto.op, callee.inputs.size(),
                           node.inputs.size());
  Frame frame{.opsets = &callee.opsets,
              .prefix = caller.prefix + nameOf(proto) + "/",
              .depth = caller.depth + 1,
              .isTaken = caller.isTaken};
  for (const AttributeProto& fallback : callee.defaults)
    frame.attributes[fallback.name] = &fallback;
  for (const auto& [name, attribute] : attributes) frame.attributes[name] = attribute;
  for (auto [position, name] : llvm::enumerate(callee.inputs))
    frame.values[name] = node.has(position) ? node.inputs[position] : nullptr;
  if (failed(walkNodes(callee.nodes, frame))) return node.scope.fail("its function failed");
  Results results;
  for (StringRef name : callee.outputs) {
    Value value = frame.values.lookup(name);
    if (!value) return node.scope.fail("no node of {0} computes '{1}'", proto.op, name);
    results.emplace_back(node.scope, value);
  }
  return results;
}

Results Walker::walkSubgraph(const GraphProto& graph, ArrayRef<Tensor> inputs, Value condition,
                             Scope& scope, const Frame& outer) {
  if (!scope.require(graph.inputs.size() == inputs.size(), "its graph takes {0} inputs, not {1}",
                     graph.inputs.size(), inputs.size()))
    return {};
  Frame frame{&outer, outer.opsets, outer.prefix, outer.depth + 1, outer.isTaken, outer.attributes};
  if (condition)
    frame.isTaken = outer.isTaken
                        ? (Tensor(scope, condition) & Tensor(scope, outer.isTaken)).value()
                        : condition;
  for (auto [declared, input] : llvm::zip(graph.inputs, inputs))
    frame.values[declared.name] = digest(input);
  FailureOr<SmallVector<Value>> values = walk(graph, frame);
  if (failed(values)) return scope.fail("its graph failed");
  return Results(llvm::map_range(*values, [&](Value value) { return Tensor(scope, value); }));
}

}  // namespace ingot::onnx
