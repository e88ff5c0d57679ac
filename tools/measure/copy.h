/*!
 * \file copy.h
 * \brief The limit: a kernel that moves the same bytes as another one, and computes nothing.
 */
#pragma once

#include <cstddef>
#include <cstdint>

#include "compiler/tune/timer.h"
#include "runtime/executor.h"

namespace ingot::measure {

/*! \brief Memory that starts at a cache line. */
struct Region {
  std::byte* data = nullptr;
  int64_t bytes = 0;
};

/*! \brief The memory that a call touches. Any region may be empty. */
struct Traffic {
  Region read;
  Region written;  //!< The copy leaves arbitrary bytes here.
  Region updated;  //!< Read and written in place. The copy keeps its values.

  int64_t bytesMoved() const { return read.bytes + written.bytes + 2 * updated.bytes; }
};

/*! \brief A way to copy. Which is fastest depends on the machine and on the working set. */
struct CopyStyle {
  bool streaming = false;  //!< Stores bypass the cache.
  bool spread = false;     //!< A thread reads four places at once rather than one.
};

/*! \brief The copy leaves out what is left of a region after its last whole step. */
inline constexpr int64_t kCopyStepBytes = 256;

/*! \brief Walks the three regions in step, with the widest vectors that the processor has. */
void copy(const Traffic& traffic, CopyStyle style, runtime::Executor& executor);

struct Timing {
  double micros = 0;
  double limitMicros = 0;  //!< Of the fastest style of copy.

  double shareOfLimit() const { return limitMicros / micros; }
};

/*! \brief Races `subject` against every style of copy. */
Timing timeAgainstCopy(const Action& subject, const Traffic& traffic, runtime::Executor& executor,
                       double budgetMicros, const Action& beforeRound);

}  // namespace ingot::measure
