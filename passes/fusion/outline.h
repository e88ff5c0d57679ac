/*!
 * \file outline.h
 * \brief Turns a fused body into a `gk.kernel`.
 */
#pragma once

#include "dialects/kernel/space.h"
#include "mlir/IR/IRMapping.h"

namespace ingot::passes {

/*!
 * \brief Builds a kernel from copies of the body's ops. `results` maps each value that earlier
 * kernels store to the result that holds it, and gains this kernel's.
 */
gk::KernelOp outlineKernel(mlir::OpBuilder& builder, const gk::Body& body,
                           mlir::IRMapping& results);

}  // namespace ingot::passes
