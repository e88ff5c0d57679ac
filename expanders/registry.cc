/*!
 * \file registry.cc
 * \brief The table of composites, and the ways in which their formulas are run.
 */
#include "expanders/registry.h"

#include "expanders/families.h"

namespace ingot::expanders {
namespace {

using namespace mlir;

llvm::StringMap<Composite> collectComposites() {
  llvm::StringMap<Composite> table;
  for (auto* family :
       {activations, convolution, cumulative, indexing, layout, normalization, optimizers, signs}) {
    for (const Composite& composite : family()) table.try_emplace(composite.name, composite);
  }
  return table;
}

/*! \brief Builds the primitives of a composite. The results mean nothing if the scope fails. */
Results runFormula(StringRef name, const Call& call) {
  const Composite* composite = findComposite(name);
  if (!composite) return call.scope.fail("unknown composite '{0}'", name);
  if (!call.scope.require(call.inputs.size() == composite->inputCount,
                          "takes {0} operand{1}, not {2}", composite->inputCount,
                          composite->inputCount == 1 ? "" : "s", call.inputs.size())) {
    return {};
  }
  return composite->formula(call);
}

/*! \brief Builds the expansion of an op, and checks it against the op's result types. */
FailureOr<SmallVector<Value>> buildExpansion(gk::CompositeOp op, OpBuilder& builder) {
  Scope scope(builder, op.getLoc());
  auto inputs = llvm::map_to_vector(op.getInputs(), [&](Value x) { return Tensor(scope, x); });
  Results results = runFormula(op.getCallee(), {scope, inputs, {scope, op.getOptions()}});
  scope.require(results.size() == op.getNumResults(), "{0} gives {1} results, not {2}",
                op.getCallee(), results.size(), op.getNumResults());
  for (auto [result, declared] : llvm::zip(results, op.getResults())) {
    if (result && result.value().getType() != declared.getType()) {
      scope.fail("result {0} of {1} is {2}, not {3}", declared.getResultNumber(), op.getCallee(),
                 result.str(), Tensor(scope, declared).str());
    }
  }
  if (scope.failed()) return failure();
  return SmallVector<Value>(llvm::map_range(results, std::mem_fn(&Tensor::value)));
}

}  // namespace

ArrayRef<unsigned> Composite::updatedInputs(const Options& options) const {
  return updatedIf.empty() || options.flag(updatedIf) ? ArrayRef(updated) : ArrayRef<unsigned>();
}

const Composite* findComposite(StringRef name) {
  static const llvm::StringMap<Composite> table = collectComposites();
  auto found = table.find(name);
  return found == table.end() ? nullptr : &found->second;
}

Results createComposite(StringRef name, const Call& call) {
  OpBuilder& builder = call.scope.builder();
  OpBuilder::InsertPoint place = builder.saveInsertionPoint();
  Block scratch;
  builder.setInsertionPointToEnd(&scratch);
  Results expansion = runFormula(name, call);
  builder.restoreInsertionPoint(place);
  if (call.scope.failed()) return {};

  auto values = llvm::map_to_vector(expansion, std::mem_fn(&Tensor::value));
  auto inputs = llvm::map_to_vector(call.inputs, std::mem_fn(&Tensor::value));
  auto op = gk::CompositeOp::create(builder, call.scope.location(), TypeRange(ValueRange(values)),
                                    builder.getStringAttr(name), inputs, call.options.attributes());
  size_t outputCount = values.size() - findComposite(name)->updatedInputs(call.options).size();
  Results results;
  for (auto [position, value] : llvm::enumerate(values)) {
    auto* update = std::find(values.begin() + outputCount, values.end(), value);
    bool isUpdate = position < outputCount && update != values.end();
    results.emplace_back(call.scope, op.getResult(isUpdate ? update - values.begin() : position));
  }
  return results;
}

LogicalResult verifyComposite(gk::CompositeOp op) {
  Block scratch;
  OpBuilder builder(op.getContext());
  builder.setInsertionPointToEnd(&scratch);
  return buildExpansion(op, builder);
}

LogicalResult expandComposite(gk::CompositeOp op) {
  OpBuilder builder(op);
  FailureOr<SmallVector<Value>> values = buildExpansion(op, builder);
  if (failed(values)) return failure();
  op->replaceAllUsesWith(*values);
  op.erase();
  return success();
}

}  // namespace ingot::expanders
