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

/*! \brief A host's own memory. Without its functions, Ingot's. */
struct Allocator {
  void* (*allocate)(void* context, size_t bytes, size_t alignment) = nullptr;
  void (*deallocate)(void* context, void* memory, size_t bytes) = nullptr;
  void* context = nullptr;
};

inline constexpr Allocator kOwnAllocator;

/*! \brief Uninitialised bytes that start at a multiple of `abi::kAlignment`. */
class Buffer {
 public:
  /*! \brief Holds nothing: the only kind of buffer whose `data()` is null. */
  Buffer() = default;

  /*! \brief The allocator must outlive the buffer. */
  static Result<Buffer> allocate(int64_t bytes, const Allocator& allocator = kOwnAllocator);

  /*! \brief Makes room for at least `bytes`. Growing discards the contents. */
  Status reserve(int64_t bytes, const Allocator& allocator = kOwnAllocator) {
    return block_ && bytes <= bytes_ ? Status() : grow(bytes, allocator);
  }

  std::byte* data() const { return block_ ? block_.get() + offset_ : nullptr; }
  int64_t bytes() const { return block_ ? bytes_ : 0; }

 private:
  struct Release {
    size_t bytes;  //!< Zero for a block from the heap.
    const Allocator* host;
    void operator()(std::byte* block) const;
  };

  Status grow(int64_t bytes, const Allocator& allocator);

  std::unique_ptr<std::byte, Release> block_;
  size_t offset_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace ingot::runtime
