/*!
 * \file abi.h
 * \brief The contract between generated code and the runtime.
 */
#pragma once

#include <cstdint>

namespace ingot::abi {

/*! \brief Workspace buffers and per-thread scratch start at multiples of this. */
inline constexpr int64_t kAlignment = 64;

/*! \brief Values of the error word. A kernel only ever stores a non-zero one. */
enum Error : int32_t { kNoError = 0, kIndexOutOfRange = 1 };

/*! \brief What all tasks of one kernel share. Every field is one pointer, in this order. */
struct Call {
  void* const* buffers;    //!< The kernel's operands, its results, then its shared scratch.
  const int64_t* sizes;    //!< The named sizes that it uses, then a shared body's extent.
  const int64_t* strides;  //!< Outer strides of the buffers; null when all of them are dense.
  int32_t* error;          //!< The error word.
};

/*!
 * \brief Runs tasks [begin, end) of one phase of a kernel, where begin < end.
 *
 * Tasks are independent, and results do not depend on how they are grouped into calls. `scratch`
 * belongs to the calling thread and holds nothing between calls. Buffers need only the alignment
 * of their elements.
 */
using Entry = void (*)(const Call* call, int64_t begin, int64_t end, void* scratch);

// On a GPU, one phase of a launch is one grid of blocks. Its only parameter is an array of 64-bit
// words: the address of the error word; the first block of each member; then for each member its
// sizes and the addresses of its buffers.

inline constexpr int64_t kBlockThreads = 256;
/*! \brief Every buffer that a GPU kernel is given starts at a multiple of this. */
inline constexpr int64_t kDeviceAlignment = 16;

/*! \brief What a simulated thread asks for, with the operands that it passes. */
enum class Request : uint32_t {
  kThread,
  kBlock,
  kSharedMemory,
  kLoadGlobal,  //!< An address and its bytes, like the next three. The thread makes the access.
  kStoreGlobal,
  kLoadShared,
  kStoreShared,
  kBarrier,
  kExchange,  //!< A word, and the bits in which the position of the other thread differs.
  kBallot,    //!< A condition.
  kExp2,      //!< The bits of a float32, like the next two.
  kRsqrt,
  kToBFloat16,
};

struct Simulator {
  /*! \brief `site` tells the places in an entry apart. */
  uint64_t (*handle)(Simulator* self, Request request, uint64_t x, uint64_t y, uint64_t site);
};

/*! \brief Runs one thread of a grid on the host. */
using SimulatedEntry = void (*)(const uint64_t* words, Simulator* simulator);

}  // namespace ingot::abi
