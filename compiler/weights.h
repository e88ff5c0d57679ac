/*!
 * \file weights.h
 * \brief Computes the weights of a plan, in the form in which its kernels read them.
 */
#pragma once

#include "dialects/gk.h"
#include "llvm/Support/Error.h"
#include "runtime/plan.h"

namespace ingot {

/*!
 * \brief Gives an otherwise finished plan the results of a function from `separateWeights`.
 *
 * The function is compiled for this machine, and is used up. A weight's file is in memory only
 * while it is read, so that the peak is little more than the result.
 */
llvm::Error fillWeights(mlir::func::FuncOp preparation, int threads, runtime::Plan& plan);

}  // namespace ingot
