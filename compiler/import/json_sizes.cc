/*!
 * \file json_sizes.cc
 * \brief Gives meaning to the dynamic extents of descriptors, and holds tensors to them.
 */
#include "compiler/import/json_sizes.h"

#include "compiler/import/json_size_formula.h"
#include "expanders/movement.h"

namespace ingot::json {

using expanders::Tensor;
using gk::Expr;

SizeTable::SizeTable(const GraphDesc& graph) : formulas_(graph.formulas) {
  // A symbol that is static in any input is static in all of them.
  for (const TensorDesc& input : graph.inputs) {
    for (const ExtentDesc& extent : input.shape) {
      if (extent.symbol.empty()) continue;
      Expr& value = extents_.try_emplace(extent.symbol, Expr::symbol(extent.symbol)).first->second;
      if (extent.size && !value.asConstant()) value = *extent.size;
    }
  }
  for (const TensorDesc& input : graph.inputs) {
    gk::Shape& shape = inputShapes_.emplace_back();
    for (const ExtentDesc& extent : input.shape) {
      std::optional<Expr> value = lookUp(extent);
      if (!value) {
        std::string name = input.name + "_dim" + std::to_string(shape.size());
        while (extents_.contains(name)) name += '_';
        value = extents_[name] = Expr::symbol(name);
      }
      shape.push_back(*value);
    }
  }
}

std::optional<Expr> SizeTable::lookUp(const ExtentDesc& extent) const {
  if (extent.size) return *extent.size;
  auto found = extents_.find(extent.symbol);
  return found == extents_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Expr> SizeTable::derive(const ExtentDesc& extent) const {
  return extent.size ? *extent.size : evaluateSymbol(extent.symbol, extents_, formulas_);
}

Tensor SizeTable::check(const Tensor& x, const TensorDesc& described) {
  gk::Shape actual = x.shape();
  gk::Shape stated;
  for (auto [extent, inferred] : llvm::zip(described.shape, actual)) {
    stated.push_back(lookUp(extent).value_or(inferred));
    if (extent.symbol.empty()) continue;
    const Expr& named = extents_.try_emplace(extent.symbol, stated.back()).first->second;
    if (!expanders::mayBeEqual(named, stated.back()) || !expanders::mayBeEqual(named, inferred)) {
      return x.scope().fail("tensor '{0}' is {1}, but is described as {2}, where {3} is {4}",
                            described.name, x.str(), described.str(), extent.symbol, named);
    }
  }
  if (x.element() != described.element || actual.size() != described.shape.size() ||
      !expanders::mayBeEqual(actual, stated)) {
    return x.scope().fail("tensor '{0}' is {1}, but is described as {2}", described.name, x.str(),
                          described.str());
  }
  return conform(x, stated, described.name);
}

}  // namespace ingot::json
