/*!
 * \file llvm_code.cc
 * \brief Takes one module of emitted kernels through LLVM.
 */
#include "compiler/llvm_code.h"

#include "codegen/common/lowering.h"
#include "codegen/gpu/lowering.h"

namespace ingot {

using codegen::cpu::Machine;

void loadCodeDialects(const gk::Target& target, mlir::MLIRContext* context) {
  (target.isGpu() ? codegen::gpu::loadDialects : codegen::loadDialects)(context);
}

mlir::LogicalResult LlvmCode::lower(mlir::ModuleOp module) {
  module_ = target_.isGpu() ? codegen::gpu::lowerToLlvm(module, context_)
                            : codegen::lowerToLlvm(module, context_);
  return mlir::success(module_ != nullptr);
}

const llvm::Module& LlvmCode::optimized() {
  if (!target_.isGpu()) Machine(target_).optimize(*module_);
  return *module_;
}

std::string LlvmCode::assembly() {
  if (target_.isGpu()) return codegen::gpu::emitPtx(*module_, target_);
  Machine machine(target_);
  machine.optimize(*module_);
  return machine.emitAssembly(*module_);
}

llvm::Expected<codegen::cpu::Image> LlvmCode::image(const gk::Target& host) {
  if (target_.isGpu()) codegen::gpu::instrumentForSimulator(*module_);
  Machine machine(host, /*hasty=*/target_.isGpu());
  machine.optimize(*module_);
  return codegen::cpu::linkImage(machine.emitObject(*module_));
}

}  // namespace ingot
