/*!
 * \file flow.cc
 * \brief The body of a kernel as a graph of source ops.
 */
#include "compiler/explain/flow.h"

namespace ingot::explanation {
namespace {

using namespace mlir;

/*! \brief Whether it is the negation by which a difference became a fused multiply-add. */
bool isSignOfFma(Operation* op) {
  return isa<gk::NegOp>(op) && op->hasOneUse() && isa<gk::FmaOp>(*op->user_begin()) &&
         op->user_begin()->getLoc() == op->getLoc();
}

}  // namespace

Flow traceFlow(gk::KernelOp kernel, Origins& origins) {
  Flow flow;
  flow.readers.resize(kernel.getNumOperands());
  DenseMap<Value, Value> skipped;  // To what each stands for; null if it is made from nothing.
  auto resolve = [&](Value value) { return skipped.lookup_or(value, value); };
  for (Operation& op : kernel.getBody()->without_terminator()) {
    if (origins.isIncidental(&op) || isSignOfFma(&op)) {
      Value input = op.getNumOperands() == 0 ? Value() : resolve(op.getOperand(0));
      skipped[op.getResult(0)] = input;
      continue;
    }
    SmallVector<Flow::OpId, 2> own = origins.opsOf(&op);
    flow.ops.insert(own.begin(), own.end());
    for (Flow::OpId absorbed : llvm::drop_begin(own)) flow.edges.emplace(absorbed, own.front());
    for (auto [position, operand] : llvm::enumerate(op.getOperands())) {
      bool isFactor = isa<gk::FmaOp>(op) && position < 2;
      Flow::OpId user = isFactor ? own.back() : own.front();
      Value value = resolve(operand);
      if (!value) continue;
      if (auto loaded = dyn_cast<BlockArgument>(value)) {
        flow.readers[loaded.getArgNumber()].insert(user);
      } else {
        Flow::OpId producer = origins.opsOf(value.getDefiningOp()).front();
        if (producer != user) flow.edges.emplace(producer, user);
      }
    }
  }
  return flow;
}

}  // namespace ingot::explanation
