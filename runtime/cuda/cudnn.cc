/*!
 * \file cudnn.cc
 * \brief Convolutions through cuDNN.
 */
#include <cudnn.h>

#include <algorithm>
#include <map>

#include "runtime/cuda/libraries.h"
#include "runtime/gpu/library_call.h"
#include "runtime/shared_library.h"

// cuDNN 9 keeps these calls, and would have each user build a graph for one convolution instead.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace ingot::runtime::cuda {
namespace {

using gpu::ConvolutionCall;
using gpu::ConvolutionSizes;

struct Functions : SharedLibrary {
  Functions() : SharedLibrary({"libcudnn.so.9"}) {}

  INGOT_IMPORT(cudnnCreate);
  INGOT_IMPORT(cudnnDestroy);
  INGOT_IMPORT(cudnnGetErrorString);
  INGOT_IMPORT(cudnnSetStream);
  INGOT_IMPORT(cudnnCreateTensorDescriptor);
  INGOT_IMPORT(cudnnDestroyTensorDescriptor);
  INGOT_IMPORT(cudnnSetTensor4dDescriptor);
  INGOT_IMPORT(cudnnCreateFilterDescriptor);
  INGOT_IMPORT(cudnnDestroyFilterDescriptor);
  INGOT_IMPORT(cudnnSetFilter4dDescriptor);
  INGOT_IMPORT(cudnnCreateConvolutionDescriptor);
  INGOT_IMPORT(cudnnDestroyConvolutionDescriptor);
  INGOT_IMPORT(cudnnSetConvolution2dDescriptor);
  INGOT_IMPORT(cudnnSetConvolutionGroupCount);
  INGOT_IMPORT(cudnnSetConvolutionMathType);
  INGOT_IMPORT(cudnnCreateActivationDescriptor);
  INGOT_IMPORT(cudnnDestroyActivationDescriptor);
  INGOT_IMPORT(cudnnSetActivationDescriptor);
  INGOT_IMPORT(cudnnGetConvolutionForwardAlgorithm_v7);
  INGOT_IMPORT(cudnnGetConvolutionForwardWorkspaceSize);
  INGOT_IMPORT(cudnnConvolutionForward);
  INGOT_IMPORT(cudnnConvolutionBiasActivationForward);
  INGOT_IMPORT(cudnnAddTensor);
};

const Functions& dnn() {
  static const Functions functions;
  return functions;
}

Status check(cudnnStatus_t status) {
  return status == CUDNN_STATUS_SUCCESS ? Status()
                                        : failure("cuDNN: ", dnn().cudnnGetErrorString(status));
}

cudnnDataType_t typeOf(DType type) {
  return type == DType::kFloat16    ? CUDNN_DATA_HALF
         : type == DType::kBFloat16 ? CUDNN_DATA_BFLOAT16
         : type == DType::kFloat32  ? CUDNN_DATA_FLOAT
                                    : CUDNN_DATA_DOUBLE;
}

/*! \brief The descriptions of one convolution, and the method chosen for it. */
class Convolution {
 public:
  Convolution(cudnnHandle_t handle, const ConvolutionCall& call, bool tf32) {
    for (cudnnTensorDescriptor_t* tensor : {&image_, &result_, &bias_})
      note(dnn().cudnnCreateTensorDescriptor(tensor));
    note(dnn().cudnnCreateFilterDescriptor(&filters_));
    note(dnn().cudnnCreateConvolutionDescriptor(&operation_));
    if (!note(dnn().cudnnCreateActivationDescriptor(&identity_))) return;
    describe(call, tf32);
    if (status_ == CUDNN_STATUS_SUCCESS) choose(handle);
  }

  ~Convolution() {
    for (cudnnTensorDescriptor_t tensor : {image_, result_, bias_}) {
      if (tensor) dnn().cudnnDestroyTensorDescriptor(tensor);
    }
    if (filters_) dnn().cudnnDestroyFilterDescriptor(filters_);
    if (operation_) dnn().cudnnDestroyConvolutionDescriptor(operation_);
    if (identity_) dnn().cudnnDestroyActivationDescriptor(identity_);
  }
  Convolution(const Convolution&) = delete;
  Convolution& operator=(const Convolution&) = delete;

  Status run(cudnnHandle_t handle, const ConvolutionCall& call, const Scratch& scratch) {
    if (status_ != CUDNN_STATUS_SUCCESS) return check(status_);
    Result<void*> memory = scratch(static_cast<int64_t>(scratchBytes_));
    if (!memory.ok()) return memory.status();
    const void* zero = scaleOf(call.factorType, false);
    const void* one = scaleOf(call.factorType, true);
    // Only this method can add a bias without an activation, and not in every layout and type.
    if (call.term && fusesBias_ && method_ == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM) {
      cudnnStatus_t status = dnn().cudnnConvolutionBiasActivationForward(
          handle, one, image_, call.first, filters_, call.second, operation_, method_, *memory,
          scratchBytes_, zero, result_, call.result, bias_, call.term, identity_, result_,
          call.result);
      if (CUDNN_STATUS_CATEGORY(status) != CUDNN_STATUS_NOT_SUPPORTED) return check(status);
      fusesBias_ = false;
    }
    Status ran = check(dnn().cudnnConvolutionForward(handle, one, image_, call.first, filters_,
                                                     call.second, operation_, method_, *memory,
                                                     scratchBytes_, zero, result_, call.result));
    if (!ran.ok() || !call.term) return ran;
    return check(dnn().cudnnAddTensor(handle, one, bias_, call.term, one, result_, call.result));
  }

 private:
  bool note(cudnnStatus_t status) {
    if (status_ == CUDNN_STATUS_SUCCESS) status_ = status;
    return status_ == CUDNN_STATUS_SUCCESS;
  }

