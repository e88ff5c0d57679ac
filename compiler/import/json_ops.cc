/*!
 * \file json_ops.cc
 * \brief Finds the rule or the composite of an op, and checks the form of its operands.
 */
#include "compiler/import/json_ops.h"

#include "expanders/registry.h"

namespace ingot::json {
namespace {

using namespace mlir;
using namespace expanders;

const OpRule* findRule(StringRef name) {
  static const llvm::StringMap<OpRule> table = [] {
    llvm::StringMap<OpRule> rules;
    for (auto* family : {elementwiseRules, movementRules, reductionRules}) {
      for (const OpRule& rule : family()) rules.try_emplace(rule.name, rule);
    }
    return rules;
  }();
  auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

/*! \brief The attributes that may arrive as operands, from `position` on. */
struct OperandAttributes {
  size_t position = 0;
  SmallVector<StringRef, 3> names;
  bool redundant = false;  //!< The output's descriptor says the same, so they need not be constant.
};

OperandAttributes operandAttributesOf(StringRef op) {
  if (op.starts_with("Reduce")) return {1, {"axis", "keep_dims", "skip_mode"}};
  return llvm::StringSwitch<OperandAttributes>(op)
      .Cases({"ArgMax", "Argmax"}, {1, {"axis", "output_type"}})
      .Cases({"CumSum", "CumProd"}, {1, {"axis", "exclusive", "reverse"}})
      .Cases({"ExpandDims", "Softmax"}, {1, {"axis"}})
      .Cases({"BroadcastTo", "Reshape"}, {1, {"shape"}, true})
      .Case("Cast", {1, {"type_id"}, true})
      .Case("Gather", {2, {"axis", "batch_dims"}})
      .Case("OneHot", {1, {"depth"}})
      .Case("Slice", {1, {"begin", "size"}})
      .Case("StridedSlice", {1, {"begin", "end", "strides"}})
      .Case("Tile", {1, {"multiples"}})
      .Case("Transpose", {1, {"perm"}})
      .Case("UnsortedSegmentSum", {2, {"num_segments"}})
      .Default({});
}

void moveOperandsToAttributes(OpDesc& op, size_t dataCount, Scope& scope) {
  if (op.inputs.size() <= dataCount) return;
  auto [position, names, redundant] = operandAttributesOf(op.name);
  size_t count = op.inputs.size() - dataCount;
  if (count > names.size()) return;
  NamedAttrList attributes(op.attributes);
  for (auto [name, operand] : llvm::zip(names, ArrayRef(op.inputs).slice(position, count))) {
    if (operand.value) {
      // MindSpore gives an empty list the shape [0] and an arbitrary number for its value.
      bool empty = operand.shape.front().size == 0;
      attributes.set(name, empty ? scope.builder().getArrayAttr({}) : operand.value);
    } else if (!redundant) {
      scope.fail("needs a constant for '{0}', not tensor '{1}'", name, operand.name);
    }
  }
  op.inputs.erase(op.inputs.begin() + position, op.inputs.begin() + position + count);
  op.attributes = attributes.getDictionary(op.attributes.getContext());
}

void checkOperandCount(const OpDesc& op, size_t least, size_t most, Scope& scope) {
  if (op.inputs.size() >= least && op.inputs.size() <= most) return;
  std::string count = std::to_string(least);
  if (most != least)
    count += most == OpRule::kAnyNumber ? " or more" : " or " + std::to_string(most);
  scope.fail("takes {0} operand{1}, not {2}", count, most == 1 ? "" : "s", op.inputs.size());
}

LogicalResult rejectUnknown(const OpDesc& op) {
  InFlightDiagnostic error = emitError(op.location());
  if (op.name == "Custom") return error << "Custom ops embed Python source and are not supported";
  if (StringRef(op.name).starts_with("CSR")) return error << "sparse CSR ops are not supported";
  return error << "unknown op '" << op.name << "'";
}

}  // namespace

Results Node::composite(StringRef name, ArrayRef<Tensor> operands, StringRef key,
                        Attribute value) const {
  NamedAttrList attributes(op.attributes);
  attributes.set(key, value);
  DictionaryAttr changed = attributes.getDictionary(scope.builder().getContext());
  return createComposite(name, {scope, operands, {scope, changed}});
}

FailureOr<ArrayRef<unsigned>> prepareOp(OpDesc& op) {
  static constexpr std::array<unsigned, 1> kFirstOperand = {0};
  const OpRule* rule = findRule(op.name);
  const Composite* composite = findComposite(op.name);
  if (!rule && !composite) return rejectUnknown(op);

  OpBuilder builder(op.attributes.getContext());
  Scope scope(builder, op.location());
  size_t most = rule ? rule->maxInputs : composite->inputCount;
  moveOperandsToAttributes(op, most, scope);
  checkOperandCount(op, rule ? rule->minInputs : most, most, scope);
  ArrayRef<unsigned> updated;
  if (composite) updated = composite->updatedInputs({scope, op.attributes});
  if (op.name == "Assign" || op.name == "InplaceAssign") updated = kFirstOperand;
  if (scope.failed()) return failure();
  return updated;
}

Results buildOp(const Node& node) {
  const OpRule* rule = findRule(node.op.name);
  return rule ? rule->build(node) : createComposite(node.op.name, node);
}

}  // namespace ingot::json
