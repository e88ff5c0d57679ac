/*!
 * \file driver.cc
 * \brief Opens the CUDA driver, and finds the GPU.
 */
#include "runtime/cuda/driver.h"

#include "runtime/ranks/job.h"

namespace ingot::runtime::cuda {
namespace {

// The first that reads PTX 8.1, whose kernels can take the parameters of hundreds of tensors.
constexpr int kOldestVersion = 12010;

}  // namespace

Status Driver::check(CUresult result, const char* action) const {
  if (result == CUDA_SUCCESS) return {};
  const char* text = nullptr;
  cuGetErrorString(result, &text);
  return failure("cannot ", action, ": ", text ? text : "unknown error", " (CUDA error ",
                 static_cast<int>(result), ")");
}

int Driver::version() const {
  int version = 0;
  return cuDriverGetVersion && cuDriverGetVersion(&version) == CUDA_SUCCESS ? version : 0;
}

bool Driver::isCapturing(CUstream stream) const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return stream && cuStreamIsCapturing(stream, &status) == CUDA_SUCCESS &&
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

Result<const Driver*> Driver::open() {
  static const Driver driver;
  if (!driver.isOpen()) {
    return failure("no NVIDIA driver was found (", driver.problem, "); install one, or use the ",
                   "target cuda-sim, which needs no GPU");
  }
  if (int version = driver.version(); version > 0 && version < kOldestVersion) {
    return failure("the NVIDIA driver is too old: it supports CUDA ", version / 1000, ".",
                   version % 1000 / 10, ", and Ingot needs 12.1 (driver 530) or later");
  }
  if (!driver.problem.empty()) return failure("cannot use the NVIDIA driver: ", driver.problem);
  if (Status started = driver.check(driver.cuInit(0), "open a GPU with the NVIDIA driver");
      !started.ok())
    return started;
  return &driver;
}

Result<Gpu> Gpu::find() {
  Result<const Driver*> opened = Driver::open();
  if (!opened.ok()) return opened.status();
  const Driver& cu = **opened;
  Gpu gpu{&cu};
  CUresult result = cu.cuCtxGetCurrent(&gpu.context);
  int count = 0;
  if (!result) result = cu.cuDeviceGetCount(&count);
  int own = findJob().localRank % std::max(count, 1);
  if (!result)
    result = gpu.context ? cu.cuCtxGetDevice(&gpu.device) : cu.cuDeviceGet(&gpu.device, own);
  for (CUdevice_attribute digit : {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                                   CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR}) {
    int value = 0;
    if (!result) result = cu.cuDeviceGetAttribute(&value, digit, gpu.device);
    gpu.capability = 10 * gpu.capability + value;
  }
  if (Status found = cu.check(result, "find a GPU"); !found.ok()) return found;
  return gpu;
}

}  // namespace ingot::runtime::cuda
