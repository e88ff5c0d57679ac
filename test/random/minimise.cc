/*!
 * \file minimise.cc
 * \brief Tries each edit at each place, and keeps those after which the graph still fails.
 */
#include "test/random/minimise.h"

#include <chrono>
#include <set>

namespace ingot::test {
namespace {

using mlir::Operation;
using mlir::func::FuncOp;

constexpr std::chrono::seconds kTimeLimit(15);

Operation* opAt(FuncOp graph, size_t position) {
  Operation* op = &*std::next(graph.front().begin(), position);
  return op->getNumResults() == 1 ? op : nullptr;
}

/*! \brief The named sizes that are an extent of an input, and so get a value. */
std::set<std::string> boundSizes(llvm::ArrayRef<mlir::Type> inputs) {
  std::set<std::string> names;
  for (mlir::Type input : inputs) {
    for (const gk::Expr& extent : gk::shapeOf(input)) {
      const gk::AtomData* atom = extent.asAtom();
      if (atom && atom->kind == gk::AtomData::Kind::kSymbol) names.insert(atom->name);
    }
  }
  return names;
}

bool returnOnly(FuncOp graph, size_t position) {
  Operation* op = opAt(graph, position);
  if (!op) return false;
  graph.front().getTerminator()->setOperands(op->getResults());
  graph.removeResAttrsAttr();
  graph.setType(
      mlir::FunctionType::get(graph.getContext(), graph.getArgumentTypes(), op->getResultTypes()));
  return true;
}

bool dropResult(FuncOp graph, size_t position) {
  if (graph.getNumResults() == 1 || position >= graph.getNumResults()) return false;
  graph.front().getTerminator()->eraseOperand(position);
  return mlir::succeeded(graph.eraseResult(position));
}

bool turnIntoInput(FuncOp graph, size_t position) {
  Operation* op = opAt(graph, position);
  if (!op) return false;
  unsigned last = graph.getNumArguments();
  mlir::Builder builder(graph);
  // The count of ops only falls, so no other input has this name.
  mlir::NamedAttribute name(
      gk::kNameAttr,
      builder.getStringAttr("y" + llvm::Twine(graph.front().getOperations().size())));
  if (mlir::failed(graph.insertArgument(last, op->getResult(0).getType(),
                                        builder.getDictionaryAttr(name), op->getLoc()))) {
    return false;
  }
  op->getResult(0).replaceAllUsesWith(graph.getArgument(last));
  return true;
}

bool dropInput(FuncOp graph, size_t position) {
  if (position >= graph.getNumArguments() || !graph.getArgument(position).use_empty()) return false;
  auto others = llvm::to_vector(graph.getArgumentTypes());
  others.erase(others.begin() + position);
  if (boundSizes(others) != boundSizes(graph.getArgumentTypes())) return false;
  for (unsigned result = 0; result < graph.getNumResults(); ++result) {
    std::optional<unsigned> target = gk::updatedInput(graph, result);
    if (target == position) return false;
    if (target > position) {
      graph.setResultAttr(result, gk::kUpdatesAttr,
                          mlir::Builder(graph).getI64IntegerAttr(*target - 1));
    }
  }
  return mlir::succeeded(graph.eraseArgument(position));
}

void eraseDeadOps(FuncOp graph) {
  for (Operation& op : llvm::make_early_inc_range(llvm::reverse(graph.front()))) {
    if (op.getNumResults() == 1 && op.use_empty()) op.erase();
  }
}

size_t countOps(FuncOp graph) { return graph.front().getOperations().size(); }

std::tuple<size_t, size_t, size_t> sizeOf(FuncOp graph) {
  return {countOps(graph), graph.getNumResults(), graph.getNumArguments()};
}

}  // namespace

void minimise(mlir::OwningOpRef<FuncOp>& graph, llvm::function_ref<bool(FuncOp)> fails) {
  auto deadline = std::chrono::steady_clock::now() + kTimeLimit;
  for (auto* edit : {returnOnly, dropResult, turnIntoInput, dropInput}) {
    auto places = [&]() -> size_t {
      if (edit == dropResult) return graph->getNumResults();
      return edit == dropInput ? graph->getNumArguments() : countOps(*graph);
    };
    for (size_t position = 0; position < places() && std::chrono::steady_clock::now() < deadline;) {
      mlir::OwningOpRef<FuncOp> candidate = graph->clone();
      bool edited = edit(*candidate, position);
      eraseDeadOps(*candidate);
      if (edited && sizeOf(*candidate) < sizeOf(*graph) && fails(*candidate)) {
        graph = std::move(candidate);
      } else {
        ++position;
      }
    }
  }
}

}  // namespace ingot::test
