/*!
 * \file form.cc
 * \brief Recognises kernels that can share code: equal ones, or equal but for the outermost extent.
 */
#include "dialects/kernel/form.h"

#include "dialects/kernel/launch.h"
#include "dialects/kernel/transposition.h"

namespace ingot::gk {
namespace {

using namespace mlir;

class FormWriter {
 public:
  void number(size_t value) { form_.push_back(static_cast<intptr_t>(value)); }
  void identity(const auto& uniqued) {
    form_.push_back(reinterpret_cast<intptr_t>(uniqued.getAsOpaquePointer()));
  }
  void numbers(ArrayRef<NodeId> ids) {
    number(ids.size());
    llvm::append_range(form_, ids);
  }

  void constant(const Expr& expr) {
    valid_ &= expr.asConstant().has_value();
    form_.push_back(expr.constantPart());
  }

  void offset(const Expr& expr) {
    form_.push_back(expr.constantPart());
    number(expr.terms().size());
    for (const Term& term : expr.terms()) {
      const AtomData& atom = *term.factors.front();
      valid_ &= term.factors.size() == 1 && atom.kind == AtomData::Kind::kIndex;
      form_.insert(form_.end(), {term.coefficient, atom.id});
    }
  }

  void node(const Node& node) {
    using enum Node::Kind;
    valid_ &= node.positions.empty() && node.guard == 1;
    number(static_cast<size_t>(node.kind));
    number(node.part);
    identity(elementOf(node.value));
    numbers(node.operands);
    if (node.kind == kLoad || node.kind == kAnchor) offset(node.offset);
    Operation* op = node.value.getDefiningOp();
    if (!op) return number(cast<BlockArgument>(node.value).getArgNumber());
    if (auto reduce = dyn_cast<ReduceOp>(op)) return identity(reduce.getCombinerAttr());
    valid_ &= node.kind == kConstant || node.kind == kCompute;
    identity(op->getName());
    identity(op->getAttrDictionary());
  }

  void store(const Store& store) {
    number(store.result);
    auto kernel = Value(store.value).getParentRegion()->getParentOfType<KernelOp>();
    number(kernel ? overwrittenOperand(kernel, store.result).value_or(UINT_MAX) : 0);
    number(store.perRow ? 1 : 0);
    identity(elementOf(store.value));
    numbers(store.parts);
    offset(store.offset);
  }

  std::optional<Form> take() { return valid_ ? std::optional(std::move(form_)) : std::nullopt; }

 private:
  Form form_;
  bool valid_ = true;
};

}  // namespace

std::vector<const void*> structureOf(KernelOp kernel) {
  std::vector<const void*> key = {kernel.getSchedulesAttr().getAsOpaquePointer()};
  DenseMap<Value, size_t> positions;
  auto define = [&](ValueRange values) {
    for (Value value : values) {
      positions[value] = key.size();
      key.push_back(value.getType().getAsOpaquePointer());
    }
  };
  define(kernel.getBody()->getArguments());
  for (Operation& op : *kernel.getBody()) {
    key.insert(key.end(),
               {op.getName().getAsOpaquePointer(), op.getAttrDictionary().getAsOpaquePointer()});
    for (Value operand : op.getOperands()) {
      key.push_back(
          reinterpret_cast<const void*>(positions[operand]));  // NOLINT(performance-no-int-to-ptr)
    }
    define(op.getResults());
  }
  for (unsigned result = 0; result < kernel.getNumResults(); ++result) {
    std::optional<unsigned> operand = overwrittenOperand(kernel, result);
    size_t position = operand ? positions[kernel.getBody()->getArgument(*operand)] : 0;
    key.push_back(reinterpret_cast<const void*>(position));  // NOLINT(performance-no-int-to-ptr)
  }
  return key;
}

std::optional<Form> formOf(const Space& space) {
  if (!space.crossAnchors.empty() || space.countOver(space.allDims()) == 0 ||
      (space.anchors.empty() && findTransposition(space))) {
    return std::nullopt;
  }
  FormWriter form;
  // The operands come before the results among a kernel's buffers, so their number counts too.
  form.number(Value(space.stores.front().value).getParentBlock()->getNumArguments());
  form.number(space.narrow ? 1 : 0);
  form.number(space.reducedDims());
  form.number(space.dims.size());
  for (const Dim& dim : llvm::drop_begin(space.dims)) form.constant(dim.extent);
  form.number(space.nodes.size());
  for (const Node& node : space.nodes) form.node(node);
  for (const Store& store : space.stores) form.store(store);
  return form.take();
}

Space withOutermost(Space space, const Expr& extent) {
  space.dims.front().extent = extent;
  auto update = [&](Expr& offset) {
    offset = offset.replace([&](const AtomData& atom) {
      bool outermost = atom.kind == AtomData::Kind::kIndex && atom.id == 0;
      return outermost ? std::optional(space.variable(0)) : std::nullopt;
    });
  };
  for (Node& node : space.nodes) update(node.offset);
  for (Store& store : space.stores) update(store.offset);
  return space;
}

}  // namespace ingot::gk
