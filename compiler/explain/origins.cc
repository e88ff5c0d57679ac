/*!
 * \file origins.cc
 * \brief Traces the primitives in kernels back to the ops and tensors of the source file.
 */
#include "compiler/explain/origins.h"

#include "compiler/import/result_names.h"
#include "expanders/registry.h"
#include "passes/fusion/groups.h"

namespace ingot::explanation {
namespace {

using namespace mlir;

bool haveOneSource(Operation* a, Operation* b) {
  return withoutResultNames(a->getLoc()) == withoutResultNames(b->getLoc());
}

/*! \brief The input of the reshapes with which a source op ends. */
Value beforeReshapes(Value value) {
  while (auto reshape = value.getDefiningOp<gk::ReshapeOp>()) {
    Operation* producer = reshape.getInput().getDefiningOp();
    if (!producer || !haveOneSource(producer, reshape)) break;
    value = reshape.getInput();
  }
  return value;
}

/*! \brief The source's name for an op. In gk text, a composite goes by its callee. */
std::string labelOf(Operation* op) {
  std::string name = gk::sourceName(op);
  auto composite = dyn_cast<gk::CompositeOp>(op);
  if (!composite || op->getLoc()->findInstanceOf<NameLoc>()) return name;
  return name.replace(0, op->getName().stripDialect().size(), composite.getCallee());
}

/*! \brief Importers name an op after its first output, as in `Mul(y)`. */
std::string tensorName(Value value) {
  if (StringRef name = resultName(cast<OpResult>(value)); !name.empty()) return name.str();
  auto result = cast<OpResult>(beforeReshapes(value));
  std::string op = labelOf(result.getOwner());
  if (unsigned position = result.getResultNumber(); position > 0) {
    return llvm::formatv("result {0} of {1}", position + 1, op);
  }
  if (!result.getLoc()->findInstanceOf<NameLoc>()) return "result of " + op;
  StringRef name = StringRef(op).split('(').second;
  return name.consume_back(")") ? name.str() : op;
}

bool leavesItsOp(Value value) {
  return llvm::any_of(value.getUsers(),
                      [&](Operation* user) { return !haveOneSource(user, value.getDefiningOp()); });
}

}  // namespace

LogicalResult Origins::mark(func::FuncOp graph) {
  Block& block = graph.front();
  SmallVector<Value> values;
  std::vector<SourceTensor> tensors;
  for (Operation& op : block.without_terminator()) {
    for (Value value : llvm::make_filter_range(op.getResults(), leavesItsOp)) {
      values.push_back(value);
      tensors.push_back({tensorName(value), value.getType()});
    }
  }
  // As the operands of an op, the values follow the replacement of each composite.
  OpBuilder builder(graph.getContext());
  OwningOpRef<func::ReturnOp> holder = func::ReturnOp::create(builder, graph.getLoc(), values);
  for (Operation& op : llvm::make_early_inc_range(block.without_terminator())) {
    std::string label = labelOf(&op);
    if (!isa<gk::ConstantOp>(op)) findOp(label);
    op.setLoc(NameLoc::get(builder.getStringAttr(label)));
    auto composite = dyn_cast<gk::CompositeOp>(op);
    if (composite && failed(expanders::expandComposite(composite))) return failure();
  }

  DenseMap<Value, const SourceTensor*> named;
  for (auto [value, tensor] : llvm::zip(holder->getOperands(), tensors)) {
    named.try_emplace(value, &tensor);
    named.try_emplace(beforeReshapes(value), &tensor);
  }
  for (Operation& op : block.without_terminator()) {
    if (!passes::isFree(&op)) computing_.insert(opsOf(&op).front());
    op.setLoc(OpaqueLoc::get(primitives_.size(), TypeID::get<Origins>(), op.getLoc()));
    primitives_.push_back({op.getResult(0).getType()});
    if (const SourceTensor* tensor = named.lookup(op.getResult(0))) {
      primitives_.back().tensor = *tensor;
    }
  }
  return success();
}

SmallVector<Origins::OpId, 2> Origins::opsOf(Operation* primitive) {
  llvm::SmallSetVector<OpId, 2> ops;
  primitive->getLoc()->walk([&](Location loc) {
    if (auto name = dyn_cast<NameLoc>(loc)) ops.insert(findOp(name.getName().str()));
    return WalkResult::advance();
  });
  // The copy of an input to an output comes from no op.
  if (ops.empty()) ops.insert(findOp(gk::sourceName(primitive)));
  return ops.takeVector();
}

bool Origins::isIncidental(Operation* primitive) {
  if (isa<gk::ConstantOp>(primitive)) return true;
  return passes::isFree(primitive) && computing_.contains(opsOf(primitive).front());
}

const Origins::SourceTensor* Origins::tensorOf(Value result) const {
  auto mark = result.getLoc()->findInstanceOf<OpaqueLoc>();
  if (!mark) return nullptr;
  const Primitive& primitive = primitives_[mark.getUnderlyingLocation()];
  // With another type it was moved past a view, and has other elements than the source's tensor.
  return primitive.tensor && primitive.type == result.getType() ? &*primitive.tensor : nullptr;
}

Origins::OpId Origins::findOp(const std::string& name) {
  auto [entry, isNew] = opIds_.try_emplace(name, opNames_.size());
  if (isNew) opNames_.push_back(name);
  return entry->second;
}

}  // namespace ingot::explanation
