/*!
 * \file target.h
 * \brief A machine as plain data. Nothing in the passes or the emitters asks the live one.
 */
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace ingot::gk {

/*!
 * \brief A CPU, or a GPU whose multiprocessors are its cores and whose warps are its vectors.
 *
 * Rates are those of one core unless they say `all`. Those of arithmetic count float32 elements.
 */
struct Target {
  std::string cpu = "x86-64-v3";
  std::string gpu;                    //!< An architecture, such as `sm_90`; empty for a CPU.
  std::vector<std::string> features;  //!< LLVM's names of all that the code may use.
  bool isAArch64 = false;             //!< Any other CPU is an x86-64.
  int64_t vectorBytes = 32;
  int64_t vectorRegisters = 16;
  bool hasMasks = false;  //!< Masked loads and stores are quick, for elements of every size.
  int64_t cores = 8;

  int64_t firstCacheBytes = int64_t{32} << 10;
  int64_t coreCacheBytes = int64_t{512} << 10;  //!< On a GPU, shared memory.
  int64_t sharedCacheBytes = int64_t{24} << 20;
  /*! \brief A kernel that moves this much leaves nothing useful in the shared cache. */
  int64_t streamingBytes = int64_t{12} << 20;

  double launchMicros = 0.08;  //!< To start a phase on the calling thread, or on a GPU.
  double wakeMicros = 0.8;     //!< To share a phase among threads.

  double cyclesPerMicro = 3300;
  double operationsPerMicro = 80000;    //!< A mix of sums, products, comparisons and selections.
  double multiplyAddsPerMicro = 50000;  //!< In a matrix product.
  double exponentialsPerMicro = 5000;   //!< Stands for every polynomial function.
  double divisionsPerMicro = 9000;
  double shufflesPerMicro = 60000;  //!< Permutations, and conversions of width.
  double gathersPerMicro = 1800;

  double coreCacheBytesPerMicro = 100000;
  double cacheBytesPerMicro = 60000;  //!< Read from the shared cache.
  double cacheStoreBytesPerMicro = 40000;
  double memoryBytesPerMicro = 20000;
  double memoryStoreBytesPerMicro = 15000;  //!< An ordinary store, which first reads its line.
  double streamBytesPerMicro = 20000;       //!< A store past the cache.
  double allCacheBytesPerMicro = 600000;
  double allMemoryBytesPerMicro = 120000;     //!< Read and written together.
  double allMemoryLoadBytesPerMicro = 95000;  //!< Each direction may have a narrower path.
  double allMemoryStoreBytesPerMicro = 65000;

  double linkMicros = 1;            //!< For a message to reach another rank.
  double linkBytesPerMicro = 5000;  //!< What a rank sends while it receives as much.

  // Only of a GPU.
  int64_t threadsPerCore = 1;
  double memoryLatencyMicros = 0.5;
  double float64OperationsPerMicro = 35000;
  double float16MultiplyAddsPerMicro = 45000;  //!< In tensor cores.

  bool isGpu() const { return !gpu.empty(); }
  bool has(const char* feature) const {
    return !isGpu() && std::ranges::find(features, feature) != features.end();
  }
};

/*! \brief The size that every named size is taken to have when a choice depends on it. */
inline constexpr int64_t kAssumedSize = 1024;

}  // namespace ingot::gk
