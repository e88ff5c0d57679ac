/*!
 * \file tuner.h
 * \brief Chooses each kernel's schedule by timing the few that the estimator likes best.
 */
#pragma once

#include "compiler/pipeline.h"

namespace ingot {

/*! \brief The fastest plan on this machine. It needs a CPU target that runs here, and fixed sizes.
 */
llvm::Expected<runtime::Plan> compileTuned(const gk::Target& target, mlir::func::FuncOp graph,
                                           const CompileOptions& options);

}  // namespace ingot
