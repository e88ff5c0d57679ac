/*!
 * \file machine_code.cc
 * \brief Takes emitted kernels to the code of a plan.
 */
#include "compiler/machine_code.h"

#include "codegen/common/lowering.h"
#include "codegen/cpu/image.h"
#include "codegen/gpu/lowering.h"

namespace ingot {

using runtime::DeviceKind;

void MachineCode::loadDialects(mlir::MLIRContext* context) const {
  (target_.isGpu() ? codegen::gpu::loadDialects : codegen::loadDialects)(context);
}

bool MachineCode::lower(mlir::ModuleOp module) {
  module_ = target_.isGpu() ? codegen::gpu::lowerToLlvm(module, context_)
                            : codegen::lowerToLlvm(module, context_);
  if (module_ && !target_.isGpu()) machine_.emplace(target_).optimize(*module_);
  return module_ != nullptr;
}

std::string MachineCode::assembly() {
  return target_.isGpu() ? codegen::gpu::emitPtx(*module_, target_)
                         : machine_->emitAssembly(*module_);
}

llvm::Error MachineCode::addTo(runtime::Plan& plan, llvm::ArrayRef<std::string> entries) {
  plan.device = device_;
  if (target_.isGpu()) llvm::StringRef(target_.gpu).drop_front(3).getAsInteger(10, plan.capability);
  if (device_ == DeviceKind::kCuda) {
    llvm::append_range(plan.code, assembly());
    return llvm::Error::success();
  }

  gk::Target host = target_;
  if (device_ == DeviceKind::kCudaSim) {
    host = llvm::cantFail(codegen::cpu::describeCpu("x86-64-v3"));
    codegen::gpu::instrumentForSimulator(*module_);
    machine_.emplace(host, /*hasty=*/true).optimize(*module_);
  }
  llvm::Expected<codegen::cpu::Image> image =
      codegen::cpu::linkImage(machine_->emitObject(*module_));
  if (!image) return image.takeError();
  plan.cpu = host.cpu;
  plan.features = host.features;
  plan.code = std::move(image->bytes);
  const std::string* entry = entries.begin();
  for (runtime::Launch& launch : plan.launches) {
    for (runtime::Grid& grid : launch.grids) grid.entry = image->functions.lookup(grid.function);
    if (target_.isGpu()) continue;
    for (runtime::Member& member : launch.members) {
      for (runtime::Phase& phase : member.phases) phase.entry = image->functions.lookup(*entry++);
    }
  }
  return llvm::Error::success();
}

}  // namespace ingot
