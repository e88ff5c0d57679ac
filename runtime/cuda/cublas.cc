/*!
 * \file cublas.cc
 * \brief Matrix products through cuBLASLt.
 *
 * The library is column-major, where a row-major matrix reads as its transpose. So it is asked for
 * the transposed result, as the product of the factors in the opposite order.
 */
#include <cublasLt.h>

#include <algorithm>
#include <map>

#include "runtime/abi.h"
#include "runtime/cuda/driver.h"
#include "runtime/cuda/libraries.h"
#include "runtime/gpu/library_call.h"

namespace ingot::runtime::cuda {
namespace {

using gpu::MatMulCall;
using gpu::MatMulSizes;

// What NVIDIA recommends for Hopper, whose fastest methods need it.
constexpr uint64_t kMaxScratchBytes = uint64_t{32} << 20;

// Its kernels lay the batch along a dimension of their grid that goes no further.
constexpr int64_t kMaxMatrices = 65535;

/*! \brief Version 13 needs a driver as new, and version 12 runs on any. */
const char* newestUsableFile() {
  Result<const Driver*> driver = Driver::open();
  return driver.ok() && (*driver)->version() >= 13000 ? "libcublasLt.so.13" : "libcublasLt.so.12";
}

struct Functions : SharedLibrary {
  Functions() : SharedLibrary({newestUsableFile(), "libcublasLt.so.12"}) {}

  INGOT_IMPORT(cublasLtCreate);
  INGOT_IMPORT(cublasLtDestroy);
  INGOT_IMPORT(cublasLtGetStatusString);
  INGOT_IMPORT(cublasLtMatmul);
  INGOT_IMPORT(cublasLtMatmulAlgoGetHeuristic);
  INGOT_IMPORT(cublasLtMatmulDescCreate);
  INGOT_IMPORT(cublasLtMatmulDescDestroy);
  INGOT_IMPORT(cublasLtMatmulDescSetAttribute);
  INGOT_IMPORT(cublasLtMatmulPreferenceCreate);
  INGOT_IMPORT(cublasLtMatmulPreferenceDestroy);
  INGOT_IMPORT(cublasLtMatmulPreferenceSetAttribute);
  INGOT_IMPORT(cublasLtMatrixLayoutCreate);
  INGOT_IMPORT(cublasLtMatrixLayoutDestroy);
  INGOT_IMPORT(cublasLtMatrixLayoutSetAttribute);
};

const Functions& lt() {
  static const Functions functions;
  return functions;
}

Status check(cublasStatus_t status) {
  return status == CUBLAS_STATUS_SUCCESS
             ? Status()
             : failure("cuBLASLt: ", lt().cublasLtGetStatusString(status));
}

cudaDataType_t typeOf(DType type) {
  return type == DType::kFloat16    ? CUDA_R_16F
         : type == DType::kBFloat16 ? CUDA_R_16BF
         : type == DType::kFloat32  ? CUDA_R_32F
                                    : CUDA_R_64F;
}

/*! \brief The descriptions of one product, and the method chosen for it. */
class Product {
 public:
  Product(cublasLtHandle_t handle, const MatMulCall& call, bool tf32) {
    const MatMulSizes& s = call.sizes;
    bool isDouble = call.factorType == DType::kFloat64;
    cublasComputeType_t compute = isDouble ? CUBLAS_COMPUTE_64F
                                  : tf32 && call.factorType == DType::kFloat32
                                      ? CUBLAS_COMPUTE_32F_FAST_TF32
                                      : CUBLAS_COMPUTE_32F;
    note(lt().cublasLtMatmulDescCreate(&operation_, compute, isDouble ? CUDA_R_64F : CUDA_R_32F));
    set<int32_t>(CUBLASLT_MATMUL_DESC_TRANSA, s.rhs.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
    set<int32_t>(CUBLASLT_MATMUL_DESC_TRANSB, s.lhs.transposed ? CUBLAS_OP_T : CUBLAS_OP_N);
    if (s.term == MatMulSizes::kBias) {
      set<uint32_t>(CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS);
      // The choice of method looks at this address, and may count on no more than later ones have.
      set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, uintptr_t{abi::kDeviceAlignment});
    }
    describe(right_, call.factorType, s.batch, s.k, s.n, s.rhs);
    describe(left_, call.factorType, s.batch, s.m, s.k, s.lhs);
    describe(result_, call.resultType, s.batch, s.m, s.n, {0, s.m * s.n, s.n, 0});
    choose(handle);
  }

  ~Product() {
    for (cublasLtMatrixLayout_t layout : {left_, right_, result_}) {
      if (layout) lt().cublasLtMatrixLayoutDestroy(layout);
    }
    if (operation_) lt().cublasLtMatmulDescDestroy(operation_);
  }
  Product(const Product&) = delete;
  Product& operator=(const Product&) = delete;

