/*!
 * \file libraries.h
 * \brief The vendor libraries that run a plan's products and factorisations, each for one stream.
 */
#pragma once

#include <cuda.h>

#include <functional>

#include "runtime/cuda/driver.h"
#include "runtime/gpu/library_call.h"

namespace ingot::runtime::cuda {

/*! \brief Gives at least so many bytes on the device, until the next time that it is asked. */
using Scratch = std::function<Result<void*>(int64_t)>;

class Library {
 public:
  virtual ~Library() = default;
  /*! \brief With sizes that it has just run, it only queues work, so it can be captured. */
  virtual Status run(const gpu::Step& step, CUstream stream, const Scratch& scratch) = 0;
};

/*! \param tf32 Lets float32 factors be rounded to 10 bits, for tensor cores. */
Result<std::unique_ptr<Library>> openCublas(bool tf32);
Result<std::unique_ptr<Library>> openCudnn(bool tf32);
Result<std::unique_ptr<Library>> openCudnnAttention(bool tf32);

/*! \brief The routines from `kCholesky` to `kEigen`, on tensors that are on the device. */
class Solver {
 public:
  virtual ~Solver() = default;
  /*! \brief It waits for the stream, to tell what is wrong with a matrix. */
  virtual Status run(Routine routine, std::span<const TensorView> tensors,
                     const Scratch& scratch) = 0;
};

Result<std::unique_ptr<Solver>> openCusolver(const Driver& driver, CUstream stream);

/*! \brief A library forgets its choices when it has made them for this many sizes. */
inline constexpr size_t kMaxPreparedCalls = 4096;

/*! \brief What decides a library's method: the types and the sizes, but no address. */
template <typename Sizes>
std::vector<uint64_t> keyOf(const gpu::LibraryCall<Sizes>& call) {
  std::vector<uint64_t> key(gpu::kWordsOf<Sizes>);
  std::memcpy(key.data(), &call.sizes, sizeof(Sizes));
  key.push_back(static_cast<uint64_t>(call.factorType));
  key.push_back(static_cast<uint64_t>(call.resultType));
  return key;
}

/*! \brief The address of 0 or 1, in the type by which the libraries scale products of that type. */
inline const void* scaleOf(DType type, bool one) {
  static constexpr std::array<float, 2> kFloats = {0, 1};
  static constexpr std::array<double, 2> kDoubles = {0, 1};
  return type == DType::kFloat64 ? static_cast<const void*>(&kDoubles[one]) : &kFloats[one];
}

}  // namespace ingot::runtime::cuda
