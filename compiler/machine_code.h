/*!
 * \file machine_code.h
 * \brief Takes emitted kernels to the code of a plan, for whichever device it is for.
 */
#pragma once

#include "codegen/cpu/machine.h"
#include "runtime/plan.h"

namespace ingot {

class MachineCode {
 public:
  MachineCode(const gk::Target& target, runtime::DeviceKind device)
      : target_(target), device_(device) {}

  /*! \brief Before anything is emitted. */
  void loadDialects(mlir::MLIRContext* context) const;
  /*! \brief Lowers the module to optimised LLVM IR; false after a diagnostic. */
  bool lower(mlir::ModuleOp module);

  // Only one of the rest may follow.
  const llvm::Module& llvmIr() const { return *module_; }
  /*! \brief For a GPU or its simulator, PTX. */
  std::string assembly();
  /*! \param entries For a CPU, the function of each phase of each member, in the plan's order. */
  llvm::Error addTo(runtime::Plan& plan, llvm::ArrayRef<std::string> entries);

 private:
  const gk::Target& target_;
  runtime::DeviceKind device_;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> module_;
  std::optional<codegen::cpu::Machine> machine_;
};

}  // namespace ingot
