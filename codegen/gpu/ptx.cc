/*!
 * \file ptx.cc
 * \brief Turns LLVM IR into PTX, which the driver assembles for its own GPU.
 */
#include "codegen/common/lowering.h"
#include "codegen/gpu/lowering.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace ingot::codegen::gpu {

std::string emitPtx(llvm::Module& module, const gk::Target& target) {
  llvm::Triple triple("nvptx64-nvidia-cuda");
  const llvm::Target& backEnd = backEndFor(triple, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  });
  llvm::TargetOptions options;
  // This also marks each sum and product as rounded, without which ptxas would contract them.
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  std::unique_ptr<llvm::TargetMachine> machine(
      backEnd.createTargetMachine(triple, target.gpu, "+ptx81", options, std::nullopt, std::nullopt,
                                  llvm::CodeGenOptLevel::Default));
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  return emitFile(*machine, module, /*assembly=*/true);
}

}  // namespace ingot::codegen::gpu
