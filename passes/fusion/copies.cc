/*!
 * \file copies.cc
 * \brief Prepares a graph for fusion, by giving an op of its own to all that may need a buffer.
 */
#include "passes/fusion/copies.h"

#include "dialects/index_map.h"
#include "dialects/kernel/launch.h"
#include "dialects/routines.h"
#include "passes/fusion/groups.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;

constexpr unsigned kMaxViewChain = 6;
constexpr size_t kMaxConcatParts = 32;

void cutViewChains(func::FuncOp graph) {
  DenseMap<Value, unsigned> depths;
  for (Operation& op : graph.front()) {
    if (!isa<ViewOp>(op)) continue;
    unsigned depth = depths.lookup(op.getOperand(0));
    if (depth == kMaxViewChain) {
      OpBuilder builder(&op);
      op.setOperand(0, CopyOp::create(builder, op.getLoc(), op.getOperand(0)));
      depth = 0;
    }
    depths[op.getResult(0)] = depth + 1;
  }
}

/*! \brief Makes a wide concatenation a tree, so that a vector tests few parts to find its own. */
void narrowConcat(ConcatOp op) {
  OpBuilder builder(op);
  while (op.getInputs().size() > 2 * kMaxConcatParts) {
    SmallVector<Value> joined;
    for (ValueRange rest = op.getInputs(); !rest.empty();) {
      ValueRange parts = rest.take_front(kMaxConcatParts);
      rest = rest.drop_front(parts.size());
      Shape shape = shapeOf(op.getResult());
      Expr& extent = shape[op.getAxis()] = 0;
      for (Value part : parts) extent = extent + shapeOf(part)[op.getAxis()];
      Type type = tensorType(shape, elementOf(op.getResult()));
      joined.push_back(ConcatOp::create(builder, op.getLoc(), type, parts, op.getAxis()));
    }
    op.getInputsMutable().assign(joined);
  }
}

/*! \brief The values with more elements than any that they are made from, and the most of those. */
DenseMap<Value, double> findSpread(Block& block) {
  auto sizeOf = [](Value value) { return assumedValue(elementCount(value)); };
  DenseMap<Value, double> spread;
  for (Operation& op : block) {
    // The results of these are in memory, however large.
    if (op.getNumResults() != 1 || isa<KernelOp, MatMulOp, AttendOp>(op)) continue;
    double largest = 0;
    for (Value operand : op.getOperands())
      largest = std::max(largest, spread.lookup_or(operand, sizeOf(operand)));
    if (largest < sizeOf(op.getResult(0))) spread[op.getResult(0)] = largest;
  }
  return spread;
}

}  // namespace

void copyReducedTransposes(func::FuncOp graph) {
  DenseSet<Value> reduced;
  for (Operation& op : llvm::reverse(graph.front())) {
    if (isa<ReduceOp>(op) ||
        (isa<ElementwiseOp, ReshapeOp>(op) && reduced.contains(op.getResult(0)))) {
      reduced.insert_range(op.getOperands());
    }
  }
  auto transposes = llvm::filter_to_vector(graph.getOps<TransposeOp>(), [&](TransposeOp op) {
    return reduced.contains(op) && breaksRows(op, op.getPermutation());
  });
  if (transposes.empty()) return;
  DenseMap<Value, double> spread = findSpread(graph.front());
  for (TransposeOp transpose : transposes) {
    if (spread.contains(transpose)) continue;
    OpBuilder builder(transpose->getNextNode());
    auto copy = CopyOp::create(builder, transpose.getLoc(), transpose);
    transpose.getResult().replaceAllUsesExcept(copy, copy);
  }
}

LogicalResult insertCopies(func::FuncOp graph) {
  cutViewChains(graph);
  llvm::for_each(llvm::to_vector(graph.getOps<ConcatOp>()), narrowConcat);
  Operation* terminator = graph.front().getTerminator();
  OpBuilder builder(terminator);
  DenseMap<Operation*, unsigned> stages = stagesOf(graph.front());
  unsigned afterSteering = 0;
  for (Operation& op : graph.front()) {
    if (isBarrier(&op) && !asCollective(&op)) afterSteering = stages[&op];
  }
  DenseSet<Value> taken;
  DenseMap<unsigned, std::pair<Value, Value>> updates;  // The value, before and after.
  for (OpOperand& result : terminator->getOpOperands()) {
    Value value = result.get();
    std::optional<unsigned> input = updatedInput(graph, result.getOperandNumber());
    if (auto earlier = input ? updates.find(*input) : updates.end(); earlier != updates.end()) {
      if (earlier->second.first != value) {
        return graph.emitError("two results update ") << inputName(graph, *input);
      }
      result.set(earlier->second.second);
      continue;
    }
    Operation* op = value.getDefiningOp();
    bool unchanged = input && value == graph.getArgument(*input);
    // No output is written while sizes are still being measured, or by a loop. An input is
    // overwritten last, and an all-reduce works in the slot of its bucket.
    bool isEarly = op && (isBarrier(op) ||
                          stages.lookup(op) < (input ? stages.lookup(terminator) : afterSteering));
    if (!unchanged && (!op || isFree(op) || isEarly || !taken.insert(value).second)) {
      result.set(CopyOp::create(builder, op ? op->getLoc() : graph.getLoc(), value));
    }
    if (input) updates[*input] = {value, result.get()};
  }
  return success();
}

}  // namespace ingot::passes
