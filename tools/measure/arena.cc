/*!
 * \file arena.cc
 * \brief Memory that serves one measurement after another.
 */
#include "tools/measure/arena.h"

#include <cstring>

namespace ingot::measure {

int64_t staggeredBytes(int64_t bytes) {
  constexpr int64_t kPageBytes = 4096;
  constexpr int64_t kStaggerBytes = 11 * 64;  // As between the runtime's own buffers.
  return (bytes + kPageBytes - 1) / kPageBytes * kPageBytes + kStaggerBytes;
}

runtime::Result<Traffic> Arena::divide(int64_t read, int64_t written, int64_t updated) {
  int64_t total = staggeredBytes(read) + staggeredBytes(written) + updated;
  if (total > buffer_.bytes()) {
    if (runtime::Status grown = buffer_.reserve(total); !grown.ok()) return grown;
    // Pages that were never written all share one page of zeros, which reads at cache speed.
    std::memset(buffer_.data(), 1, total);
  }
  Traffic traffic;
  traffic.read = {buffer_.data(), read};
  traffic.written = {traffic.read.data + staggeredBytes(read), written};
  traffic.updated = {traffic.written.data + staggeredBytes(written), updated};
  return traffic;
}

}  // namespace ingot::measure
