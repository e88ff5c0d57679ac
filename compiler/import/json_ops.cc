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

OperandAttributes operandAttributesOf(const Composite& composite) {
  OperandAttributes found;
  for (const Option& option : composite.options) {
    if (!option.operand) continue;
    if (found.names.empty()) found.position = *option.operand;
    found.names.push_back(option.name);
  }
  return found;
}

OperandAttributes operandAttributesOf(StringRef op) {
  if (const Composite* composite = findComposite(op)) return operandAttributesOf(*composite);
  if (op.starts_with("Reduce")) return {1, {"axis", "keep_dims", "skip_mode"}};
  return llvm::StringSwitch<OperandAttributes>(op)
      .Cases({"BroadcastTo", "Reshape"}, {1, {"shape"}, true})
      .Case("Cast", {1, {"type_id"}, true})
      .Case("StridedSlice", {1, {"begin", "end", "strides"}})
      .Case("Transpose", {1, {"perm"}})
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

LogicalResult rejectUnknown(const OpDesc& op) {
  InFlightDiagnostic error = emitError(op.location());
  if (op.name == "Custom") return error << "Custom ops embed Python source and are not supported";
  return error << "unknown op '" << op.name << "'";
}

}  // namespace

bool hasRule(StringRef name) { return findRule(name) != nullptr; }

FailureOr<SmallVector<unsigned, 3>> prepareOp(OpDesc& op) {
  const OpRule* rule = findRule(op.name);
  const Composite* composite = findComposite(op.name);
  if (!rule && !composite) return rejectUnknown(op);

  OpBuilder builder(op.attributes.getContext());
  Scope scope(builder, op.location());
  size_t most = rule ? rule->maxInputs : composite->maxInputs();
  moveOperandsToAttributes(op, most, scope);
  requireOperandCount(scope, op.inputs.size(), rule ? rule->minInputs : composite->minInputs(),
                      most);
  SmallVector<unsigned, 3> updated;
  if (composite) updated = composite->updatedInputs({scope, op.attributes});
  if (op.name == "Assign" || op.name == "InplaceAssign") updated = {0};
  if (scope.failed()) return failure();
  return updated;
}

Results buildOp(const Node& node) {
  const OpRule* rule = findRule(node.op.name);
  return rule ? rule->build(node) : buildComposite(*findComposite(node.op.name), node);
}

}  // namespace ingot::json
