/*!
 * \file ptx.cc
 * \brief Turns LLVM IR into PTX, which the driver assembles for its own GPU.
 */
#include <mutex>

#include "codegen/common/lowering.h"
#include "codegen/gpu/lowering.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace ingot::codegen::gpu {

std::string emitPtx(llvm::Module& module, const gk::Target& target) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  std::string error;
  llvm::Triple triple("nvptx64-nvidia-cuda");
  llvm::TargetOptions options;
  // This also marks each sum and product as rounded, without which ptxas would contract them.
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  std::unique_ptr<llvm::TargetMachine> machine(
      llvm::TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, target.gpu, "+ptx81", options, std::nullopt, std::nullopt,
                                llvm::CodeGenOptLevel::Default));
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  return emitFile(*machine, module, /*assembly=*/true);
}

}  // namespace ingot::codegen::gpu
