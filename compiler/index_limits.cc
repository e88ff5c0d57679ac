/*!
 * \file index_limits.cc
 * \brief Finds the inputs that are indices, so that random ones can be drawn in range.
 */
#include "compiler/index_limits.h"

namespace ingot {
namespace {

using namespace mlir;

/*! \brief The positive size that an integer tensor is filled with, if it is. */
std::optional<gk::Expr> sizeIn(Value value) {
  while (isa_and_present<gk::ViewOp, gk::CastOp>(value.getDefiningOp())) {
    value = value.getDefiningOp()->getOperand(0);
  }
  if (auto extent = value.getDefiningOp<gk::ExtentOp>()) return extent.getValue().getValues()[0];
  auto constant = value.getDefiningOp<gk::ConstantOp>();
  auto number = constant ? dyn_cast<IntegerAttr>(constant.getValue()) : IntegerAttr();
  if (!number || !number.getValue().isStrictlyPositive()) return std::nullopt;
  return number.getValue().getSExtValue();
}

}  // namespace

DenseMap<Value, gk::Expr> findIndexLimits(func::FuncOp graph) {
  DenseMap<Value, gk::Expr> limits;
  DenseSet<Value> feedsIndex;
  auto limit = [&](Value value, const gk::Expr& extent) {
    feedsIndex.insert(value);
    if (!gk::isInteger(gk::elementOf(value))) return;
    auto [entry, added] = limits.try_emplace(value, extent);
    if (!added) entry->second = gk::min(entry->second, extent);
  };
  for (Operation& op : llvm::reverse(graph.front().without_terminator())) {
    if (auto gather = dyn_cast<gk::GatherOp>(op)) {
      limit(gather.getIndices(), gk::shapeOf(gather.getInput())[gather.getAxis()]);
    } else if (auto scatter = dyn_cast<gk::ScatterOp>(op)) {
      limit(scatter.getIndices(), gk::shapeOf(scatter.getInput())[0]);
    }
    Value result = op.getResult(0);
    if (!feedsIndex.contains(result)) continue;
    feedsIndex.insert_range(op.getOperands());
    if (isa<gk::LtOp>(op)) {
      // An index made of several components checks each against its own extent.
      if (std::optional<gk::Expr> size = sizeIn(op.getOperand(1))) limit(op.getOperand(0), *size);
    } else if (isa<gk::ViewOp, gk::CastOp, gk::CopyOp, gk::ConcatOp, gk::SelectOp, gk::MaxOp>(op) &&
               limits.contains(result)) {
      gk::Expr extent = limits[result];
      for (Value operand : op.getOperands()) limit(operand, extent);
    }
  }
  return limits;
}

}  // namespace ingot
