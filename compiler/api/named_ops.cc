/*!
 * \file named_ops.cc
 * \brief The ops that are called by name: elementwise primitives and composites, new ones too.
 */
#include "compiler/api/attributes.h"
#include "compiler/api/graph_state.h"
#include "compiler/import/json_ops.h"
#include "expanders/registry.h"
#include "llvm/ADT/ScopeExit.h"

namespace ingot {
namespace {

using detail::Access;
using detail::GraphState;
using gk::ScalarOp;
using Step = const GraphState::Step&;

/*! \brief A primitive is called by its mnemonic with a capital. `Cast` needs a type, and the
 * compiler alone decides where an `Fma` or a `Copy` goes. */
std::optional<ScalarOp> findPrimitive(llvm::StringRef name) {
  std::optional<ScalarOp> kind = gk::symbolizeScalarOp(name.lower());
  if (!kind || llvm::is_contained({ScalarOp::Cast, ScalarOp::Fma, ScalarOp::Copy}, *kind))
    return {};
  return name.take_front().upper() + name.drop_front().lower() == name ? kind : std::nullopt;
}

size_t arityOf(ScalarOp kind) {
  using enum ScalarOp;
  if (kind == Select) return 3;
  bool isBinary = llvm::is_contained({Add, Sub, Mul, Div, Rem, Max, Min, Pow, Atan2, Eq, Ne, Lt, Le,
                                      And, Or, Complex, Threefry, Bitand},
                                     kind);
  return isBinary ? 2 : 1;
}

const Tensor* firstTensor(llvm::ArrayRef<Operand> operands) {
  for (const Operand& operand : operands) {
    if (const Tensor* tensor = std::get_if<Tensor>(&operand)) return tensor;
  }
  return nullptr;
}

expanders::Tensor constantLike(const expanders::Tensor& model, Number number) {
  const double* real = std::get_if<double>(&number);
  if (real && *real != std::trunc(*real) && gk::isInteger(model.element()))
    return model.scope().fail("{0} is no integer, as it must be beside {1}",
                              expanders::shortest(*real), model.str());
  return model.scope().fill(number, model.element());
}

expanders::Tensor tensorOf(Step step, const Operand& operand, const Tensor& model) {
  return std::visit(
      llvm::makeVisitor([&](const Tensor& tensor) { return step(tensor); },
                        [&](auto number) { return constantLike(step(model), number); }),
      operand);
}

expanders::Tensor callPrimitive(Step step, ScalarOp kind, llvm::ArrayRef<Operand> operands) {
  if (!expanders::requireOperandCount(step.scope, operands.size(), arityOf(kind), arityOf(kind)))
    return step.scope.poison();
  const Tensor* model = firstTensor(operands.drop_front(kind == ScalarOp::Select ? 1 : 0));
  if (!model) return step.scope.fail("needs a tensor to choose, as numbers have no element type");
  llvm::SmallVector<expanders::Operand, 3> inputs;
  for (const Operand& operand : operands) inputs.emplace_back(tensorOf(step, operand, *model));
  return expanders::apply(kind, inputs);
}

expanders::Results runUserFormula(const Composite& definition, const expanders::Call& use) {
  auto state = std::make_shared<GraphState>(use.scope);
  llvm::scope_exit end([&] { state->expire(); });
  std::vector<Tensor> inputs;
  for (const expanders::Tensor& x : use.inputs)
    inputs.push_back(Access::tensorOf(*state, x.value()));
  std::vector<Tensor> outputs;
  try {
    outputs =
        definition.formula(inputs, detail::readAttributes(use.options, definition.attributes));
  } catch (const std::exception& thrown) {  // It must not unwind through MLIR.
    return use.scope.fail("{0}", thrown.what());
  } catch (...) {
    return use.scope.fail("its formula threw an exception");
  }
  use.scope.require(outputs.size() == definition.outputs.size(),
                    "its formula gives {0} outputs, not {1}", outputs.size(),
                    definition.outputs.size());
  return expanders::Results(llvm::map_range(outputs, GraphState::Step{*state, use.scope}));
}

}  // namespace

std::vector<Tensor> callAll(std::string_view op, const std::vector<Operand>& operands,
                            const Attributes& attributes) {
  const Tensor* model = firstTensor(operands);
  Graph graph = model ? model->graph() : Graph();
  const expanders::Composite* composite = expanders::findComposite(op);
  std::vector<Tensor> results =
      Access::stateOf(graph).build(op, [&](Step step) -> expanders::Results {
        if (!model) return step.scope.fail("needs a tensor among its operands");
        if (std::optional<ScalarOp> kind = findPrimitive(op)) {
          step.scope.require(attributes.empty(), "takes no attributes");
          return callPrimitive(step, *kind, operands);
        }
        if (!composite) return step.scope.fail("no primitive or composite has this name");
        auto inputs = llvm::map_to_vector(
            operands, [&](const Operand& operand) { return tensorOf(step, operand, *model); });
        // An expansion must consist of primitives.
        auto* build = step.state.isFormula() ? expanders::expandByName : expanders::createComposite;
        return build(op,
                     {step.scope, inputs, detail::optionsOf(step.scope, *composite, attributes)});
      });
  if (composite && !Access::valueOf(results.front())) {
    size_t most = composite->outputs.size() +
                  llvm::count_if(composite->inputs, std::mem_fn(&expanders::Input::updated));
    results.resize(most, Tensor(results.front()));
  }
  return results;
}

Tensor call(std::string_view op, const std::vector<Operand>& operands,
            const Attributes& attributes) {
  return callAll(op, operands, attributes).front();
}

std::optional<Diagnostic> define(Composite composite) {
  // The declaration borrows its names from this, which its formula keeps alive.
  auto kept = std::make_shared<const Composite>(std::move(composite));
  auto refuse = [&](const char* cause) { return Diagnostic{.node = kept->name, .cause = cause}; };
  if (kept->name.empty() || kept->inputs.empty() || kept->outputs.empty() || !kept->formula)
    return refuse("a composite needs a name, an input, an output and a formula");
  if (kept->attributes.contains("")) return refuse("an attribute has an empty name");

  expanders::Composite declared{.name = kept->name};
  for (const std::string& name : kept->inputs)
    declared.inputs.push_back({.name = name, .elements = expanders::Elements::kAny});
  for (const std::string& name : kept->outputs) declared.outputs.push_back({.name = name});
  for (const auto& [name, fallback] : kept->attributes)
    declared.options.push_back(detail::declareOption(name, fallback));
  declared.formula = [kept](const expanders::Call& use) { return runUserFormula(*kept, use); };
  if (findPrimitive(kept->name) || json::hasRule(kept->name) ||
      !expanders::addComposite(std::move(declared))) {
    return refuse("an op already has this name");
  }
  return std::nullopt;
}

}  // namespace ingot
