/*!
 * \file schedule_pass.cc
 * \brief gk-schedule: records each kernel's schedules and predicted time.
 */
#include "dialects/kernel/launch.h"
#include "dialects/mesh.h"
#include "dialects/routines.h"
#include "passes/estimate/collectives.h"
#include "passes/estimate/scheduler.h"
#include "passes/fusion/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_SCHEDULEPASS
#include "passes/fusion/passes.h.inc"

namespace {

using namespace mlir;

/*! \brief Whether the tensors of a graph's signature are known to be more than the cache keeps. */
bool overflowsCache(func::FuncOp graph, const gk::Target& target) {
  double bytes = 0;
  for (Type type : llvm::concat<const Type>(graph.getArgumentTypes(), graph.getResultTypes())) {
    if (!gk::isTensor(type)) continue;
    std::optional<int64_t> count = gk::product(gk::shapeOf(type)).asConstant();
    if (!count) return false;
    bytes += static_cast<double>(*count * gk::bytesOf(getElementTypeOrSelf(type)));
  }
  return bytes >= static_cast<double>(target.streamingBytes);
}

/*! \brief No choice depends on it, so it is only the time that its tensors take to move. */
Estimate estimateRoutine(gk::KernelOp kernel, const gk::Target& target) {
  if (gk::CollectiveOp call = gk::asCollective(kernel)) {
    int64_t ranks = gk::meshOf(kernel->getParentOfType<func::FuncOp>())[call.getAxis()].size;
    return {.micros = collectiveMicros(call.getRoutine(), ranks, bytesExchanged(call), target)};
  }
  double bytes = 0;
  for (Value tensor : llvm::concat<Value>(kernel.getOperands(), kernel.getResults()))
    bytes += gk::assumedBytes(tensor.getType());
  return {.micros = copyMicros(bytes / 2, target)};
}

struct SchedulePass : impl::SchedulePassBase<SchedulePass> {
  using SchedulePassBase::SchedulePassBase;
  SchedulePass(gk::Target target, const SchedulePassOptions& options)
      : SchedulePassBase(options), target(std::move(target)) {}

  void runOnOperation() override {
    Builder builder(&getContext());
    // Then other kernels would push out what a small one stores for the caller, so it streams too.
    gk::Target crowded = target;
    if (overflowsCache(getOperation(), target)) crowded.streamingBytes = target.coreCacheBytes;
    for (auto [position, kernel] : llvm::enumerate(getOperation().getOps<gk::KernelOp>())) {
      if (kernel.getSchedules()) continue;
      llvm::Expected<SmallVector<gk::Space, 1>> spaces = gk::buildSpaces(gk::Body::of(kernel));
      if (!spaces) {
        kernel.emitOpError("cannot be one kernel: ") << llvm::toString(spaces.takeError());
        return signalPassFailure();
      }
      bool feedsKernel = llvm::any_of(kernel->getUsers(), llvm::IsaPred<gk::KernelOp>);
      size_t rank = ranks.empty() ? 0 : ranks[std::min(position, ranks.size() - 1)];
      Estimate estimate = spaces->empty()
                              ? estimateRoutine(kernel, target)
                              : chooseSchedules(*spaces, feedsKernel ? target : crowded, rank);
      if (kernel.getRoutine()) {
        estimate.schedules = {{.skeleton = gk::Skeleton::Library, .lanes = 1, .grain = 1}};
        if (target.isGpu() && !spaces->empty())
          estimate.micros =
              launchMicros(demandOf(spaces->front(), estimate.schedules[0], target), target);
      }
      SmallVector<Attribute> schedules;
      for (const gk::Schedule& schedule : estimate.schedules) {
        schedules.push_back(schedule.toAttr(&getContext()));
      }
      kernel.setSchedulesAttr(builder.getArrayAttr(schedules));
      kernel.setMicrosAttr(builder.getF32FloatAttr(static_cast<float>(estimate.micros)));
    }
  }

  gk::Target target;
};

}  // namespace

std::unique_ptr<Pass> createSchedulePass(const gk::Target& target,
                                         const SchedulePassOptions& options) {
  return std::make_unique<SchedulePass>(target, options);
}

}  // namespace ingot::passes
