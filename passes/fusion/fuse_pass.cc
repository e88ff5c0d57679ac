/*!
 * \file fuse_pass.cc
 * \brief gk-fuse: replaces a graph's primitives by kernels.
 */
#include "passes/fusion/copies.h"
#include "passes/fusion/fuser.h"
#include "passes/fusion/outline.h"
#include "passes/fusion/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_FUSEPASS
#include "passes/fusion/passes.h.inc"

namespace {

using namespace mlir;
using Id = Groups::Id;

struct FusePass : impl::FusePassBase<FusePass> {
  using FusePassBase::FusePassBase;
  FusePass(gk::Target target, const FusePassOptions& options)
      : FusePassBase(options), target(std::move(target)) {}

  void runOnOperation() override {
    func::FuncOp graph = getOperation();
    if (graph.isExternal()) return;
    Block& block = graph.front();
    if (!llvm::all_of(block.getArgumentTypes(), gk::isTensor)) {
      graph.emitError("every input must be a tensor");
      return signalPassFailure();
    }
    for (Operation& op : block.without_terminator()) {
      auto kernel = dyn_cast<gk::KernelOp>(op);
      if (!isa<gk::GKDialect>(op.getDialect()) ||
          isa<gk::CompositeOp, gk::WeightOp, gk::RoutineOp, gk::CollectiveOp>(op) ||
          (kernel && !kernel.getRoutine())) {
        op.emitOpError("is not a primitive, and cannot be fused");
        return signalPassFailure();
      }
    }
    if (merge && !target.isGpu()) copyReducedTransposes(graph);
    if (failed(insertCopies(graph))) return signalPassFailure();
    Groups groups(graph, merge);
    Pricer pricer(graph, groups, target);
    merge ? fuseGroups(groups, pricer, recompute) : storeReshapesInPlace(groups, pricer);

    SmallVector<Operation*> old(llvm::make_pointer_range(block.without_terminator()));
    OpBuilder builder(block.getTerminator());
    IRMapping results;
    DenseMap<Operation*, Id> origins;
    for (Id id : groups.all()) {
      gk::KernelOp call = groups.libraryCall(id);
      gk::KernelOp kernel = call ? cast<gk::KernelOp>(builder.clone(*call, results))
                                 : outlineKernel(builder, groups.body(id), results);
      if (!explain) continue;
      origins[kernel] = id;
      SmallVector<Attribute> reasons;
      for (Value operand : kernel.getOperands()) {
        Operation* producer = operand.getDefiningOp();
        reasons.push_back(
            builder.getStringAttr(producer ? reasonFor(pricer, origins[producer], id) : ""));
      }
      kernel.setReasonsAttr(builder.getArrayAttr(reasons));
    }
    for (OpOperand& result : block.getTerminator()->getOpOperands()) {
      result.set(results.lookupOrDefault(result.get()));
    }
    for (Operation* op : llvm::reverse(old)) op->erase();
  }

  std::string reasonFor(Pricer& pricer, Id producer, Id consumer) const {
    if (!merge) return "fusion is turned off";
    llvm::Expected<Pricer::Merge> saved = pricer.merging(producer, consumer);
    // A pair is weighed again only when one of the two changes, and not when their neighbours do.
    return saved ? "other kernels stood in the way when the two were weighed"
                 : llvm::toString(saved.takeError());
  }

  gk::Target target;
};

}  // namespace

std::unique_ptr<Pass> createFusePass(const gk::Target& target, const FusePassOptions& options) {
  return std::make_unique<FusePass>(target, options);
}

}  // namespace ingot::passes
