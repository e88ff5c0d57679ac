/*!
 * \file expand.cc
 * \brief The gk-expand pass.
 */
#include "expanders/registry.h"
#include "passes/expand/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_EXPANDPASS
#include "passes/expand/passes.h.inc"

namespace {

struct ExpandPass : impl::ExpandPassBase<ExpandPass> {
  void runOnOperation() override {
    mlir::WalkResult result = getOperation().walk(
        [](gk::CompositeOp op) { return mlir::WalkResult(expanders::expandComposite(op)); });
    if (result.wasInterrupted()) return signalPassFailure();
    getOperation().walk(expanders::expandAttend);
  }
};

}  // namespace

void registerExpandPasses() { mlir::registerPass(createExpandPass); }

}  // namespace ingot::passes
