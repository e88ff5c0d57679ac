/*!
 * \file mlir_importer.cc
 * \brief Parses gk text, and checks the rules of a graph that no op's verifier sees.
 */
#include "compiler/import/mlir_importer.h"

#include "compiler/import/named_sizes.h"
#include "dialects/gk.h"
#include "llvm/ADT/StringSet.h"
#include "mlir/Parser/Parser.h"

namespace ingot {
namespace {

using namespace mlir;

/*! \brief MLIR's parser recurses on brackets, so this bounds its stack. */
constexpr int64_t kMaxNesting = 128;

bool isNestedTooDeeply(StringRef text) {
  int64_t depth = 0;
  for (size_t i = 0; i < text.size() && depth <= kMaxNesting; ++i) {
    StringRef rest = text.substr(i);
    if (rest.starts_with("//")) {
      i += rest.take_until([](char c) { return c == '\n' || c == '\r'; }).size();
    } else if (rest.starts_with("->")) {
      ++i;
    } else if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if (StringRef("([{<").contains(text[i])) {
      ++depth;
    } else if (StringRef(")]}>").contains(text[i]) && depth > 0) {
      --depth;
    }
  }
  return depth > kMaxNesting;
}

LogicalResult checkInputs(func::FuncOp graph) {
  llvm::StringSet<> names;
  for (BlockArgument input : graph.getArguments()) {
    std::string name = gk::inputName(graph, input.getArgNumber());
    if (!gk::isTensor(input.getType())) {
      return graph.emitError("input '")
             << name << "' must be a tensor of a known type with static or named sizes, not "
             << input.getType();
    }
    if (name.empty()) return graph.emitError("an input has an empty name");
    if (!names.insert(name).second) return graph.emitError("two inputs are named '") << name << "'";
  }
  return success();
}

LogicalResult checkOutputs(func::FuncOp graph) {
  Operation* terminator = graph.front().getTerminator();
  if (graph.getNumResults() == 0) return graph.emitError("the graph has no outputs");
  llvm::StringMap<Value> byName;
  llvm::DenseMap<unsigned, Value> byUpdatedInput;
  for (auto [position, value] : llvm::enumerate(terminator->getOperands())) {
    std::string name = gk::outputName(graph, position);
    if (name.empty()) return graph.emitError("an output has an empty name");
    if (byName.try_emplace(name, value).first->second != value) {
      return graph.emitError("two different outputs are named '") << name << "'";
    }
    std::optional<unsigned> input = gk::updatedInput(graph, position);
    if (input && byUpdatedInput.try_emplace(*input, value).first->second != value) {
      return graph.emitError("two different outputs update input '")
             << gk::inputName(graph, *input) << "'";
    }
  }
  return success();
}

LogicalResult checkOps(func::FuncOp graph) {
  for (Operation& op : graph.front().without_terminator()) {
    if (!isa_and_present<gk::GKDialect>(op.getDialect()) || isa<gk::KernelOp>(op)) {
      return op.emitOpError("is not a gk primitive or composite");
    }
  }
  return success();
}

LogicalResult checkGraph(ModuleOp module) {
  Block* top = module.getBody();
  auto graph = llvm::hasSingleElement(*top) ? dyn_cast<func::FuncOp>(top->front()) : nullptr;
  if (!graph) {
    return emitError(UnknownLoc::get(module.getContext()),
                     "a graph must be one func.func and nothing else");
  }
  if (!graph.getBody().hasOneBlock() || !isa<func::ReturnOp>(graph.front().back())) {
    return graph.emitError("a graph must have a body of one block that returns");
  }
  return success(succeeded(checkInputs(graph)) && succeeded(checkOps(graph)) &&
                 succeeded(checkOutputs(graph)) && succeeded(checkSizesAreBound(graph)));
}

}  // namespace

OwningOpRef<ModuleOp> importMlir(StringRef text, MLIRContext* context) {
  if (isNestedTooDeeply(text)) {
    emitError(UnknownLoc::get(context), "brackets are nested past the limit of ") << kMaxNesting;
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(text, ParserConfig(context));
  if (!module || failed(checkGraph(*module))) return nullptr;
  return module;
}

}  // namespace ingot
