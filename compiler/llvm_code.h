/*!
 * \file llvm_code.h
 * \brief Takes one module of emitted kernels through LLVM, for whichever device it is for.
 */
#pragma once

#include "codegen/cpu/image.h"
#include "codegen/cpu/machine.h"
#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/*! \brief Before anything is emitted. */
void loadCodeDialects(const gk::Target& target, mlir::MLIRContext* context);

/*! \brief It has an LLVM context of its own, so only `lower` shares anything with other threads. */
class LlvmCode {
 public:
  explicit LlvmCode(const gk::Target& target) : target_(target) {}

  mlir::LogicalResult lower(mlir::ModuleOp module);

  // Only one of the rest may follow.
  const llvm::Module& optimized();
  /*! \brief For a GPU, PTX. */
  std::string assembly();
  /*! \brief For a GPU, what its simulator runs on `host`. */
  llvm::Expected<codegen::cpu::Image> image(const gk::Target& host);

 private:
  const gk::Target& target_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
};

}  // namespace ingot
