/*!
 * \file fake_libraries.cc
 * \brief Stand-ins for the calls of cuBLASLt and cuDNN that need a GPU.
 *
 * The descriptors are the real libraries' own, so those judge what they are told. These read them
 * back and compute in float32 what the libraries' manuals say that they mean.
 */
#include <cublasLt.h>
#include <cudnn.h>
#include <gtest/gtest.h>

#include "test/gpu/fake_driver.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define INGOT_LT(name) INGOT_REAL("libcublasLt.so." INGOT_FAKE_EXPANDED(CUBLAS_VER_MAJOR), name)
#define INGOT_DNN(name) INGOT_REAL("libcudnn.so.9", name)
#define INGOT_FAKE_EXPANDED(macro) INGOT_FAKE_TEXT(macro)

namespace ingot::test {
namespace {

constexpr size_t kScratchBytes = 4096;

template <typename T>
T attribute(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t which) {
  T value{};
  EXPECT_EQ(INGOT_LT(cublasLtMatmulDescGetAttribute)(operation, which, static_cast<void*>(&value),
                                                     sizeof(T), nullptr),
            0);
  return value;
}

template <typename T>
T attribute(cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t which) {
  T value{};
  EXPECT_EQ(INGOT_LT(cublasLtMatrixLayoutGetAttribute)(layout, which, &value, sizeof(T), nullptr),
            0);
  return value;
}

/*! \brief A batch of column-major matrices, as an operation sees it. */
struct Matrix {
  Matrix(const void* elements, cublasLtMatrixLayout_t layout, bool transposed = false)
      : data(static_cast<float*>(const_cast<void*>(elements))),
        batch(attribute<int32_t>(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)),
        rows(attribute<int64_t>(layout, CUBLASLT_MATRIX_LAYOUT_ROWS)),
        columns(attribute<int64_t>(layout, CUBLASLT_MATRIX_LAYOUT_COLS)),
        batchStride(attribute<int64_t>(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET)),
        columnStride(attribute<int64_t>(layout, CUBLASLT_MATRIX_LAYOUT_LD)) {
    EXPECT_GE(columnStride, rows);
    if (!transposed) return;
    std::swap(rows, columns);
    std::swap(rowStride, columnStride);
  }
  float& at(int64_t b, int64_t i, int64_t j) const {
    return data[b * batchStride + i * rowStride + j * columnStride];
  }

  float* data;
  int64_t batch, rows, columns, batchStride, columnStride;
  int64_t rowStride = 1;
};

void expectScratch(void* scratch) {
  EXPECT_TRUE(fakeGpu().memory.contains(reinterpret_cast<uint64_t>(scratch)));
}

cublasStatus_t multiply(cublasLtHandle_t, cublasLtMatmulDesc_t operation, const void* alphaAt,
                        const void* aAt, cublasLtMatrixLayout_t aLayout, const void* bAt,
                        cublasLtMatrixLayout_t bLayout, const void* betaAt, const void* cAt,
                        cublasLtMatrixLayout_t cLayout, void* dAt, cublasLtMatrixLayout_t dLayout,
                        const cublasLtMatmulAlgo_t*, void* scratch, size_t, cudaStream_t stream) {
  Matrix a(aAt, aLayout, attribute<int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSA) == CUBLAS_OP_T);
  Matrix b(bAt, bLayout, attribute<int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSB) == CUBLAS_OP_T);
  Matrix c(cAt, cLayout);
  Matrix d(dAt, dLayout);
  if (d.batch > 65535) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (a.rows != d.rows || b.columns != d.columns || a.columns != b.rows || a.batch != d.batch ||
      b.batch != d.batch)
    return CUBLAS_STATUS_INVALID_VALUE;
  bool hasBias =
      attribute<uint32_t>(operation, CUBLASLT_MATMUL_DESC_EPILOGUE) == CUBLASLT_EPILOGUE_BIAS;
  const auto* bias = attribute<const float*>(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER);
  bool isExact =
      attribute<int32_t>(operation, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE) == CUBLAS_COMPUTE_32F;
  fakeGpu().libraryCalls.emplace_back(isExact ? "matmul" : "matmul in tf32");
  fakeGpu().queue(stream, [=, alpha = *static_cast<const float*>(alphaAt),
                           beta = *static_cast<const float*>(betaAt)] {
    expectScratch(scratch);
    for (int64_t at = 0; at < d.batch * d.rows * d.columns; ++at) {
      int64_t n = at / d.columns / d.rows, i = at / d.columns % d.rows, j = at % d.columns;
      float sum = 0;
      for (int64_t k = 0; k < a.columns; ++k) sum += a.at(n, i, k) * b.at(n, k, j);
      d.at(n, i, j) =
          alpha * sum + (beta != 0 ? beta * c.at(n, i, j) : 0) + (hasBias ? bias[i] : 0);
    }
  });
  return CUBLAS_STATUS_SUCCESS;
}

