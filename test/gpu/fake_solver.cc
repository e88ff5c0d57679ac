/*!
 * \file fake_solver.cc
 * \brief Stand-ins for cuSOLVER's float64 calls, by the LAPACK routines that they are named after.
 */
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <gtest/gtest.h>

#include <cstring>

#include "test/gpu/fake_driver.h"

namespace ingot::test {
namespace {

constexpr cusolverStatus_t kSolved = CUSOLVER_STATUS_SUCCESS;
constexpr cublasStatus_t kDone = CUBLAS_STATUS_SUCCESS;
constexpr int kRoom = 1 << 16;
CUstream stream = nullptr;

/*! \brief Queues a routine. Fortran takes numbers by address, and then the length of each text. */
template <typename... Arguments>
cusolverStatus_t lapack(const std::string& name, Arguments... arguments) {
  fakeGpu().libraryCalls.push_back(name);
  fakeGpu().queue(stream, [=] {
    auto address = [](const auto& value) -> const void* {
      if constexpr (std::is_pointer_v<std::decay_t<decltype(value)>>) {
        return value;
      } else {
        return &value;
      }
    };
    using Function = void (*)(decltype(address(arguments))..., size_t, size_t, size_t, size_t);
    void* function = dlsym(dlopen("liblapack.so.3", RTLD_NOW), ("d" + name + "_").c_str());
    reinterpret_cast<Function>(function)(address(arguments)..., 1, 1, 1, 1);
  });
  return kSolved;
}

const char* nameOf(cublasFillMode_t half) { return half == CUBLAS_FILL_MODE_UPPER ? "U" : "L"; }

cusolverStatus_t askForRoom(int* room) {
  *room = kRoom;
  return kSolved;
}

cublasStatus_t copyVector(int count, int bytes, const void* from, int fromStep, void* to,
                          int toStep, cudaStream_t own) {
  fakeGpu().queue(own, [=] {
    for (int i = 0; i < count; ++i) {
      std::memcpy(static_cast<char*>(to) + i * toStep * bytes,
                  static_cast<const char*>(from) + i * fromStep * bytes, bytes);
    }
  });
  return kDone;
}

int ignored = 0;
std::array<int, kRoom> integers;

const FakeLibrary kFunctions = {
    // clang-format off
    INGOT_FAKE(cusolverDnCreate, [](cusolverDnHandle_t*) { return kSolved; }),
    INGOT_FAKE(cusolverDnSetStream, [](auto, cudaStream_t own) { stream = own; return kSolved; }),
    INGOT_FAKE(cublasCreate, [](cublasHandle_t*) { return kDone; }),
    INGOT_FAKE(cublasSetStream, [](auto, cudaStream_t own) { return own == stream ? kDone : CUBLAS_STATUS_INVALID_VALUE; }),
    INGOT_FAKE(cublasGetVectorAsync, copyVector),
    INGOT_FAKE(cublasSetVectorAsync, copyVector),
    INGOT_FAKE(cusolverDnDpotrf_bufferSize, [](auto, auto, int, double*, int, int* room) { return askForRoom(room); }),
    INGOT_FAKE(cusolverDnDgetrf_bufferSize, [](auto, int, int, double*, int, int* room) { return askForRoom(room); }),
    INGOT_FAKE(cusolverDnDgeqrf_bufferSize, [](auto, int, int, double*, int, int* room) { return askForRoom(room); }),
    INGOT_FAKE(cusolverDnDorgqr_bufferSize, [](auto, int, int, int, auto, int, auto, int* room) { return askForRoom(room); }),
    INGOT_FAKE(cusolverDnDsyevd_bufferSize, [](auto, auto, auto, int, auto, int, auto, int* room) { return askForRoom(room); }),
    INGOT_FAKE(cusolverDnDpotrf, [](auto, auto half, int n, double* a, int pitch, double*, int, int* info) {
      return lapack("potrf", nameOf(half), n, a, pitch, info);
    }),
    INGOT_FAKE(cusolverDnDgetrf, [](auto, int m, int n, double* a, int pitch, double*, int* swaps, int* info) {
      return lapack("getrf", m, n, a, pitch, swaps, info);
    }),
    INGOT_FAKE(cusolverDnDgetrs, [](auto, auto turn, int n, int width, auto a, int pitch, auto swaps, double* b, int bPitch, int* info) {
      return lapack("getrs", turn == CUBLAS_OP_N ? "N" : "T", n, width, a, pitch, swaps, b, bPitch, info);
    }),
    INGOT_FAKE(cusolverDnDgeqrf, [](auto, int m, int n, double* a, int pitch, double* scales, double* work, int room, int* info) {
      return lapack("geqrf", m, n, a, pitch, scales, work, room, info);
    }),
    INGOT_FAKE(cusolverDnDorgqr, [](auto, int m, int n, int k, double* a, int pitch, auto scales, double* work, int room, int* info) {
      return lapack("orgqr", m, n, k, a, pitch, scales, work, room, info);
    }),
    INGOT_FAKE(cusolverDnDsyevd, [](auto, auto mode, auto half, int n, double* a, int pitch, double* values, double* work, int room, int* info) {
      return lapack("syevd", mode == CUSOLVER_EIG_MODE_VECTOR ? "V" : "N", nameOf(half), n, a, pitch, values, work, room, integers.data(), kRoom, info);
    }),
    INGOT_FAKE(cublasDtrttp, [](auto, auto half, int n, auto a, int pitch, double* packed) {
      return lapack("trttp", nameOf(half), n, a, pitch, packed, &ignored), kDone;
    }),
    INGOT_FAKE(cublasDtpttr, [](auto, auto half, int n, auto packed, double* a, int pitch) {
      return lapack("tpttr", nameOf(half), n, packed, a, pitch, &ignored), kDone;
    }),
    INGOT_FAKE(cublasDgeam, [](auto, auto turn, auto, int m, int n, auto alpha, auto a, int pitch, auto beta, auto, int, double* c, int cPitch) {
      EXPECT_TRUE(turn == CUBLAS_OP_N && *alpha == 1 && *beta == 0);
      return lapack("lacpy", "A", m, n, a, pitch, c, cPitch), kDone;
    }),
    INGOT_FAKE(cublasDtrsm, [](auto, auto side, auto half, auto turn, auto diagonal, int m, int n, auto alpha, auto a, int pitch, double* b, int bPitch) {
      return lapack("trsm", side == CUBLAS_SIDE_LEFT ? "L" : "R", nameOf(half), turn == CUBLAS_OP_N ? "N" : "T",
                    diagonal == CUBLAS_DIAG_UNIT ? "U" : "N", m, n, *alpha, a, pitch, b, bPitch), kDone;
    }),
    // clang-format on
};

}  // namespace
}  // namespace ingot::test
