/*!
 * \file kernel_emitter.h
 * \brief Emits a scheduled kernel as what one block does in each of its phases.
 */
#pragma once

#include "codegen/common/emitted_kernel.h"
#include "dialects/kernel/target.h"

namespace ingot::codegen::gpu {

/*!
 * \brief Adds the functions to `module`, for `emitGridEntry` to call.
 *
 * Each takes the address of the kernel's parameters, the position of the block among the kernel's
 * own, and the error word. The parameters are the `symbols` and then the buffers.
 */
mlir::FailureOr<EmittedKernel> emitKernel(gk::KernelOp kernel, llvm::ArrayRef<gk::Space> spaces,
                                          llvm::StringRef name, llvm::ArrayRef<std::string> symbols,
                                          const gk::Target& target, mlir::ModuleOp module);

/*! \brief Neighbouring members of a launch that have one function for some phase. */
struct MemberRun {
  std::string function;
  int64_t words = 0;  //!< The parameters of each.
  int64_t members = 0;
};

/*! \brief Adds the entry of one phase of a launch. runtime/abi.h describes its parameters. */
void emitGridEntry(llvm::StringRef name, llvm::ArrayRef<MemberRun> runs, const gk::Target& target,
                   mlir::ModuleOp module);

}  // namespace ingot::codegen::gpu
