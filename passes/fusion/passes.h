/*!
 * \file passes.h
 * \brief The passes that turn primitives into scheduled kernels. passes.td describes them.
 */
#pragma once

#include <memory>

#include "dialects/kernel/target.h"
#include "mlir/Pass/Pass.h"

namespace ingot::passes {

#define GEN_PASS_DECL
#include "passes/fusion/passes.h.inc"

/*! \brief The pass for a given machine. Without one, it plans for the default `gk::Target`. */
std::unique_ptr<mlir::Pass> createFusePass(const gk::Target& target,
                                           const FusePassOptions& options);
std::unique_ptr<mlir::Pass> createSchedulePass(const gk::Target& target,
                                               const SchedulePassOptions& options = {});
std::unique_ptr<mlir::Pass> createFuseParallelPass(const gk::Target& target,
                                                   const FuseParallelPassOptions& options);

void registerFusionPasses();

}  // namespace ingot::passes
