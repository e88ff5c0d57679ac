/*!
 * \file call_routines.cc
 * \brief gk-call-routines: makes each `gk.routine` a kernel that the runtime runs.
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

void outline(RoutineOp call) {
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
  auto kernel = KernelOp::create(builder, loc, result.getType(), operands);
  kernel.setRoutine(call.getRoutine());
  kernel.setGeometryAttr(SizesAttr::get(builder.getContext(), {}));
  result.replaceAllUsesWith(kernel.getResult(0));

  Block* body = builder.createBlock(&kernel.getRegion());
  for (auto [use, operand] : llvm::zip(call->getOpOperands(), operands)) {
    Value argument = body->addArgument(operand.getType(), loc);
    if (argument.getType() != use.get().getType())
      argument = ReshapeOp::create(builder, loc, use.get().getType(), argument);
    use.set(argument);
  }
  Operation* end = YieldOp::create(builder, loc, result);
  call->moveBefore(end);
  if (reshape) reshape->moveBefore(end);
}

struct CallRoutinesPass : impl::CallRoutinesPassBase<CallRoutinesPass> {
  void runOnOperation() override {
    llvm::for_each(llvm::to_vector(getOperation().getOps<RoutineOp>()), outline);
  }
};

}  // namespace
}  // namespace ingot::passes
