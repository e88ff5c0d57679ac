/*!
 * \file lowering.cc
 * \brief Lowers emitted GPU kernels to LLVM IR.
 */
#include "codegen/gpu/lowering.h"

#include "codegen/common/lowering.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/InitializePasses.h"
#include "llvm/PassRegistry.h"
#include "llvm/Transforms/Scalar.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"

namespace ingot::codegen::gpu {
namespace {

/*! \brief A call would make the GPU copy a launch's parameters to each thread's stack. */
void inlineBlocks(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.hasInternalLinkage()) continue;
    for (llvm::User* call : llvm::make_early_inc_range(function.users())) {
      llvm::InlineFunctionInfo info;
      llvm::InlineFunction(*llvm::cast<llvm::CallBase>(call), info);
    }
    function.eraseFromParent();
  }
}

/*! \brief LLVM would pack the conditions into an integer first. */
void expandAnyLane(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* any = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (!any || any->getIntrinsicID() != llvm::Intrinsic::vector_reduce_or) continue;
    llvm::IRBuilder<> builder(any);
    llvm::Value* lanes = any->getArgOperand(0);
    llvm::SmallVector<llvm::Value*> conditions;
    for (unsigned lane :
         llvm::seq(llvm::cast<llvm::FixedVectorType>(lanes->getType())->getNumElements()))
      conditions.push_back(builder.CreateExtractElement(lanes, lane));
    any->replaceAllUsesWith(builder.CreateOr(conditions));
    any->eraseFromParent();
  }
}

}  // namespace

void loadDialects(mlir::MLIRContext* context) {
  codegen::loadDialects(context);
  mlir::registerNVVMDialectTranslation(*context);
  context->loadDialect<mlir::gpu::GPUDialect, mlir::NVVM::NVVMDialect>();
}

std::unique_ptr<llvm::Module> lowerToLlvm(mlir::ModuleOp module, llvm::LLVMContext& context) {
  // Of these only the patterns of the gpu dialect may apply. The others would call libdevice.
  std::unique_ptr<llvm::Module> lowered = codegen::lowerToLlvm(
      module, context,
      [](const mlir::LLVMTypeConverter& converter, mlir::RewritePatternSet& patterns) {
        mlir::populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
      });
  if (!lowered) return nullptr;
  inlineBlocks(*lowered);
  llvm::for_each(*lowered, expandAnyLane);
  // Unlike the other passes, the scalarizer does not register the analyses that it needs.
  llvm::initializeScalarizerLegacyPassPass(*llvm::PassRegistry::getPassRegistry());
  llvm::legacy::PassManager passes;
  passes.add(llvm::createTargetTransformInfoWrapperPass(llvm::TargetIRAnalysis()));
  passes.add(llvm::createScalarizerPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createDeadCodeEliminationPass());
  passes.add(llvm::createCFGSimplificationPass());
  passes.run(*lowered);
  return lowered;
}

}  // namespace ingot::codegen::gpu
