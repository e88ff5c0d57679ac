/*!
 * \file host_function.cc
 * \brief Lowers an emitted math function to LLVM IR and compiles it in this process.
 */
#include "test/math/host_function.h"

#include <algorithm>
#include <utility>

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/TargetSelect.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"

namespace ingot::test {
namespace {

namespace LLVM = mlir::LLVM;

constexpr const char* kEntryName = "entry";

/// Builds `void entry(const T* x, const T* y, T* result)` for one scalar or vector.
mlir::OwningOpRef<mlir::ModuleOp> buildModule(mlir::MLIRContext& context, const Emitter& emit,
                                              unsigned elementBytes, int lanes) {
  mlir::ImplicitLocOpBuilder b(mlir::UnknownLoc::get(&context), &context);
  mlir::Type type = elementBytes == sizeof(float) ? b.getF32Type() : b.getF64Type();
  if (lanes != kScalar) type = mlir::VectorType::get(lanes, type);

  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(b.getLoc());
  b.setInsertionPointToStart(module->getBody());
  mlir::Type pointer = LLVM::LLVMPointerType::get(&context);
  auto signature =
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(&context), {pointer, pointer, pointer});
  mlir::Block* body = LLVM::LLVMFuncOp::create(b, kEntryName, signature).addEntryBlock(b);
  b.setInsertionPointToStart(body);
  mlir::Value x = LLVM::LoadOp::create(b, type, body->getArgument(0), elementBytes);
  mlir::Value y = LLVM::LoadOp::create(b, type, body->getArgument(1), elementBytes);
  LLVM::StoreOp::create(b, emit(b, x, y), body->getArgument(2), elementBytes);
  LLVM::ReturnOp::create(b, mlir::ValueRange());
  return module;
}

mlir::LogicalResult lowerToLlvmDialect(mlir::ModuleOp module) {
  mlir::LLVMTypeConverter converter(module.getContext());
  mlir::RewritePatternSet patterns(module.getContext());
  mlir::populateSCFToControlFlowConversionPatterns(patterns);
  mlir::cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  mlir::arith::populateArithToLLVMConversionPatterns(converter, patterns);
  mlir::populateMathToLLVMConversionPatterns(converter, patterns);
  mlir::populateVectorToLLVMConversionPatterns(converter, patterns);
  mlir::LLVMConversionTarget target(*module.getContext());
  target.addLegalOp<mlir::ModuleOp>();
  return mlir::applyFullConversion(module, target, std::move(patterns));
}

std::unique_ptr<llvm::orc::LLJIT> compile(const Emitter& emit, unsigned elementBytes, int lanes) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context
      .loadDialect<mlir::arith::ArithDialect, mlir::cf::ControlFlowDialect, LLVM::LLVMDialect,
                   mlir::math::MathDialect, mlir::scf::SCFDialect, mlir::vector::VectorDialect>();
  mlir::registerBuiltinDialectTranslation(context);
  mlir::registerLLVMDialectTranslation(context);
  mlir::OwningOpRef<mlir::ModuleOp> module = buildModule(context, emit, elementBytes, lanes);
  if (mlir::failed(mlir::verify(*module)) || mlir::failed(lowerToLlvmDialect(*module)))
    llvm::report_fatal_error("the emitted function is not valid");

  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::ExitOnError check;
  auto jit = check(llvm::orc::LLJITBuilder()
                       .setLinkProcessSymbolsByDefault(false)
                       .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                       .create());
  auto llvmContext = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> code = mlir::translateModuleToLLVMIR(*module, *llvmContext);
  check(jit->addIRModule({std::move(code), std::move(llvmContext)}));
  return jit;
}

}  // namespace

template <typename T>
HostFunction<T>::HostFunction(const Emitter& emit, int lanes)
    : jit_(compile(emit, sizeof(T), lanes)),
      entry_(llvm::ExitOnError()(jit_->lookup(kEntryName)).template toPtr<decltype(entry_)>()),
      step_(std::max(lanes, 1)) {}

template <typename T>
HostFunction<T>::~HostFunction() = default;

template <typename T>
std::vector<T> HostFunction<T>::operator()(std::vector<T> x, std::vector<T> y) const {
  size_t count = x.size();
  std::vector<T> result(llvm::alignTo(count, step_));
  x.resize(result.size());
  y.resize(result.size());
  for (size_t i = 0; i < count; i += step_) entry_(&x[i], &y[i], &result[i]);
  result.resize(count);
  return result;
}

template class HostFunction<float>;
template class HostFunction<double>;

}  // namespace ingot::test
