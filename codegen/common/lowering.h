/*!
 * \file lowering.h
 * \brief Lowers emitted kernels to LLVM IR, and has LLVM compile that.
 */
#pragma once

#include "llvm/IR/Module.h"
#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Target;
class TargetMachine;
}  // namespace llvm

namespace mlir {
class LLVMTypeConverter;
class RewritePatternSet;
}  // namespace mlir

namespace ingot::codegen {

/*! \brief Loads the dialects that the emitters and the lowering create. */
void loadDialects(mlir::MLIRContext* context);

using AddPatterns =
    llvm::function_ref<void(const mlir::LLVMTypeConverter&, mlir::RewritePatternSet&)>;

/*! \brief Rewrites `module` in the `llvm` dialect and translates it; null after a diagnostic. */
std::unique_ptr<llvm::Module> lowerToLlvm(mlir::ModuleOp module, llvm::LLVMContext& context,
                                          AddPatterns addPatterns = nullptr);

/*! \brief LLVM's back end for a triple, which `initialize` adds when it is first wanted. */
const llvm::Target& backEndFor(const llvm::Triple& triple, void (*initialize)());

/*! \brief The bytes of an object file, or assembly. */
std::string emitFile(llvm::TargetMachine& machine, llvm::Module& module, bool assembly);

}  // namespace ingot::codegen
