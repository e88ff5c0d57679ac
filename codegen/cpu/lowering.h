/*!
 * \file lowering.h
 * \brief Lowers emitted kernels to LLVM IR.
 */
#pragma once

#include "llvm/IR/Module.h"
#include "mlir/IR/BuiltinOps.h"

namespace ingot::codegen::cpu {

/*! \brief Loads the dialects that the emitters and the lowering create. */
void loadDialects(mlir::MLIRContext* context);

/*! \brief Rewrites `module` in the `llvm` dialect and translates it; null after a diagnostic. */
std::unique_ptr<llvm::Module> lowerToLlvm(mlir::ModuleOp module, llvm::LLVMContext& context);

}  // namespace ingot::codegen::cpu
