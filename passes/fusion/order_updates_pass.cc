/*!
 * \file order_updates_pass.cc
 * \brief gk-order-updates: lets each updating result be stored straight over its input.
 */
#include "dialects/routines.h"
#include "passes/fusion/dag.h"
#include "passes/fusion/outline.h"
#include "passes/fusion/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_ORDERUPDATESPASS
#include "passes/fusion/passes.h.inc"

namespace {

using namespace mlir;

class KernelOrder {
 public:
  explicit KernelOrder(func::FuncOp graph)
      : kernels_(graph.getOps<gk::KernelOp>()), dag_(kernels_.size()) {
    for (auto [position, kernel] : llvm::enumerate(kernels_)) {
      positions_[kernel] = position;
      for (Value operand : kernel.getOperands()) {
        if (auto producer = operand.getDefiningOp<gk::KernelOp>()) {
          dag_.connect(positions_[producer], position);
        }
      }
    }
  }

  /*! \brief Puts every other reader of `input` before the kernel of `value`, if it can. */
  bool overwriteLast(OpResult value, Value input) {
    auto writer = cast<gk::KernelOp>(value.getOwner());
    return llvm::all_of(input.getUses(), [&](OpOperand& use) {
      auto reader = dyn_cast<gk::KernelOp>(use.getOwner());
      if (!reader) return true;
      if (reader != writer) return dag_.connect(positions_[reader], positions_[writer]);
      if (writer.getRoutine()) return false;
      auto spaces = llvm::expectedToStdOptional(gk::buildSpaces(gk::Body::of(writer)));
      return spaces && gk::canOverwrite(*spaces, value.getResultNumber(),
                                        writer.getBody()->getArgument(use.getOperandNumber()));
    });
  }

  void moveBefore(Operation* end) {
    SmallVector<gk::KernelOp> sorted(kernels_.size());
    for (auto [position, kernel] : llvm::enumerate(kernels_)) sorted[dag_.rank(position)] = kernel;
    DenseMap<Operation*, unsigned> stages = gk::stagesOf(*end->getBlock());
    std::map<unsigned, SmallVector<gk::KernelOp>> byStage;
    for (gk::KernelOp kernel : sorted) byStage[stages.lookup(kernel)].push_back(kernel);
    for (const auto& [stage, own] : byStage) {
      for (gk::KernelOp kernel : own) kernel->moveBefore(end);
    }
  }

 private:
  SmallVector<gk::KernelOp> kernels_;
  DenseMap<Operation*, unsigned> positions_;
  Dag dag_;
};

struct OrderUpdatesPass : impl::OrderUpdatesPassBase<OrderUpdatesPass> {
  void runOnOperation() override {
    func::FuncOp graph = getOperation();
    if (graph.isExternal()) return;
    Operation* terminator = graph.front().getTerminator();
    for (Operation& op : graph.front().without_terminator()) {
      if (isa<gk::KernelOp>(op)) continue;
      op.emitOpError("is not a kernel");
      return signalPassFailure();
    }
    KernelOrder order(graph);
    DenseSet<Value> seen;
    SmallVector<Value> unsafe;
    for (OpOperand& result : terminator->getOpOperands()) {
      std::optional<unsigned> input = gk::updatedInput(graph, result.getOperandNumber());
      Value value = result.get();
      if (!input || !value.getDefiningOp<gk::KernelOp>() || !seen.insert(value).second) continue;
      if (!order.overwriteLast(cast<OpResult>(value), graph.getArgument(*input))) {
        unsafe.push_back(value);
      }
    }
    order.moveBefore(terminator);

    OpBuilder builder(terminator);
    for (Value value : unsafe) {
      auto copy = gk::CopyOp::create(builder, value.getLoc(), value);
      IRMapping results;
      gk::KernelOp kernel =
          outlineKernel(builder, {{copy}, [](Operation*) { return false; }}, results);
      if (value.getDefiningOp<gk::KernelOp>().getReasons()) {
        kernel.setReasonsAttr(builder.getStrArrayAttr(
            {"the input that it replaces is still read while it is computed"}));
      }
      value.replaceUsesWithIf(kernel.getResult(0),
                              [&](OpOperand& use) { return use.getOwner() == terminator; });
      copy.erase();
    }
  }
};

}  // namespace
}  // namespace ingot::passes
