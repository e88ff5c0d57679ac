/*!
 * \file target.h
 * \brief A machine as plain data. Nothing in the passes or the emitters asks the live one.
 */
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ingot::gk {

struct Target {
  std::string cpu = "x86-64-v3";
  std::vector<std::string> features;  //!< LLVM's names of all that the code may use.
  int64_t vectorBytes = 32;
  int64_t vectorRegisters = 16;
  bool hasMasks = false;  //!< Masked loads and stores are quick, for elements of every size.
  int64_t cores = 8;
  int64_t coreCacheBytes = int64_t{512} << 10;
  /*! \brief A kernel that moves this much leaves nothing useful in the shared cache. */
  int64_t streamingBytes = int64_t{12} << 20;
  double instructionsPerMicro = 6000;  //!< Vector instructions, on one core.
  double cacheBytesPerMicro = 50000;   //!< From the shared cache, on one core.
  double memoryBytesPerMicro = 20000;  //!< On one core.
  double launchMicros = 0.1;           //!< To start a phase of one task.
  double wakeMicros = 1.0;             //!< To share a phase among threads.
};

/*! \brief The size that every named size is taken to have when a choice depends on it. */
inline constexpr int64_t kAssumedSize = 1024;

}  // namespace ingot::gk
