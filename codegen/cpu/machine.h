/*!
 * \file machine.h
 * \brief Describes a processor, and turns LLVM IR into its machine code.
 */
#pragma once

#include "dialects/kernel/target.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace llvm {
class TargetMachine;
}  // namespace llvm

namespace ingot::codegen::cpu {

/*! \brief The processor that LLVM knows by that name; this machine's for an empty one. */
llvm::Expected<gk::Target> describeCpu(llvm::StringRef name);

/*! \brief Sets the number of cores, and the bandwidths that so many usually share. */
void assumeCores(gk::Target& target, int64_t cores);

class Machine {
 public:
  /*! \param hasty Turns LLVM's optimisation of machine code off, to compile sooner. */
  explicit Machine(const gk::Target& target, bool hasty = false);
  ~Machine();

  /*! \brief Tidies final vector code. Nothing is vectorised, unrolled or reassociated. */
  void optimize(llvm::Module& module);
  std::string emitObject(llvm::Module& module) { return emit(module, /*assembly=*/false); }
  std::string emitAssembly(llvm::Module& module) { return emit(module, /*assembly=*/true); }

 private:
  std::string emit(llvm::Module& module, bool assembly);

  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace ingot::codegen::cpu
