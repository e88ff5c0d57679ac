/*!
 * \file kernel_emitter.h
 * \brief Emits a scheduled kernel as one function for each of its phases.
 */
#pragma once

#include "codegen/common/emitted_kernel.h"
#include "dialects/kernel/target.h"

namespace ingot::codegen::cpu {

/*!
 * \brief Adds the functions to `module`, in the `scf`, `vector`, `arith`, `math` and `llvm`
 * dialects. Each is an `abi::Entry`, and `symbols` gives the order of `abi::Call::sizes`.
 */
mlir::FailureOr<EmittedKernel> emitKernel(gk::KernelOp kernel, llvm::ArrayRef<gk::Space> spaces,
                                          llvm::StringRef name, llvm::ArrayRef<std::string> symbols,
                                          const gk::Target& target, mlir::ModuleOp module);

}  // namespace ingot::codegen::cpu
