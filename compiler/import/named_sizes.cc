/*!
 * \file named_sizes.cc
 * \brief Checks where the named sizes of a graph come from, and fixes them to numbers.
 */
#include "compiler/import/named_sizes.h"

#include "dialects/routines.h"
#include "expanders/tensor.h"
#include "llvm/ADT/StringExtras.h"

namespace ingot {
namespace {

using namespace mlir;
using gk::AtomData;
using gk::Expr;
using gk::Shape;

std::set<std::string> boundNames(func::FuncOp graph) {
  std::set<std::string> names;
  for (Type input : graph.getArgumentTypes()) {
    for (const Expr& extent : gk::shapeOf(input)) {
      if (std::optional<std::string> name = nameBoundBy(extent)) names.insert(*name);
    }
  }
  return names;
}

/*! \brief Visits the inputs and then the results of each op, and stops at the first failure. */
LogicalResult forEachValue(func::FuncOp graph, function_ref<LogicalResult(Value)> visit) {
  auto holds = [&](Value value) { return succeeded(visit(value)); };
  return success(llvm::all_of(graph.getArguments(), holds) &&
                 llvm::all_of(graph.front(),
                              [&](Operation& op) { return llvm::all_of(op.getResults(), holds); }));
}

}  // namespace

LogicalResult checkGivenSizes(MLIRContext* context, const std::set<std::string>& known,
                              const std::map<std::string, int64_t>& sizes) {
  Location nowhere = UnknownLoc::get(context);
  for (const auto& [name, size] : sizes) {
    if (!known.contains(name)) {
      return emitError(nowhere, "no size is named '")
             << name << "'; "
             << (known.empty() ? "all sizes are static"
                               : "the names are " + llvm::join(known, ", "));
    }
    if (size < 0 || size > gk::kMaxElements) {
      return emitError(nowhere, "size '")
             << name << "' must be between 0 and " << gk::kMaxElements << ", not " << size;
    }
  }
  return success();
}

std::optional<std::string> nameBoundBy(const Expr& extent) {
  if (extent.constantPart() != 0 || extent.terms().size() != 1) return std::nullopt;
  const gk::Term& term = extent.terms().front();
  if (term.coefficient < 1 || term.factors.size() != 1 ||
      term.factors.front()->kind != AtomData::Kind::kSymbol) {
    return std::nullopt;
  }
  return term.factors.front()->name;
}

LogicalResult checkSizesAreBound(func::FuncOp graph) {
  std::set<std::string> bound = boundNames(graph);
  std::optional<std::string> unbound;
  AttrTypeWalker walker;
  walker.addWalk([&](gk::SizesAttr sizes) {
    for (const Expr& size : sizes.getValues()) {
      size.walk([&](const AtomData& atom) {
        if (atom.kind == AtomData::Kind::kSymbol && !bound.contains(atom.name)) unbound = atom.name;
      });
    }
  });
  return forEachValue(graph, [&](Value value) -> LogicalResult {
    for (const std::string& name : gk::namesMeasuredBy(value.getDefiningOp())) {
      if (!bound.insert(name).second)
        return emitError(value.getLoc(), "size '") << name << "' already has a value";
    }
    walker.walk(value.getType());
    if (Operation* op = value.getDefiningOp()) walker.walk(op->getAttrDictionary());
    if (!unbound) return success();
    return emitError(value.getLoc(), "size '") << *unbound << "' is not an extent of any input";
  });
}

LogicalResult fixSizes(func::FuncOp graph, const std::map<std::string, int64_t>& sizes) {
  if (failed(checkGivenSizes(graph.getContext(), boundNames(graph), sizes))) return failure();
  return replaceSizes(graph, {sizes.begin(), sizes.end()});
}

Expr substitute(const Expr& size, const SizeReplacements& replacements) {
  return size.replace([&](const AtomData& atom) -> std::optional<Expr> {
    if (atom.kind != AtomData::Kind::kSymbol) return std::nullopt;
    auto found = replacements.find(atom.name);
    return found == replacements.end() ? std::nullopt : std::optional(found->second);
  });
}

LogicalResult replaceSizes(func::FuncOp graph, const SizeReplacements& replacements) {
  auto fixed = [&](ArrayRef<Expr> shape) {
    return Shape(
        llvm::map_range(shape, [&](const Expr& size) { return substitute(size, replacements); }));
  };

  OpBuilder builder(graph.getContext());
  if (failed(forEachValue(graph, [&](Value value) {
        Shape shape = fixed(gk::shapeOf(value));
        if (!expanders::Scope(builder, value.getLoc()).requireValid(shape)) return failure();
        value.setType(gk::tensorType(shape, gk::elementOf(value)));
        return success();
      }))) {
    return failure();
  }
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](gk::SizesAttr attribute) {
    return std::pair<Attribute, WalkResult>(
        gk::SizesAttr::get(graph.getContext(), fixed(attribute.getValues())), WalkResult::skip());
  });
  Block& body = graph.front();
  for (Operation& op : body) replacer.replaceElementsIn(&op);
  graph.setType(builder.getFunctionType(body.getArgumentTypes(), body.back().getOperandTypes()));
  return success();
}

}  // namespace ingot
