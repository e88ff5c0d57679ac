/*!
 * \file call_routines.cc
 * \brief gk-call-routines: makes each routine and collective a kernel that the runtime runs.
 */
#include "dialects/routines.h"
#include "passes/library/factors.h"
#include "passes/library/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_CALLROUTINESPASS
#include "passes/library/passes.h.inc"

namespace {

using namespace mlir;
using namespace gk;

/*! \brief Moves the call into a kernel on those operands, with the reshape that gives `results`. */
void outline(Operation* call, Routine routine, ValueRange operands, ValueRange results) {
  OpBuilder builder(call);
  Location loc = call->getLoc();
  auto kernel = KernelOp::create(builder, loc, results.getTypes(), operands);
  kernel.setRoutine(routine);
  kernel.setGeometryAttr(SizesAttr::get(builder.getContext(), {}));
  for (auto [old, result] : llvm::zip(results, kernel.getResults())) old.replaceAllUsesWith(result);

  Block* body = builder.createBlock(&kernel.getRegion());
  for (auto [use, operand] : llvm::zip(call->getOpOperands(), operands)) {
    Value argument = body->addArgument(operand.getType(), loc);
    if (argument.getType() != use.get().getType())
      argument = ReshapeOp::create(builder, loc, use.get().getType(), argument);
    use.set(argument);
  }
  Operation* end = YieldOp::create(builder, loc, results);
  call->moveBefore(end);
  results.front().getDefiningOp()->moveBefore(end);
}

/*! \brief Whether a kernel will store the tensor, for its only reader to overwrite. */
bool isSpare(Value tensor) {
  while (tensor.hasOneUse() && tensor.getDefiningOp<ReshapeOp>())
    tensor = tensor.getDefiningOp()->getOperand(0);
  Operation* producer = tensor.getDefiningOp();
  return producer && tensor.hasOneUse() && !isOpaque(producer);
}

void outlineCollective(CollectiveOp call) {
  OpBuilder builder(call);
  SmallVector<Value> operands;
  for (OpOperand& input : call->getOpOperands()) {
    if (call.getRoutine() == Routine::AllReduce && !isSpare(input.get()))
      input.set(CopyOp::create(builder, input.get().getLoc(), input.get()));
    operands.push_back(inBuffer(builder, input.get()));
  }
  outline(call, call.getRoutine(), operands, call.getResults());
}

void outlineRoutine(RoutineOp call) {
  OpBuilder builder(call);
  Location loc = call.getLoc();
  SmallVector<Value> operands;
  for (Value input : call.getInputs()) {
    Value stored = inBuffer(builder, input);
    // The states are overwritten one by one.
    size_t states = call.getNumOperands() / 2;
    if (call.getRoutine() == Routine::Repeat && operands.size() > states &&
        stored != operands[operands.size() - states] &&
        isRoutine(stored.getDefiningOp(), Routine::Carry)) {
      stored = CopyOp::create(builder, loc, stored);
    }
    operands.push_back(stored);
  }
  // With its only reshape, it can store an output of the graph in place.
  auto reshape = call->hasOneUse() && call.getRoutine() < Routine::Reinterpret
                     ? dyn_cast<ReshapeOp>(*call->user_begin())
                     : nullptr;
  if (reshape && reshape->getPrevNode() != call) reshape = nullptr;
  Value result = reshape ? Value(reshape) : call;
  outline(call, call.getRoutine(), operands, result);
}

struct CallRoutinesPass : impl::CallRoutinesPassBase<CallRoutinesPass> {
  void runOnOperation() override {
    llvm::for_each(llvm::to_vector(getOperation().getOps<RoutineOp>()), outlineRoutine);
    llvm::for_each(llvm::to_vector(getOperation().getOps<CollectiveOp>()), outlineCollective);
  }
};

}  // namespace
}  // namespace ingot::passes
