/*!
 * \file lowering.cc
 * \brief Lowers emitted kernels to LLVM IR, and has LLVM compile that.
 */
#include "codegen/common/lowering.h"

#include <mutex>

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/DialectConversion.h"

namespace ingot::codegen {

using namespace mlir;

void loadDialects(MLIRContext* context) {
  registerBuiltinDialectTranslation(*context);
  registerLLVMDialectTranslation(*context);
  context->loadDialect<arith::ArithDialect, cf::ControlFlowDialect, LLVM::LLVMDialect,
                       mlir::math::MathDialect, scf::SCFDialect, vector::VectorDialect>();
}

std::unique_ptr<llvm::Module> lowerToLlvm(ModuleOp module, llvm::LLVMContext& context,
                                          AddPatterns addPatterns) {
  LLVMTypeConverter converter(module.getContext());
  RewritePatternSet patterns(module.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);

  if (addPatterns) addPatterns(converter, patterns);

  LLVMConversionTarget target(*module.getContext());
  target.addLegalDialect("nvvm");
  target.addLegalOp<ModuleOp>();
  ConversionConfig config;
  config.allowPatternRollback = false;
  config.foldingMode = DialectConversionFoldingMode::Never;
  if (failed(applyFullConversion(module, target, std::move(patterns), config))) return nullptr;
  return translateModuleToLLVMIR(module, context, "ingot", /*disableVerification=*/true);
}

const llvm::Target& backEndFor(const llvm::Triple& triple, void (*initialize)()) {
  // LLVM keeps all back ends in one list, which has no lock of its own.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::string error;
  if (!llvm::TargetRegistry::lookupTarget(triple, error)) initialize();
  return *llvm::TargetRegistry::lookupTarget(triple, error);
}

std::string emitFile(llvm::TargetMachine& machine, llvm::Module& module, bool assembly) {
  using llvm::CodeGenFileType;
  SmallString<0> bytes;
  llvm::raw_svector_ostream out(bytes);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(
      passes, out, nullptr, assembly ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile);
  passes.run(module);
  return bytes.str().str();
}

}  // namespace ingot::codegen
