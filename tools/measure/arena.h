/*!
 * \file arena.h
 * \brief Memory that serves one measurement after another, so that none meets a page fault.
 */
#pragma once

#include "runtime/buffer.h"
#include "runtime/status.h"
#include "tools/measure/copy.h"

namespace ingot::measure {

class Arena {
 public:
  /*! \brief Three disjoint regions of these sizes. They replace those of the call before. */
  runtime::Result<Traffic> divide(int64_t read, int64_t written, int64_t updated);

 private:
  runtime::Buffer buffer_;
};

/*! \brief The room that a buffer takes so that the next starts at a line, in another cache set. */
int64_t staggeredBytes(int64_t bytes);

}  // namespace ingot::measure
