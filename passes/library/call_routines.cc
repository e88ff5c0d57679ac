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
        stored != operands[operands.size() - states] && isRoutine(stored.getDefiningOp(), Routine::Carry)) {
      stored = CopyOp::create(builder, loc, stored);
    }
    operands.push_back(stored);
  }
  auto kernel = KernelOp::create(builder, loc, call.getType(), operands);
  kernel.setRoutine(call.getRoutine());
  kernel.setGeometryAttr(SizesAttr::get(builder.getContext(), {}));
  call.replaceAllUsesWith(kernel.getResult(0));

  Block* body = builder.createBlock(&kernel.getRegion());
  for (auto [use, operand] : llvm::zip(call->getOpOperands(), operands)) {
    Value argument = body->addArgument(operand.getType(), loc);
    if (argument.getType() != use.get().getType())
      argument = ReshapeOp::create(builder, loc, use.get().getType(), argument);
    use.set(argument);
  }
  call->moveBefore(YieldOp::create(builder, loc, call.getResult()));
}

struct CallRoutinesPass : impl::CallRoutinesPassBase<CallRoutinesPass> {
  void runOnOperation() override {
    llvm::for_each(llvm::to_vector(getOperation().getOps<RoutineOp>()), outline);
  }
};

}  // namespace
}  // namespace ingot::passes
