/*!
 * \file options.h
 * \brief What a caller can choose about a compilation.
 */
#pragma once

#include <cstdint>
#include <string>

#include "runtime/plan.h"

namespace ingot {

using Device = runtime::DeviceKind;

enum class Fusion : uint8_t {
  kNone,      //!< Each primitive that is not a view is a kernel.
  kVertical,  //!< Ops that share data share a kernel, where that saves time.
  kAll,       //!< Independent kernels also share a launch.
};

struct CompileOptions {
  Device device = Device::kCpu;
  std::string cpu;      //!< LLVM's name of a processor; empty for this machine's.
  std::string gpu;      //!< An architecture, such as `sm_90`; empty for this machine's.
  std::string machine;  //!< The path of a machine description; empty for the default.
  Fusion fusion = Fusion::kAll;
  bool tf32 = false;     //!< Lets the libraries of a GPU round float32 factors to 10 bits.
  bool explain = false;  //!< Records on each kernel the reasons for its boundaries.
};

}  // namespace ingot
