/*!
 * \file schedule_pass.cc
 * \brief gk-schedule: records each kernel's schedules and predicted time.
 */
#include "passes/fusion/estimator.h"
#include "passes/fusion/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_SCHEDULEPASS
#include "passes/fusion/passes.h.inc"

namespace {

using namespace mlir;

struct SchedulePass : impl::SchedulePassBase<SchedulePass> {
  SchedulePass() = default;
  explicit SchedulePass(gk::Target target) : target(std::move(target)) {}

  void runOnOperation() override {
    Builder builder(&getContext());
    for (gk::KernelOp kernel : getOperation().getOps<gk::KernelOp>()) {
      if (kernel.getSchedules()) continue;
      llvm::Expected<SmallVector<gk::Space, 1>> spaces = gk::buildSpaces(gk::Body::of(kernel));
      if (!spaces) {
        kernel.emitOpError("cannot be one kernel: ") << llvm::toString(spaces.takeError());
        return signalPassFailure();
      }
      Estimate estimate = chooseSchedules(*spaces, target);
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

std::unique_ptr<Pass> createSchedulePass(const gk::Target& target) {
  return std::make_unique<SchedulePass>(target);
}

}  // namespace ingot::passes
