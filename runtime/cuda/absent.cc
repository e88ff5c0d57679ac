/*!
 * \file absent.cc
 * \brief Stands in for what this build had no headers for, and says so.
 */
#include "runtime/gpu/device.h"

#if INGOT_HAS_CUDA
#include "runtime/cuda/libraries.h"
#include "runtime/cuda/module.h"
#endif

namespace ingot::runtime {

#if !INGOT_HAS_CUDA

Result<int> gpu::findCapability() {
  return failure("this build of Ingot cannot run on a GPU: it was made without the CUDA toolkit; ",
                 "the target cuda-sim needs none");
}

Result<std::unique_ptr<gpu::Device>> gpu::openCuda(const Plan&) {
  return findCapability().status();
}

#else
#if !INGOT_HAS_CUDNN

Result<std::unique_ptr<cuda::Library>> cuda::openCudnnAttention(bool) {
  return failure("16-bit attention needs cuDNN, and this build of Ingot was made without its ",
                 "headers; with --fusion none, it needs none");
}

Result<std::unique_ptr<cuda::Library>> cuda::openCudnn(bool) {
  return failure("a convolution needs cuDNN, and this build of Ingot was made without its headers");
}

#endif
#if !INGOT_HAS_CUSOLVER

Result<std::unique_ptr<cuda::Solver>> cuda::openCusolver(const Driver&, CUstream) {
  return failure("it needs cuSOLVER, and this build of Ingot was made without its headers");
}

#endif
#if !INGOT_HAS_NCCL

Result<std::unique_ptr<Transport>> cuda::Module::connect(const Mpi&) {
  return failure("GPUs exchange through NCCL, and this build of Ingot was made without its header");
}

#endif
#endif

}  // namespace ingot::runtime
