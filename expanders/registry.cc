/*!
 * \file registry.cc
 * \brief The table of composites, and the ways in which their formulas are run.
 */
#include "expanders/registry.h"

#include <mutex>

#include "dialects/routines.h"
#include "expanders/arguments.h"
#include "expanders/families.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ingot::expanders {
namespace {

using namespace mlir;

std::vector<Composite> collectComposites() {
  const std::vector<std::pair<StringRef, Family>> families = {
      {"Elementwise", elementwise()},
      {"Signs and rounding", signs()},
      {"Bits", bits()},
      {"Elementary functions", elementaryFunctions()},
      {"Special functions", specialFunctions()},
      {"Activations", activations()},
      {"Sums and means", statistics()},
      {"Softmax and losses", losses()},
      {"Bias and batch normalization", batchNormalization()},
      {"Layer normalization", layerNormalization()},
      {"Shapes and layouts", layout()},
      {"Indexing", indexing()},
      {"Scatters", scatters()},
      {"Diagonals and triangles", diagonals()},
      {"Ordering and counting", ordering()},
      {"Selecting by value", selection()},
      {"Running sums and products", cumulative()},
      {"Matrix products", products()},
      {"Contractions", contractions()},
      {"Linear algebra", linearAlgebra()},
      {"CSR matrices", sparseMatrices()},
      {"Row-sparse tensors", sparseRows()},
      {"Block-sparse attention", blockAttention()},
      {"Resizing", resizing()},
      {"Random numbers", randomNumbers()},
      {"Convolution and pooling", convolution()},
      {"Complex numbers", complexNumbers()},
      {"Optimizers", optimizers()},
  };
  std::vector<Composite> all;
  for (const auto& [title, family] : families) {
    for (const Composite& composite : family) all.emplace_back(composite).family = title;
  }
  return all;
}

/*! \brief Builds the expansion of an op, and checks it against the op's result types. */
FailureOr<SmallVector<Value>> buildExpansion(gk::CompositeOp op, OpBuilder& builder) {
  Scope scope(builder, op.getLoc());
  auto inputs = llvm::map_to_vector(op.getInputs(), [&](Value x) { return Tensor(scope, x); });
  Results results = expandByName(op.getCallee(), {scope, inputs, {scope, op.getOptions()}});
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

const Composite* findOwn(StringRef name) {
  static const llvm::StringMap<const Composite*> table = [] {
    llvm::StringMap<const Composite*> byName;
    for (const Composite& composite : allComposites()) {
      byName[composite.name] = &composite;
      for (StringRef alias : composite.aliases) byName[alias] = &composite;
    }
    return byName;
  }();
  return table.lookup(name);
}

struct Added {
  std::mutex mutex;
  llvm::StringMap<Composite> composites;
};

// Never destroyed: a formula's code may be unloaded first.
Added& added() {
  static auto* table = new Added;
  return *table;
}

}  // namespace

ArrayRef<Composite> allComposites() {
  static const std::vector<Composite> all = collectComposites();
  return all;
}

const Composite* findComposite(StringRef name) {
  if (const Composite* own = findOwn(name)) return own;
  std::scoped_lock lock(added().mutex);
  auto found = added().composites.find(name);
  return found == added().composites.end() ? nullptr : &found->second;
}

bool addComposite(Composite composite) {
  StringRef name = composite.name;
  std::scoped_lock lock(added().mutex);
  return !findOwn(name) && added().composites.try_emplace(name, std::move(composite)).second;
}

bool isAdded(StringRef name) { return !findOwn(name) && findComposite(name); }

Results expandByName(StringRef name, const Call& call) {
  const Composite* composite = findComposite(name);
  if (!composite) return call.scope.fail("unknown composite '{0}'", name);
  // Only a formula from outside can name a composite, and so itself.
  constexpr int kMaxNesting = 32;
  thread_local int nesting = 0;
  if (nesting == kMaxNesting)
    return call.scope.fail("composites are nested past the limit of {0}", kMaxNesting);
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  return runFormula(*composite, call);
}

Results createComposite(StringRef name, const Call& call) {
  OpBuilder& builder = call.scope.builder();
  OpBuilder::InsertPoint place = builder.saveInsertionPoint();
  Block scratch;
  builder.setInsertionPointToEnd(&scratch);
  Results expansion = expandByName(name, call);
  builder.restoreInsertionPoint(place);
  if (call.scope.failed()) return {};

  // The names that are chosen for its sizes would differ from one expansion to the next.
  if (llvm::any_of(scratch, [](Operation& op) { return gk::isRoutine(&op, gk::Routine::Measure); }))
    return expandByName(name, call);

  auto values = llvm::map_to_vector(expansion, std::mem_fn(&Tensor::value));
  auto inputs = llvm::map_to_vector(call.inputs, std::mem_fn(&Tensor::value));
  auto op = gk::CompositeOp::create(builder, call.scope.location(), TypeRange(ValueRange(values)),
                                    builder.getStringAttr(name), inputs, call.options.attributes());
  size_t outputCount = findComposite(name)->outputs.size();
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
