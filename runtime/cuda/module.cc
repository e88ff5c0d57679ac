/*!
 * \file module.cc
 * \brief Loads a plan's PTX on a GPU that can run it.
 */
#include "runtime/cuda/module.h"

#include <array>
#include <cstdlib>

namespace ingot::runtime {
namespace cuda {

Module::~Module() {
  ContextScope scope(gpu);
  if (module_) gpu.driver->cuModuleUnload(module_);
}

Status Module::load() {
  const Driver& cu = *gpu.driver;
  ContextScope scope(gpu);
  std::string ptx(plan.code.begin(), plan.code.end());
  std::array<char, 1024> log = {};
  std::array<CUjit_option, 2> options = {CU_JIT_ERROR_LOG_BUFFER,
                                         CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes a number in place of a pointer.
  std::array<void*, 2> values = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
  Status status = cu.check(
      cu.cuModuleLoadDataEx(&module_, ptx.c_str(), options.size(), options.data(), values.data()),
      "load the kernels");
  if (!status.ok()) {
    module_ = nullptr;
    std::string_view firstLine =
        std::string_view(log.data()).substr(0, std::string_view(log.data()).find('\n'));
    return firstLine.empty() ? status : failure(status.message(), ": ", firstLine);
  }
  for (const Launch& launch : plan.launches) {
    for (const Grid& grid : launch.grids) {
      CUfunction& function = functions_[&grid];
      CUresult result = cu.cuModuleGetFunction(&function, module_, grid.function.c_str());
      // A block gets more than 48 kB only on request.
      if (!result && grid.sharedBytes > 48 << 10) {
        result = cu.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                       static_cast<int>(grid.sharedBytes));
      }
      if (result) return cu.check(result, "load the kernels");
    }
  }
  return {};
}

Result<uint64_t> Module::identify(gpu::Stream stream) {
  ContextScope scope(gpu);
  auto* handle = static_cast<CUstream>(stream);
  std::pair key(handle,
                handle == CU_STREAM_PER_THREAD ? std::this_thread::get_id() : std::thread::id());
  // To ask a stream for its number would end its capture with an error.
  if (gpu.driver->isCapturing(handle)) {
    std::scoped_lock lock(mutex_);
    auto known = streams_.find(key);
    return known == streams_.end() ? warmUpFirst() : Result<uint64_t>(known->second);
  }
  unsigned long long id = 0;
  if (CUresult result = gpu.driver->cuStreamGetId(handle, &id))
    return gpu.driver->check(result, "use the stream");
  std::scoped_lock lock(mutex_);
  return streams_[key] = id;
}

}  // namespace cuda

Result<int> gpu::findCapability() {
  Result<cuda::Gpu> found = cuda::Gpu::find();
  return found.ok() ? Result<int>(found->capability) : found.status();
}

Result<std::unique_ptr<gpu::Device>> gpu::openCuda(const Plan& plan) {
  Result<cuda::Gpu> found = cuda::Gpu::find();
  if (!found.ok()) return found.status();
  // PTX runs on its own architecture and on every later one.
  if (found->capability < plan.capability) {
    return failure("it was compiled for sm_", plan.capability, ", and this GPU is only sm_",
                   found->capability,
                   found->capability >= 80 ? "; compile it again with --gpu sm_80"
                                           : "; Ingot needs sm_80 or later");
  }
  // The primary context is the one that CUDA's runtime uses too. It stays until the process ends,
  // because making it again for the next plan would take most of a second.
  const cuda::Driver& cu = *found->driver;
  if (CUresult result = found->context
                            ? CUDA_SUCCESS
                            : cu.cuDevicePrimaryCtxRetain(&found->context, found->device))
    return cu.check(result, "open the GPU");
  auto module = std::make_unique<cuda::Module>(plan, *found);
  if (Status loaded = module->load(); !loaded.ok()) return loaded;
  return std::unique_ptr<Device>(std::move(module));
}

}  // namespace ingot::runtime
