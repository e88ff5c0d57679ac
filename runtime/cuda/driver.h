/*!
 * \file driver.h
 * \brief The functions of the CUDA driver, and one context of it.
 */
#pragma once

#include <cuda.h>

#include "runtime/shared_library.h"
#include "runtime/status.h"

namespace ingot::runtime::cuda {

struct Driver : SharedLibrary {
  /*! \brief Opens and initialises the driver, or says why it cannot serve. */
  static Result<const Driver*> open();

  /*! \brief A failure that says what could not be done and why, unless the call succeeded. */
  Status check(CUresult result, const char* action) const;

  /*! \brief The latest CUDA that it supports, such as 12010; 0 if it does not say. */
  int version() const;
  bool isCapturing(CUstream stream) const;

  Driver() : SharedLibrary({"libcuda.so.1"}) {}

  INGOT_IMPORT(cuDriverGetVersion);
  INGOT_IMPORT(cuGetErrorString);
  INGOT_IMPORT(cuInit);
  INGOT_IMPORT(cuDeviceGetCount);
  INGOT_IMPORT(cuDeviceGet);
  INGOT_IMPORT(cuDeviceGetAttribute);
  INGOT_IMPORT(cuDevicePrimaryCtxRetain);
  INGOT_IMPORT(cuCtxGetCurrent);
  INGOT_IMPORT(cuCtxGetDevice);
  INGOT_IMPORT(cuCtxPushCurrent);
  INGOT_IMPORT(cuCtxPopCurrent);
  INGOT_IMPORT(cuCtxSynchronize);
  INGOT_IMPORT(cuModuleLoadDataEx);
  INGOT_IMPORT(cuModuleUnload);
  INGOT_IMPORT(cuModuleGetFunction);
  INGOT_IMPORT(cuFuncSetAttribute);
  INGOT_IMPORT(cuLaunchKernel);
  INGOT_IMPORT(cuMemAllocAsync);
  INGOT_IMPORT(cuMemFreeAsync);
  INGOT_IMPORT(cuMemFree);
  INGOT_IMPORT(cuMemHostAlloc);
  INGOT_IMPORT(cuMemFreeHost);
  INGOT_IMPORT(cuMemcpyAsync);
  INGOT_IMPORT(cuMemsetD8Async);
  INGOT_IMPORT(cuStreamCreate);
  INGOT_IMPORT(cuStreamDestroy);
  INGOT_IMPORT(cuStreamGetId);
  INGOT_IMPORT(cuStreamSynchronize);
  INGOT_IMPORT(cuStreamWaitEvent);
  INGOT_IMPORT(cuEventCreate);
  INGOT_IMPORT(cuEventRecord);
  INGOT_IMPORT(cuEventDestroy);
  INGOT_IMPORT(cuStreamIsCapturing);
  INGOT_IMPORT(cuStreamBeginCapture);
  INGOT_IMPORT(cuStreamEndCapture);
  INGOT_IMPORT(cuGraphInstantiateWithFlags);
  INGOT_IMPORT(cuGraphLaunch);
  INGOT_IMPORT(cuGraphDestroy);
  INGOT_IMPORT(cuGraphExecDestroy);
};

inline CUdeviceptr onDevice(const void* address) { return reinterpret_cast<CUdeviceptr>(address); }

/*!
 * \brief The GPU of the thread's current context, or else the first.
 *
 * The ranks that `mpirun` starts on one machine take its GPUs in turn.
 */
struct Gpu {
  static Result<Gpu> find();

  const Driver* driver = nullptr;
  CUcontext context = nullptr;  //!< Null if the thread has none.
  CUdevice device = 0;
  int capability = 0;
};

/*! \brief Makes a context current for as long as it lives, and leaves the thread as it was. */
class ContextScope {
 public:
  explicit ContextScope(const Gpu& gpu) : driver_(*gpu.driver) {
    CUcontext current = nullptr;
    driver_.cuCtxGetCurrent(&current);
    pushed_ = current != gpu.context && driver_.cuCtxPushCurrent(gpu.context) == CUDA_SUCCESS;
  }
  ~ContextScope() {
    CUcontext popped = nullptr;
    if (pushed_) driver_.cuCtxPopCurrent(&popped);
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

 private:
  const Driver& driver_;
  bool pushed_;
};

}  // namespace ingot::runtime::cuda