/*! \brief Extents and strides in the order N, C, H, W. */
struct Image {
  Image(const void* elements, cudnnTensorDescriptor_t tensor)
      : data(static_cast<float*>(const_cast<void*>(elements))) {
    cudnnDataType_t type{};
    EXPECT_EQ(INGOT_DNN(cudnnGetTensor4dDescriptor)(tensor, &type, &n, &c, &h, &w, &s[0], &s[1],
                                                    &s[2], &s[3]),
              0);
  }
  Image(const void* elements, cudnnFilterDescriptor_t filters)
      : data(static_cast<float*>(const_cast<void*>(elements))) {
    cudnnDataType_t type{};
    cudnnTensorFormat_t format{};
    EXPECT_EQ(INGOT_DNN(cudnnGetFilter4dDescriptor)(filters, &type, &format, &n, &c, &h, &w), 0);
    s = format == CUDNN_TENSOR_NHWC ? std::array{c * h * w, 1, w * c, c}
                                    : std::array{c * h * w, h * w, w, 1};
  }
  float& at(int i, int j, int y, int x) const {
    return data[i * s[0] + j * s[1] + y * s[2] + x * s[3]];
  }
  void forEach(const auto& visit) const {
    for (int i = 0; i < n * c * h * w; ++i) visit(i / w / h / c, i / w / h % c, i / w % h, i % w);
  }

  float* data;
  int n = 0, c = 0, h = 0, w = 0;
  std::array<int, 4> s = {};
};

