/*!
 * \file emitted_kernel.h
 * \brief What the runtime must know to launch a kernel.
 */
#pragma once

#include "dialects/kernel/schedule.h"

namespace ingot::codegen {

struct EmittedKernel {
  struct Phase {
    std::string function;
    gk::Expr tasks;  //!< On a GPU, blocks.
    gk::Expr elements;
  };
  llvm::SmallVector<Phase, 1> phases;
  gk::Expr scratchBytes;  //!< For each thread of a CPU, or each block of a GPU.
  gk::Expr sharedBytes;   //!< For the buffer after the kernel's results.
};

/*! \brief The schedule of each space, or a diagnostic if the kernel has none that fit. */
mlir::FailureOr<llvm::SmallVector<gk::Schedule, 1>> schedulesOf(gk::KernelOp kernel,
                                                                llvm::ArrayRef<gk::Space> spaces);

}  // namespace ingot::codegen
