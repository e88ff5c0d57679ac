/*!
 * \file parallel_pass.cc
 * \brief gk-fuse-parallel: lets independent kernels share a launch.
 */
#include <deque>

#include "dialects/kernel/launch.h"
#include "dialects/routines.h"
#include "passes/fusion/pack.h"
#include "passes/fusion/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_FUSEPARALLELPASS
#include "passes/fusion/passes.h.inc"

namespace {

using namespace mlir;
using gk::KernelOp;

// A kernel is offered to this many of the first launches that it could join, and to the last.
constexpr size_t kLaunchesTried = 4;

/*! \brief Puts each kernel, in order, into the earliest launch that will have it. */
class Packer {
 public:
  explicit Packer(const gk::Target& target) : target_(target) {}

  void place(KernelOp kernel) {
    StringRef reason;
    size_t earliest = 0;
    auto waitFor = [&](size_t launches, StringRef why) {
      if (launches <= earliest) return;
      earliest = launches;
      reason = why;
    };
    for (Value operand : kernel.getOperands()) {
      waitFor(writtenBy_.lookup(operand), "it needs a result of the launch before it");
    }
    for (OpResult result : kernel.getResults()) {
      waitFor(readBy_.lookup(gk::overwrittenInput(result)),
              "it overwrites an input that the launch before it reads");
    }

    constexpr llvm::StringLiteral kBarrier =
        "a size is measured before it, or a loop starts or ends";
    waitFor(gk::isBarrier(kernel) ? packs_.size() : sealed_, kBarrier);
    if (gk::isBarrier(kernel)) sealed_ = packs_.size() + 1;

    Pack own(kernel, target_);
    size_t position = earliest;
    while (position < packs_.size()) {
      std::optional<StringRef> objection = packs_[position].absorb(own);
      if (!objection) break;
      reason = *objection;
      ++position;
      if (position == earliest + kLaunchesTried) position = std::max(position, packs_.size() - 1);
    }
    if (position == packs_.size()) {
      packs_.push_back(std::move(own));
      reasons_.push_back(reason);
    }
    for (Value result : kernel.getResults()) writtenBy_[result] = position + 1;
    for (Value operand : kernel.getOperands())
      readBy_[operand] = std::max(readBy_[operand], position + 1);
  }

  void apply(Operation* end, bool explain) {
    SharedCode code;
    for (auto [pack, reason] : llvm::zip(packs_, reasons_)) {
      pack.finish(code);
      for (KernelOp kernel : pack.kernels()) kernel->moveBefore(end);
      if (explain && !reason.empty()) pack.kernels().front().setApart(reason);
    }
  }

 private:
  const gk::Target& target_;
  std::deque<Pack> packs_;
  size_t sealed_ = 0;  //!< So many launches lie before the last barrier's end.
  std::vector<StringRef> reasons_;
  // How many launches have run when a tensor has been written, and when it has last been read.
  DenseMap<Value, size_t> writtenBy_;
  DenseMap<Value, size_t> readBy_;
};

struct FuseParallelPass : impl::FuseParallelPassBase<FuseParallelPass> {
  using FuseParallelPassBase::FuseParallelPassBase;
  FuseParallelPass(gk::Target target, const FuseParallelPassOptions& options)
      : FuseParallelPassBase(options), target(std::move(target)) {}

  void runOnOperation() override {
    func::FuncOp graph = getOperation();
    if (graph.isExternal()) return;
    Packer packer(target);
    for (Operation& op : graph.front().without_terminator()) {
      auto kernel = dyn_cast<KernelOp>(op);
      if (!kernel || !kernel.getSchedules() || kernel.getJoined()) {
        op.emitOpError("is not a scheduled kernel with a launch of its own");
        return signalPassFailure();
      }
      packer.place(kernel);
    }
    packer.apply(graph.front().getTerminator(), explain);
  }

  gk::Target target;
};

}  // namespace

std::unique_ptr<Pass> createFuseParallelPass(const gk::Target& target,
                                             const FuseParallelPassOptions& options) {
  return std::make_unique<FuseParallelPass>(target, options);
}

}  // namespace ingot::passes
