/*!
 * \file machine_code.cc
 * \brief Takes emitted kernels to the code of a plan, on several threads.
 */
#include "compiler/machine_code.h"

#include <atomic>
#include <mutex>

#include "compiler/llvm_code.h"
#include "compiler/module_parts.h"
#include "compiler/progress.h"
#include "runtime/thread_pool.h"

namespace ingot {
namespace {

using namespace mlir;
using codegen::cpu::Image;
using runtime::DeviceKind;

/*! \brief Lowers each part, and has `finish` compile it. Only one thread at a time uses MLIR. */
LogicalResult compileParts(std::vector<ModulePart>& parts, const gk::Target& target, int threads,
                           function_ref<llvm::Error(size_t, LlvmCode&)> finish) {
  std::mutex usingMlir;
  std::atomic<size_t> next = 0;
  std::atomic<bool> hasFailed = false;
  auto work = [&](int64_t, int64_t) {
    for (size_t part = next++; part < parts.size() && !hasFailed; part = next++) {
      reportProgress("generating code", part, parts.size());
      LlvmCode code(target);
      ModuleOp module = *parts[part].module;
      if (std::scoped_lock lock(usingMlir); failed(code.lower(module))) {
        hasFailed = true;
      }
      if (hasFailed) return;
      if (llvm::Error error = finish(part, code)) {
        std::scoped_lock lock(usingMlir);
        module.emitError(llvm::toString(std::move(error)));
        hasFailed = true;
      }
    }
  };
  runtime::ThreadPool pool(parts.size() == 1 ? 1 : threads);
  pool.parallelFor(std::min<int64_t>(pool.threads(), std::ssize(parts)), work);
  return failure(hasFailed);
}

LogicalResult addPtx(std::vector<ModulePart>& parts, const gk::Target& target, int threads,
                     runtime::Plan& plan) {
  std::vector<std::string> texts(parts.size());
  LogicalResult compiled = compileParts(parts, target, threads, [&](size_t part, LlvmCode& code) {
    texts[part] = code.assembly();
    return llvm::Error::success();
  });
  for (StringRef text : texts) {
    // PTX states its version, its target and this once.
    llvm::append_range(plan.code, plan.code.empty() ? text : text.split(".address_size 64").second);
  }
  return compiled;
}

void setEntries(const llvm::StringMap<uint64_t>& offsets, ArrayRef<std::string> entries,
                runtime::Plan& plan) {
  for (runtime::Launch& launch : plan.launches) {
    for (runtime::Grid& grid : launch.grids) grid.entry = offsets.lookup(grid.function);
    if (plan.device != DeviceKind::kCpu) continue;
    for (runtime::Member& member : launch.members) {
      for (runtime::Phase& phase : member.phases)
        phase.entry = offsets.lookup(entries.consume_front());
    }
  }
}

}  // namespace

LogicalResult addMachineCode(KernelCode& kernels, const gk::Target& target, int threads,
                             runtime::Plan& plan) {
  std::vector<ModulePart> parts = splitModule(std::move(kernels.module));
  if (target.isGpu()) StringRef(target.gpu).drop_front(3).getAsInteger(10, plan.capability);
  if (plan.device == DeviceKind::kCuda) return addPtx(parts, target, threads, plan);

  gk::Target host =
      target.isGpu() ? llvm::cantFail(codegen::cpu::describeCpu("x86-64-v3")) : target;
  std::vector<Image> images(parts.size());
  if (failed(compileParts(parts, target, threads, [&](size_t part, LlvmCode& code) {
        return code.image(host).moveInto(images[part]);
      }))) {
    return failure();
  }
  plan.cpu = host.cpu;
  plan.features = host.features;
  llvm::StringMap<uint64_t> offsets;
  for (const Image& image : images) {
    plan.code.resize(llvm::alignTo(plan.code.size(), image.alignment));
    for (const auto& [name, offset] : image.functions) offsets[name] = plan.code.size() + offset;
    llvm::append_range(plan.code, image.bytes);
  }
  setEntries(offsets, kernels.entries, plan);
  return success();
}

}  // namespace ingot