  Status run(cublasLtHandle_t handle, const MatMulCall& call, CUstream stream,
             const Scratch& scratch) {
    const MatMulSizes& s = call.sizes;
    if (s.term == MatMulSizes::kBias) set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, call.term);
    if (status_ != CUBLAS_STATUS_SUCCESS) return check(status_);
    Result<void*> memory = scratch(static_cast<int64_t>(method_.workspaceSize));
    if (!memory.ok()) return memory.status();
    bool adds = s.term == MatMulSizes::kMatrix;
    int64_t bytes = bytesOf(call.factorType);
    return check(lt().cublasLtMatmul(
        handle, operation_, scaleOf(call.factorType, true), call.second + s.rhs.start * bytes,
        right_, call.first + s.lhs.start * bytes, left_, scaleOf(call.factorType, adds),
        adds ? call.term : call.result, result_, call.result, result_, &method_.algo, *memory,
        method_.workspaceSize, stream));
  }

 private:
  bool note(cublasStatus_t status) {
    if (status_ == CUBLAS_STATUS_SUCCESS) status_ = status;
    return status_ == CUBLAS_STATUS_SUCCESS;
  }

  template <typename T>
  void set(cublasLtMatmulDescAttributes_t attribute, T value) {
    if (operation_)
      note(lt().cublasLtMatmulDescSetAttribute(operation_, attribute,
                                               static_cast<const void*>(&value), sizeof(T)));
  }

  void describe(cublasLtMatrixLayout_t& layout, DType type, int64_t batch, int64_t rows,
                int64_t columns, const MatMulSizes::Factor& factor) {
    if (!factor.transposed) std::swap(rows, columns);
    if (!note(lt().cublasLtMatrixLayoutCreate(&layout, typeOf(type), rows, columns,
                                              factor.leading)) ||
        batch == 1)
      return;
    auto count = static_cast<int32_t>(batch);

    note(lt().cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count,
                                               sizeof(count)));
    note(lt().cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                                               &factor.batchStride, sizeof(factor.batchStride)));
  }

  void choose(cublasLtHandle_t handle) {
    cublasLtMatmulPreference_t preference = nullptr;
    if (status_ != CUBLAS_STATUS_SUCCESS || !note(lt().cublasLtMatmulPreferenceCreate(&preference)))
      return;
    auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      note(lt().cublasLtMatmulPreferenceSetAttribute(preference, attribute, &value, sizeof(value)));
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kMaxScratchBytes);
    // The other schemes add the parts of a split sum in the result's own type.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
           uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    for (auto matrix :
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
      prefer(matrix, uint32_t{abi::kDeviceAlignment});
    }
    int found = 0;
    note(lt().cublasLtMatmulAlgoGetHeuristic(handle, operation_, right_, left_, result_, result_,
                                             preference, 1, &method_, &found));
    if (found == 0) note(CUBLAS_STATUS_NOT_SUPPORTED);
    lt().cublasLtMatmulPreferenceDestroy(preference);
  }

  cublasStatus_t status_ = CUBLAS_STATUS_SUCCESS;
  cublasLtMatmulDesc_t operation_ = nullptr;
  cublasLtMatrixLayout_t left_ = nullptr;
  cublasLtMatrixLayout_t right_ = nullptr;
  cublasLtMatrixLayout_t result_ = nullptr;
  cublasLtMatmulHeuristicResult_t method_ = {};
};

class Cublas : public Library {
 public:
  Cublas(cublasLtHandle_t handle, bool tf32) : handle_(handle), tf32_(tf32) {}
  ~Cublas() override { lt().cublasLtDestroy(handle_); }

  Status run(const gpu::Step& step, CUstream stream, const Scratch& scratch) override {
    for (const MatMulCall& call : sliceBatch(MatMulCall(step), kMaxMatrices)) {
      if (Status ran = runOne(call, stream, scratch); !ran.ok()) return ran;
    }
    return {};
  }

 private:
  Status runOne(const MatMulCall& call, CUstream stream, const Scratch& scratch) {
    if (products_.size() > kMaxPreparedCalls) products_.clear();
    auto found = products_.try_emplace(keyOf(call), handle_, call, tf32_).first;
    Status ran = found->second.run(handle_, call, stream, scratch);
    if (!ran.ok()) products_.erase(found);
    return ran;
  }

  cublasLtHandle_t handle_;
  bool tf32_;
  std::map<std::vector<uint64_t>, Product> products_;
};

}  // namespace

Result<std::unique_ptr<Library>> openCublas(bool tf32) {
  if (!lt().problem.empty())
    return failure("a matrix product needs cuBLASLt 12 or 13: ", lt().problem);
  cublasLtHandle_t handle = nullptr;
  if (Status created = check(lt().cublasLtCreate(&handle)); !created.ok()) return created;
  return std::unique_ptr<Library>(std::make_unique<Cublas>(handle, tf32));
}

}  // namespace ingot::runtime::cuda
