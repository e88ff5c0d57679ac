/*!
 * \file output_pool.cc
 * \brief Keeps the memory of outputs that Python has dropped.
 */
#include "python/binding/output_pool.h"

#include <algorithm>
#include <bit>

#include "python/binding/errors.h"

namespace ingot::python {
namespace {

/*! \brief Eight sizes to each power of two, so that a shape which drifts finds its block again. */
int64_t roundedSize(int64_t bytes) {
  auto step = std::max<int64_t>(64, static_cast<int64_t>(std::bit_floor<uint64_t>(bytes) / 8));
  return bytes > INT64_MAX - step ? bytes : std::max(step, (bytes + step - 1) / step * step);
}

}  // namespace

OutputPool::Loan OutputPool::lend(int64_t bytes) {
  bytes = roundedSize(bytes);
  std::unique_ptr<Block> block;
  if (auto& blocks = idle_[bytes]; !blocks.empty()) {
    block = std::move(blocks.back());
    blocks.pop_back();
    idleBytes_ -= bytes;
  } else {
    runtime::Result<runtime::Buffer> buffer = runtime::Buffer::allocate(bytes);
    if (!buffer.ok()) raise(PyExc_MemoryError, buffer.message());
    block = std::make_unique<Block>(std::move(*buffer), weak_from_this());
  }
  lentBytes_ += bytes;
  peakBytes_ = std::max(peakBytes_, lentBytes_);
  void* data = block->buffer.data();
  return {data, nb::capsule(block.release(), [](void* dropped) noexcept {
            std::unique_ptr<Block> own(static_cast<Block*>(dropped));
            if (std::shared_ptr<OutputPool> pool = own->pool.lock()) pool->takeBack(std::move(own));
          })};
}

void OutputPool::takeBack(std::unique_ptr<Block> block) {
  int64_t bytes = block->buffer.bytes();
  block->returnedAt = ++returns_;
  idle_[bytes].push_back(std::move(block));
  lentBytes_ -= bytes;
  idleBytes_ += bytes;
  while (idleBytes_ > 2 * peakBytes_) dropOldest();
}

void OutputPool::dropOldest() {
  auto oldest = std::ranges::min_element(idle_, {}, [](const auto& sized) {
    return sized.second.empty() ? UINT64_MAX : sized.second.front()->returnedAt;
  });
  idleBytes_ -= oldest->first;
  oldest->second.erase(oldest->second.begin());
}

}  // namespace ingot::python
