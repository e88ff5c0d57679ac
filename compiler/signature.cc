/*!
 * \file signature.cc
 * \brief What a plan asks of its caller: tensors, named sizes and the conditions on them.
 */
#include "compiler/signature.h"

#include <set>

#include "compiler/import/named_sizes.h"
#include "compiler/index_limits.h"
#include "dialects/mesh.h"
#include "dialects/requirements.h"
#include "dialects/routines.h"
#include "llvm/ADT/StringSet.h"

namespace ingot {
namespace {

using namespace mlir;

runtime::TensorSpec describeTensor(std::string name, Value value, SizeProgram& sizes) {
  runtime::TensorSpec spec{.name = std::move(name)};
  spec.dtype = runtime::findDType(gk::dtypeName(gk::elementOf(value))).value_or(spec.dtype);
  for (const gk::Expr& extent : gk::shapeOf(value)) spec.shape.push_back(sizes(extent));
  return spec;
}

LogicalResult checkSymbols(Operation* op, const llvm::StringSet<>& symbols) {
  std::string unknown;
  AttrTypeWalker walker;
  walker.addWalk([&](gk::SizesAttr sizes) {
    for (const gk::Expr& expr : sizes.getValues()) {
      expr.walk([&](const gk::AtomData& atom) {
        if (atom.kind == gk::AtomData::Kind::kSymbol && !symbols.contains(atom.name)) {
          unknown = atom.wrap().str();
        }
      });
    }
  });
  if (!isa<gk::ElementwiseOp>(op)) walker.walk(op->getAttrDictionary());
  for (Type type : op->getResultTypes()) {
    if (!cast<ShapedType>(type).hasStaticShape()) walker.walk(type);
  }
  if (unknown.empty()) return success();
  return op->emitError("the size ") << unknown << " is no extent of an input";
}

}  // namespace

LogicalResult describeSignature(func::FuncOp graph, runtime::Plan& plan, SizeProgram& sizes) {
  plan.name = graph.getName();
  llvm::StringSet<> symbols;
  for (Value input : graph.getArguments()) {
    for (const gk::Expr& extent : gk::shapeOf(input)) {
      std::optional<std::string> name = nameBoundBy(extent);
      if (name && symbols.insert(*name).second) plan.symbols.push_back(*name);
    }
  }

  std::set<std::tuple<gk::Expr, gk::Expr, bool>> seen;
  llvm::StringMap<uint32_t> knownAfter;  // How many sizes have been measured with each.
  for (Operation& op : graph.front().without_terminator()) {
    SmallVector<std::string> names = gk::namesMeasuredBy(&op);
    llvm::append_range(plan.measured, names);
    for (const std::string& name : names) {
      symbols.insert(name);
      knownAfter[name] = plan.measured.size();
    }
    if (failed(checkSymbols(&op, symbols))) return failure();
    for (const gk::Requirement& need : gk::requirementsOf(&op)) {
      if (!seen.emplace(need.left, need.right, need.exact).second) continue;
      using Kind = runtime::Requirement::Kind;
      plan.requirements.push_back({need.exact ? Kind::kEqual : Kind::kAtMost, sizes(need.left),
                                   sizes(need.right), gk::sourceName(&op) + ": " + need.message});
      uint32_t& measured = plan.requirements.back().measured;
      for (const gk::Expr& side : {need.left, need.right}) {
        side.walk([&](const gk::AtomData& atom) {
          measured = std::max(measured, knownAfter.lookup(atom.name));
        });
      }
    }
  }

  if (failed(checkSymbols(graph, symbols))) return failure();

  DenseMap<Value, gk::Expr> limits = findIndexLimits(graph);
  for (BlockArgument input : graph.getArguments()) {
    plan.inputs.push_back(describeTensor(gk::inputName(graph, input.getArgNumber()), input, sizes));
    if (limits.contains(input)) plan.inputs.back().indexLimit = sizes(limits[input]);
  }
  for (auto [position, output] : llvm::enumerate(graph.front().getTerminator()->getOperands())) {
    plan.outputs.push_back(describeTensor(gk::outputName(graph, position), output, sizes));
    if (std::optional<unsigned> input = gk::updatedInput(graph, position)) {
      plan.outputs.back().updates = static_cast<int32_t>(*input);
    }
  }
  return success();
}

void describeShares(func::FuncOp graph, runtime::Plan& plan, SizeProgram& sizes) {
  for (const gk::MeshAxis& axis : gk::meshOf(graph)) plan.mesh.push_back({axis.name, axis.size});
  plan.rank = graph->getAttrOfType<IntegerAttr>(gk::kRankAttr).getInt();
  plan.fingerprint = graph->getAttrOfType<IntegerAttr>(gk::kFingerprintAttr).getInt();
  for (auto [spec, input] : llvm::zip(plan.inputs, graph.getArguments()))
    spec.shape = describeTensor("", input, sizes).shape;
  for (auto [spec, output] : llvm::zip(plan.outputs, graph.front().back().getOperands()))
    spec.shape = describeTensor("", output, sizes).shape;
}

}  // namespace ingot