cudnnStatus_t convolve(cudnnHandle_t, const void*, cudnnTensorDescriptor_t xLayout, const void* xAt,
                       cudnnFilterDescriptor_t wLayout, const void* wAt,
                       cudnnConvolutionDescriptor_t operation, cudnnConvolutionFwdAlgo_t method,
                       void* scratch, size_t, const void* beta, cudnnTensorDescriptor_t yLayout,
                       void* yAt) {
  Image x(xAt, xLayout), w(wAt, wLayout), y(yAt, yLayout);
  std::array<int, 4> shape = {};
  INGOT_DNN(cudnnGetConvolution2dForwardOutputDim)(operation, xLayout, wLayout, &shape[0],
                                                   &shape[1], &shape[2], &shape[3]);
  if (shape != std::array{y.n, y.c, y.h, y.w} || *static_cast<const float*>(beta) != 0)
    return CUDNN_STATUS_BAD_PARAM;
  int top = 0, left = 0, down = 0, along = 0, rows = 0, columns = 0, groups = 0;
  cudnnConvolutionMode_t mode{};
  cudnnDataType_t type{};
  cudnnMathType_t math{};
  INGOT_DNN(cudnnGetConvolution2dDescriptor)(operation, &top, &left, &down, &along, &rows, &columns,
                                             &mode, &type);
  INGOT_DNN(cudnnGetConvolutionGroupCount)(operation, &groups);
  INGOT_DNN(cudnnGetConvolutionMathType)(operation, &math);
  EXPECT_EQ(mode, CUDNN_CROSS_CORRELATION);
  EXPECT_NE(method, CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD);
  fakeGpu().libraryCalls.emplace_back(math == CUDNN_FMA_MATH ? "convolution"
                                                             : "convolution in tf32");
  fakeGpu().queue(fakeGpu().cudnnStream, [=] {
    expectScratch(scratch);
    y.forEach([&](int n, int f, int i, int j) {
      float& sum = y.at(n, f, i, j) = 0;
      w.forEach([&](int filter, int c, int u, int v) {
        int row = i * down + u * rows - top, column = j * along + v * columns - left;
        if (filter != f || row < 0 || row >= x.h || column < 0 || column >= x.w) return;
        sum += w.at(f, c, u, v) * x.at(n, f / (y.c / groups) * w.c + c, row, column);
      });
    });
  });
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t addBias(cudnnHandle_t, const void*, cudnnTensorDescriptor_t biasLayout,
                      const void* biasAt, const void*, cudnnTensorDescriptor_t yLayout, void* yAt) {
  fakeGpu().queue(
      fakeGpu().cudnnStream, [bias = Image(biasAt, biasLayout), y = Image(yAt, yLayout)] {
        y.forEach([&](int n, int f, int i, int j) { y.at(n, f, i, j) += bias.at(0, f, 0, 0); });
      });
  return CUDNN_STATUS_SUCCESS;
}

/*! \brief It refuses groups, as the real one does some layouts. */
cudnnStatus_t convolveWithBias(
    cudnnHandle_t handle, const void* one, cudnnTensorDescriptor_t xLayout, const void* x,
    cudnnFilterDescriptor_t wLayout, const void* w, cudnnConvolutionDescriptor_t operation,
    cudnnConvolutionFwdAlgo_t method, void* scratch, size_t bytes, const void* zero,
    cudnnTensorDescriptor_t, const void*, cudnnTensorDescriptor_t biasLayout, const void* bias,
    cudnnActivationDescriptor_t, cudnnTensorDescriptor_t yLayout, void* y) {
  if (Image(x, xLayout).c != Image(w, wLayout).c) return CUDNN_STATUS_NOT_SUPPORTED_SHAPE;
  cudnnStatus_t status = convolve(handle, one, xLayout, x, wLayout, w, operation, method, scratch,
                                  bytes, zero, yLayout, y);
  return status ? status : addBias(handle, one, biasLayout, bias, one, yLayout, y);
}

const FakeLibrary kFunctions = {
    // clang-format off
    INGOT_FAKE(cublasLtCreate, [](cublasLtHandle_t*) { return CUBLAS_STATUS_SUCCESS; }),
    INGOT_FAKE(cublasLtDestroy, [](cublasLtHandle_t) { return CUBLAS_STATUS_SUCCESS; }),
    INGOT_FAKE(cublasLtMatmul, multiply),
    INGOT_FAKE(cublasLtMatmulAlgoGetHeuristic, [](auto, auto, auto, auto, auto, auto layout, auto, int, auto* methods, int* found) {
      // Larger products take more scratch, so that it has to grow.
      methods[0].workspaceSize = kScratchBytes * attribute<uint64_t>(layout, CUBLASLT_MATRIX_LAYOUT_COLS);
      *found = 1;
      return CUBLAS_STATUS_SUCCESS;
    }),
    INGOT_FAKE(cudnnCreate, [](cudnnHandle_t*) { return CUDNN_STATUS_SUCCESS; }),
    INGOT_FAKE(cudnnDestroy, [](cudnnHandle_t) { return CUDNN_STATUS_SUCCESS; }),
    INGOT_FAKE(cudnnSetStream, [](cudnnHandle_t, cudaStream_t stream) {
      fakeGpu().cudnnStream = stream;
      return CUDNN_STATUS_SUCCESS;
    }),
    INGOT_FAKE(cudnnGetConvolutionForwardAlgorithm_v7, [](auto, auto, auto, auto, auto, int, int* found, auto* ranked) {
      ranked[0] = {CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD};
      ranked[1] = {CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM};
      *found = 2;
      return CUDNN_STATUS_SUCCESS;
    }),
    INGOT_FAKE(cudnnGetConvolutionForwardWorkspaceSize, [](auto, auto, auto, auto, auto, auto, size_t* bytes) {
      *bytes = kScratchBytes;
      return CUDNN_STATUS_SUCCESS;
    }),
    INGOT_FAKE(cudnnConvolutionForward, convolve),
    INGOT_FAKE(cudnnConvolutionBiasActivationForward, convolveWithBias),
    INGOT_FAKE(cudnnAddTensor, addBias),
    // clang-format on
};

}  // namespace
}  // namespace ingot::test
