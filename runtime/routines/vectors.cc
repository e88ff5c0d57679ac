/*!
 * \file vectors.cc
 * \brief Compiles the inner loops once for each instruction set, and picks one.
 */
#include "runtime/routines/vectors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#if defined(__x86_64__) && defined(__clang__)
#include <immintrin.h>
#define INGOT_HAS_WIDER_VECTORS
#endif

// NOLINTBEGIN(bugprone-suspicious-include, readability-duplicate-include)
namespace ingot::runtime {
namespace {

namespace portable {
constexpr int kVectorBytes = 16;
#include "runtime/routines/key_loops.h"
#include "runtime/routines/sparse_loops.h"
}  // namespace portable

#ifdef INGOT_HAS_WIDER_VECTORS
#pragma clang attribute push(__attribute__((target("avx2,fma,bmi2,popcnt"))), apply_to = function)
#define INGOT_AVX2
namespace avx2 {
constexpr int kVectorBytes = 32;
#include "runtime/routines/key_loops.h"
#include "runtime/routines/sparse_loops.h"
}  // namespace avx2
#undef INGOT_AVX2
#pragma clang attribute pop

#pragma clang attribute push(                                                  \
    __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,bmi2,popcnt"))), \
    apply_to = function)
#define INGOT_AVX512
namespace avx512 {
constexpr int kVectorBytes = 64;
#include "runtime/routines/key_loops.h"
#include "runtime/routines/sparse_loops.h"
}  // namespace avx512
#undef INGOT_AVX512
#pragma clang attribute pop
#else
namespace avx2 = portable;
namespace avx512 = portable;
#endif

int widestVectors() {
#ifdef INGOT_HAS_WIDER_VECTORS
  if (__builtin_cpu_supports("x86-64-v4")) return 64;
  if (__builtin_cpu_supports("x86-64-v3")) return 32;
#endif
  return 16;
}

}  // namespace

template <typename Key>
const KeyLoops<Key>& keyLoops(int vectorBytes) {
  vectorBytes = std::min(vectorBytes, widestVectors());
  if (vectorBytes == 64) return avx512::kKeyLoops<Key>;
  return vectorBytes == 32 ? avx2::kKeyLoops<Key> : portable::kKeyLoops<Key>;
}

template <typename Real, typename Index>
bool multiplyRows(const SparseProduct<Real, Index>& product, int64_t begin, int64_t end,
                  int vectorBytes) {
  vectorBytes = std::min(vectorBytes, widestVectors());
  if (vectorBytes == 64) return avx512::multiplyRowsHere(product, begin, end);
  if (vectorBytes == 32) return avx2::multiplyRowsHere(product, begin, end);
  return portable::multiplyRowsHere(product, begin, end);
}

template const KeyLoops<int32_t>& keyLoops(int);
template const KeyLoops<int64_t>& keyLoops(int);
template bool multiplyRows(const SparseProduct<float, int32_t>&, int64_t, int64_t, int);
template bool multiplyRows(const SparseProduct<float, int64_t>&, int64_t, int64_t, int);
template bool multiplyRows(const SparseProduct<double, int32_t>&, int64_t, int64_t, int);
template bool multiplyRows(const SparseProduct<double, int64_t>&, int64_t, int64_t, int);

}  // namespace ingot::runtime
// NOLINTEND(bugprone-suspicious-include, readability-duplicate-include)