  int narrow(int64_t size) {
    if (size > INT32_MAX) note(CUDNN_STATUS_NOT_SUPPORTED);
    return static_cast<int>(size);
  }

  void describe(const ConvolutionCall& call, bool tf32) {
    const ConvolutionSizes& s = call.sizes;
    const auto& [h, w] = std::tie(s.height, s.width);
    cudnnDataType_t type = typeOf(call.factorType);
    cudnnTensorFormat_t format = s.channelsLast ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
    auto tensor = [&](cudnnTensorDescriptor_t into, int64_t n, int64_t c, int64_t rows,
                      int64_t columns) {
      note(dnn().cudnnSetTensor4dDescriptor(into, format, type, narrow(n), narrow(c), narrow(rows),
                                            narrow(columns)));
    };
    tensor(image_, s.images, s.channels, h.image, w.image);
    tensor(result_, s.images, s.filters, h.result, w.result);
    tensor(bias_, 1, s.filters, 1, 1);
    note(dnn().cudnnSetFilter4dDescriptor(filters_, type, format, narrow(s.filters),
                                          narrow(s.channels / s.groups), narrow(h.filter),
                                          narrow(w.filter)));
    note(dnn().cudnnSetConvolution2dDescriptor(
        operation_, narrow(h.padding), narrow(w.padding), narrow(h.stride), narrow(w.stride),
        narrow(h.dilation), narrow(w.dilation), CUDNN_CROSS_CORRELATION,
        type == CUDNN_DATA_DOUBLE ? type : CUDNN_DATA_FLOAT));
    note(dnn().cudnnSetConvolutionGroupCount(operation_, narrow(s.groups)));
    // For float32, the default allows TF32.
    cudnnMathType_t math = bytesOf(call.factorType) == 2 ? CUDNN_TENSOR_OP_MATH
                           : tf32                        ? CUDNN_DEFAULT_MATH
                                                         : CUDNN_FMA_MATH;
    note(dnn().cudnnSetConvolutionMathType(operation_, math));
    note(dnn().cudnnSetActivationDescriptor(identity_, CUDNN_ACTIVATION_IDENTITY,
                                            CUDNN_NOT_PROPAGATE_NAN, 0));
  }

  /*! \brief Winograd's and the FFT methods round more, and spread one NaN over a whole tile. */
  void choose(cudnnHandle_t handle) {
    std::array<cudnnConvolutionFwdAlgoPerf_t, 2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT> ranked = {};
    int found = 0;
    if (!note(dnn().cudnnGetConvolutionForwardAlgorithm_v7(
            handle, image_, filters_, operation_, result_, ranked.size(), &found, ranked.data()))) {
      return;
    }
    for (const cudnnConvolutionFwdAlgoPerf_t& one : std::span(ranked).first(found)) {
      method_ = one.algo;
      if (one.status == CUDNN_STATUS_SUCCESS && method_ <= CUDNN_CONVOLUTION_FWD_ALGO_GEMM &&
          dnn().cudnnGetConvolutionForwardWorkspaceSize(handle, image_, filters_, operation_,
                                                        result_, method_,
                                                        &scratchBytes_) == CUDNN_STATUS_SUCCESS) {
        return;
      }
    }
    note(CUDNN_STATUS_NOT_SUPPORTED);
  }

  cudnnStatus_t status_ = CUDNN_STATUS_SUCCESS;
  cudnnTensorDescriptor_t image_ = nullptr;
  cudnnTensorDescriptor_t result_ = nullptr;
  cudnnTensorDescriptor_t bias_ = nullptr;
  cudnnFilterDescriptor_t filters_ = nullptr;
  cudnnConvolutionDescriptor_t operation_ = nullptr;
  cudnnActivationDescriptor_t identity_ = nullptr;
  cudnnConvolutionFwdAlgo_t method_ = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
  size_t scratchBytes_ = 0;
  bool fusesBias_ = true;
};

class Cudnn : public Library {
 public:
  Cudnn(cudnnHandle_t handle, bool tf32) : handle_(handle), tf32_(tf32) {}
  ~Cudnn() override { dnn().cudnnDestroy(handle_); }

  Status run(const gpu::Step& step, CUstream stream, const Scratch& scratch) override {
    if (Status set = check(dnn().cudnnSetStream(handle_, stream)); !set.ok()) return set;
    // A tensor's descriptor holds fewer than 2^31 elements.
    for (const ConvolutionCall& call : sliceBatch(ConvolutionCall(step), INT32_MAX)) {
      if (Status ran = runOne(call, scratch); !ran.ok()) return ran;
    }
    return {};
  }

 private:
  Status runOne(const ConvolutionCall& call, const Scratch& scratch) {
    if (convolutions_.size() > kMaxPreparedCalls) convolutions_.clear();
    auto found = convolutions_.try_emplace(keyOf(call), handle_, call, tf32_).first;
    Status ran = found->second.run(handle_, call, scratch);
    if (!ran.ok()) convolutions_.erase(found);
    return ran;
  }

  cudnnHandle_t handle_;
  bool tf32_;
  std::map<std::vector<uint64_t>, Convolution> convolutions_;
};

}  // namespace

Result<std::unique_ptr<Library>> openCudnn(bool tf32) {
  if (!dnn().problem.empty()) return failure("a convolution needs cuDNN 9: ", dnn().problem);
  cudnnHandle_t handle = nullptr;
  if (Status created = check(dnn().cudnnCreate(&handle)); !created.ok()) return created;
  return std::unique_ptr<Library>(std::make_unique<Cudnn>(handle, tf32));
}

}  // namespace ingot::runtime::cuda
