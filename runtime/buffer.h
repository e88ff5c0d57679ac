/*!
 * \file buffer.h
 * \brief Owned memory, placed for streaming.
 */
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/status.h"

namespace ingot::runtime {

/*! \brief Uninitialised bytes that start at a multiple of `abi::kAlignment`. */
class Buffer {
 public:
  /*! \brief Holds nothing: the only kind of buffer whose `data()` is null. */
  Buffer() = default;

  static Result<Buffer> allocate(int64_t bytes);

  /*! \brief Makes room for at least `bytes`. Growing discards the contents. */
  Status reserve(int64_t bytes);

  std::byte* data() const { return block_ ? block_.get() + offset_ : nullptr; }
  int64_t bytes() const { return block_ ? bytes_ : 0; }

 private:
  struct Release {
    size_t mappedBytes;  //!< Zero for a block from the heap.
    void operator()(std::byte* block) const;
  };

  std::unique_ptr<std::byte, Release> block_;
  size_t offset_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace ingot::runtime
