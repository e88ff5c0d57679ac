/*!
 * \file options.h
 * \brief What a caller can choose about a compilation.
 */
#pragma once

#include <cstdint>
#include <string>

namespace ingot {

enum class Device : uint8_t { kCpu, kCuda, kCudaSim };

enum class Fusion : uint8_t {
  kNone,      //!< Each primitive that is not a view is a kernel.
  kVertical,  //!< Ops that share data share a kernel, where that saves time.
  kAll,       //!< Independent kernels also share a launch.
};

/*! \brief What the factors of a float32 product with a weight are rounded to. Sums stay float32. */
enum class Precision : uint8_t { kSource, kBFloat16, kFloat16 };

/*! \brief Later releases add fields at the end only. */
struct CompileOptions {
  Device device = Device::kCpu;
  std::string cpu = {};      //!< LLVM's name of a processor; empty for this machine's.
  std::string gpu = {};      //!< An architecture, such as `sm_90`; empty for this machine's.
  std::string machine = {};  //!< The path of a machine description; empty for the default.
  Fusion fusion = Fusion::kAll;
  bool tf32 = false;  //!< Lets the libraries of a GPU round float32 factors to 10 bits.
  bool cache = true;  //!< Whether to look in the compile cache, and add to it.
  int threads = 0;    //!< How many compile; zero for all that the process may use.
  bool tune = false;  //!< Times several schedules for each kernel, on that many threads.
  Precision precision = Precision::kSource;
  /*! \brief Whose part of a sharded graph to compile; -1 for the rank that `mpirun` gave, or 0. */
  int rank = -1;
};

}  // namespace ingot
