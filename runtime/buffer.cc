/*!
 * \file buffer.cc
 * \brief Takes small buffers from the heap and large ones from huge pages.
 */
#include "runtime/buffer.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "runtime/abi.h"

namespace ingot::runtime {
namespace {

constexpr size_t kLineBytes = abi::kAlignment;
constexpr size_t kPageBytes = 4096;
constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kStaggerFromBytes = size_t{32} << 10;

size_t roundUp(size_t value, size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// Large blocks all start at one offset in a page, so a kernel that walks many of them in step
// would keep them in one cache set. An odd step visits every line of a page before it repeats.
size_t nextStagger() {
  static std::atomic<size_t> count = 0;
  return count.fetch_add(1, std::memory_order_relaxed) * 11 * kLineBytes % kPageBytes;
}

// With overcommit, a hopeless mapping succeeds and the process is killed when it uses it.
bool exceedsMachine(size_t bytes) {
  struct sysinfo machine{};
  return sysinfo(&machine) == 0 && bytes / machine.mem_unit > machine.totalram + machine.totalswap;
}

// A huge page backs only an aligned range, so this maps one more and trims both ends.
std::byte* mapHugePages(size_t bytes) {
  if (exceedsMachine(bytes)) return nullptr;
  void* mapped = mmap(nullptr, bytes + kHugePageBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  auto address = reinterpret_cast<uintptr_t>(mapped);
  size_t head = roundUp(address, kHugePageBytes) - address;
  std::byte* block = static_cast<std::byte*>(mapped) + head;
  if (head > 0) munmap(mapped, head);
  munmap(block + bytes, kHugePageBytes - head);
  madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

}  // namespace

void Buffer::Release::operator()(std::byte* block) const {
  if (host) {
    host->deallocate(host->context, block, bytes);
  } else if (bytes > 0) {
    munmap(block, bytes);
  } else {
    std::free(block);
  }
}

Result<Buffer> Buffer::allocate(int64_t bytes, const Allocator& allocator) {
  if (bytes < 0) return failure("cannot allocate ", bytes, " bytes");
  auto size = static_cast<size_t>(bytes);
  Buffer buffer;
  buffer.bytes_ = bytes;
  buffer.offset_ = size >= kStaggerFromBytes ? nextStagger() : 0;
  size_t total = roundUp(std::max(buffer.offset_ + size, kLineBytes), kLineBytes);
  if (allocator.allocate) {
    void* block = allocator.allocate(allocator.context, total, kLineBytes);
    buffer.block_ = {static_cast<std::byte*>(block), Release{total, &allocator}};
    if (reinterpret_cast<uintptr_t>(block) % kLineBytes != 0)
      return failure(Cause::kOutOfMemory, "the host's allocator ignored the alignment");
  } else if (size >= kHugePageBytes) {
    total = roundUp(total, getpagesize());
    buffer.block_ = {mapHugePages(total), Release{total}};
  } else {
    buffer.block_ = {static_cast<std::byte*>(std::aligned_alloc(kLineBytes, total)), Release{0}};
  }
  if (!buffer.block_)
    return failure(Cause::kOutOfMemory, "cannot allocate ", bytes, " bytes: out of memory");
  return buffer;
}

Status Buffer::grow(int64_t bytes, const Allocator& allocator) {
  block_.reset();
  Result<Buffer> grown = allocate(bytes, allocator);
  if (grown.ok()) *this = std::move(*grown);
  return grown.status();
}

}  // namespace ingot::runtime
