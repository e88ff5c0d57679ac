/*!
 * \file steering.h
 * \brief The routines that copy or exchange tensors, measure sizes and repeat launches, on any
 * device.
 */
#pragma once

#include "runtime/frame.h"

namespace ingot::runtime {

/*! \brief Launches [first, last). One that is `alone` neither measures nor jumps. */
struct Stretch {
  size_t first = 0;
  size_t last = 0;
  bool alone = false;

  static Stretch only(size_t launch) { return {launch, launch + 1, true}; }
};

/*! \brief Where the tensors of a call lie. Each copy follows the launches before it. */
class CallMemory {
 public:
  virtual ~CallMemory() = default;

  virtual void* addressOf(size_t launch, size_t buffer) = 0;
  virtual Status copy(void* to, const void* from, int64_t bytes) = 0;
  /*! \brief Copies to the host, and waits. */
  virtual Status fetch(void* to, const void* from, int64_t bytes) = 0;
  /*! \brief Makes room for the sizes that have just been measured. */
  virtual Status grow() = 0;
  /*! \brief On a GPU, that of the call. */
  virtual void* stream() { return nullptr; }
};

/*! \brief Runs a launch whose routine is `kReinterpret` or a later one. Gives the next launch. */
Result<size_t> steer(Frame& frame, size_t launch, bool alone, CallMemory& memory);

}  // namespace ingot::runtime
