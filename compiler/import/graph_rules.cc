/*!
 * \file graph_rules.cc
 * \brief The rules of a graph that no op's verifier sees.
 */
#include "compiler/import/graph_rules.h"

#include "compiler/import/named_sizes.h"
#include "dialects/mesh.h"
#include "dialects/routines.h"
#include "dialects/weights.h"
#include "llvm/ADT/StringSet.h"

namespace ingot {
namespace {

using namespace mlir;

LogicalResult checkInputs(func::FuncOp graph) {
  llvm::StringSet<> names;
  for (BlockArgument input : graph.getArguments()) {
    std::string name = gk::inputName(graph, input.getArgNumber());
    if (!gk::isTensor(input.getType())) {
      return graph.emitError("input '")
             << name << "' must be a tensor of a known type with static or named sizes, not "
             << input.getType() << "; the limits are rank " << gk::kMaxRank << " and "
             << gk::kMaxElements << " elements";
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
    if (auto product = dyn_cast<gk::MatMulOp>(op); product && product.getBytewise())
      return op.emitOpError("is bytewise, which only the compiler may choose");
    if (isa<gk::CollectiveOp>(op) || gk::isRoutine(&op, gk::Routine::Attention))
      return op.emitOpError("is one that only the compiler may make");
    auto weight = dyn_cast<gk::WeightOp>(op);
    if (weight && bytesOf(weight).empty()) return op.emitOpError("has no elements in this file");
  }
  return gk::verifyLoops(graph.front());
}

}  // namespace

LogicalResult checkGraphRules(ModuleOp module) {
  Block* top = module.getBody();
  auto graph = llvm::hasSingleElement(*top) ? dyn_cast<func::FuncOp>(top->front()) : nullptr;
  if (!graph) {
    return emitError(UnknownLoc::get(module.getContext()),
                     "a graph must be one func.func and nothing else");
  }
  if (graph->hasAttr(gk::kRankAttr))
    return graph.emitError("the graph is already the part of one rank");
  if (!graph.getBody().hasOneBlock() || !isa<func::ReturnOp>(graph.front().back())) {
    return graph.emitError("a graph must have a body of one block that returns");
  }
  return success(succeeded(checkInputs(graph)) && succeeded(checkOps(graph)) &&
                 succeeded(checkOutputs(graph)) && succeeded(checkSizesAreBound(graph)) &&
                 succeeded(gk::verifySharding(graph)));
}

}  // namespace ingot
