/*!
 * \file graph_state.cc
 * \brief Adds ops, inputs and outputs to a function, and keeps the first mistake.
 */
#include "compiler/api/graph_state.h"

#include "compiler/import/diagnostics.h"
#include "compiler/import/graph_rules.h"
#include "compiler/import/sharding.h"
#include "dialects/mesh.h"
#include "runtime/dtype.h"

namespace ingot::detail {

namespace func = mlir::func;
using mlir::Value;

namespace {

/*! \brief An op can double the formula of a size, and then a short graph would never compile. */
void requireShortSizes(const expanders::Tensor& tensor) {
  constexpr int64_t kMaxAtoms = 2048;
  int64_t atoms = 0;
  for (const gk::Expr& extent : tensor.shape()) extent.walk([&](const gk::AtomData&) { ++atoms; });
  tensor.scope().require(atoms <= kMaxAtoms,
                         "the formulas of its sizes are past the limit of {0} terms", kMaxAtoms);
}

}  // namespace

Diagnostic diagnosticOf(llvm::Error error, std::string file) {
  Diagnostic diagnostic{.file = std::move(file)};
  llvm::handleAllErrors(
      std::move(error),
      [&](const NodeError& located) {
        diagnostic.node = located.node;
        diagnostic.cause = located.cause;
      },
      [&](const llvm::ErrorInfoBase& other) { diagnostic.cause = other.message(); });
  return diagnostic;
}

expanders::Tensor GraphState::Step::operator()(const Tensor& tensor) const {
  GraphState& owner = Access::stateOf(tensor);
  if (&owner == &state) return {scope, Access::valueOf(tensor)};
  std::optional<Diagnostic> earlier = owner.error();
  return scope.fail("{0}", earlier ? earlier->str() : "a tensor belongs to another graph");
}

mlir::Type GraphState::Step::operator()(DType dtype) const {
  auto number = static_cast<size_t>(dtype);
  if (number < runtime::kDTypes.size())
    return gk::findElement(scope.builder().getContext(), runtime::kDTypes[number].name);
  return scope.fail("there is no element type {0}", number).element();
}

GraphState::GraphState(std::string_view name) : source_(LoadedGraph::withContext()) {
  mlir::OpBuilder builder(source_.context.get());
  source_.module = mlir::ModuleOp::create(builder.getUnknownLoc());
  builder.setInsertionPointToEnd(source_.module->getBody());
  auto function =
      func::FuncOp::create(builder, builder.getUnknownLoc(), name.empty() ? "graph" : name,
                           builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  func::ReturnOp::create(builder, builder.getUnknownLoc());
}

GraphState::GraphState(LoadedGraph loaded, std::string file)
    : source_(std::move(loaded)), file_(std::move(file)), isLoaded_(true) {}

std::vector<Tensor> GraphState::build(std::string_view name, Formula formula) {
  return buildAt(std::string(name) + "(" + std::to_string(steps_++) + ")", formula);
}

std::vector<Tensor> GraphState::buildAt(const std::string& node, Formula formula) {
  if (isLoaded_) fail("a graph that was loaded cannot be changed");
  std::vector<Tensor> tensors;
  auto run = [&](expanders::Scope& scope) {
    expanders::Results results = formula({*this, scope});
    llvm::for_each(results, requireShortSizes);
    if (scope.failed()) return;
    for (const expanders::Tensor& result : results)
      tensors.push_back(Access::tensorOf(*this, result.value()));
  };
  if (formula_) {
    if (!formula_->failed()) run(*formula_);
  } else if (!error_) {
    FirstDiagnostic diagnostic(source_.context.get());
    mlir::OpBuilder builder(source_.function().front().getTerminator());
    expanders::Scope scope(builder, mlir::NameLoc::get(builder.getStringAttr(node)));
    run(scope);
    if (scope.failed()) error_ = blame(diagnostic.takeError());
  }
  if (tensors.empty()) tensors.push_back(Access::tensorOf(*this, nullptr));
  return tensors;
}

Value GraphState::addArgument(std::string_view name, mlir::Type type) {
  mlir::Builder builder(source_.context.get());
  mlir::StringAttr text = builder.getStringAttr(name);
  argumentAttributes_.push_back(builder.getDictionaryAttr({{gk::kNameAttr, text}}));
  return source_.function().front().addArgument(type, mlir::NameLoc::get(text));
}

void GraphState::addResult(std::string_view name, Value value, Value updated) {
  mlir::Builder builder(source_.context.get());
  mlir::NamedAttrList attributes;
  attributes.append(gk::kNameAttr, builder.getStringAttr(name));
  if (updated) {
    attributes.append(
        gk::kUpdatesAttr,
        builder.getI64IntegerAttr(mlir::cast<mlir::BlockArgument>(updated).getArgNumber()));
  }
  results_.push_back(value);
  resultAttributes_.push_back(attributes.getDictionary(builder.getContext()));
}

Tensor GraphState::addInput(std::string_view name, DType dtype, const gk::Shape& shape) {
  if (formula_) fail("a formula cannot add an input");
  return buildAt("input '" + std::string(name) + "'", [&](const Step& step) -> expanders::Tensor {
    mlir::Type element = step(dtype);
    if (!step.scope.requireValid(shape)) return step.scope.poison();
    return {step.scope, addArgument(name, gk::tensorType(shape, element))};
  })[0];
}

void GraphState::addOutput(std::string_view name, const Tensor& value, Write write) {
  if (formula_) fail("a formula cannot add an output");
  buildAt("output '" + std::string(name) + "'", [&](const Step& step) {
    expanders::Tensor result = step(value);
    Value held;
    if (result && write == Write::kAccumulate) {
      held = addArgument(name, result.value().getType());
      result = expanders::Tensor(step.scope, held) + result;
    }
    if (result) addResult(name, result.value(), held);
    return result;
  });
}

void GraphState::addUpdate(const Tensor& input, const Tensor& value) {
  if (formula_) fail("a formula cannot update an input");
  build("Update", [&](const Step& step) {
    expanders::Tensor old = step(input);
    auto argument = llvm::dyn_cast_if_present<mlir::BlockArgument>(old.value());
    if (!argument) return step.scope.fail("only an input can be updated");
    expanders::requireSameElement(old, step(value));
    expanders::Tensor result = expanders::conform(step(value), old.shape(), "the new value");
    if (result)
      addResult(mlir::cast<mlir::NameLoc>(argument.getLoc()).getName().strref(), result.value(),
                argument);
    return result;
  });
}

void GraphState::fail(std::string_view cause) {
  if (formula_) {
    formula_->fail("{0}", cause);
  } else if (!error_) {
    error_ = {.file = file_, .cause = std::string(cause)};
  }
}

std::optional<Diagnostic> GraphState::error() const {
  if (formula_ && formula_->failed()) return Diagnostic{.cause = "the formula has failed"};
  return error_;
}

mlir::LogicalResult GraphState::complete(func::FuncOp function) {
  mlir::Block& body = function.front();
  body.getTerminator()->setOperands(results_);
  function.setType(mlir::FunctionType::get(function.getContext(), body.getArgumentTypes(),
                                           mlir::ValueRange(results_)));
  function.setAllArgAttrs(argumentAttributes_);
  function.setAllResultAttrs(resultAttributes_);
  function->removeAttr(gk::kMeshAttr);
  return checkGraphRules(*source_.module);
}

Result<func::FuncOp> GraphState::finish() {
  if (formula_) fail("a formula cannot be compiled alone");
  if (std::optional<Diagnostic> mistake = error()) return *mistake;
  func::FuncOp function = source_.function();
  if (FirstDiagnostic diagnostic(function.getContext()); !isLoaded_ && failed(complete(function)))
    return blame(diagnostic.takeError());
  if (!sharding_) return function;
  if (llvm::Error error = applySharding(function, *sharding_)) return blame(std::move(error));
  return function;
}

Diagnostic GraphState::blame(llvm::Error error) const {
  return diagnosticOf(std::move(error), file_);
}

void GraphState::expire() {
  formula_ = nullptr;
  fail("a tensor is used outside the formula that it was made in");
}

}  // namespace ingot::detail
