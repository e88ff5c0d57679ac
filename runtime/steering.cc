/*!
 * \file steering.cc
 * \brief The routines that copy or exchange tensors, measure sizes and repeat launches, on any
 * device.
 */
#include "runtime/steering.h"

#include "runtime/abi.h"
#include "runtime/launch.h"
#include "runtime/ranks/peers.h"

namespace ingot::runtime {
namespace {

// As `gk::kMaxElements`.
constexpr int64_t kLargestSize = int64_t{1} << 44;

class Steering {
 public:
  Steering(Frame& frame, size_t index, CallMemory& memory)
      : frame_(frame), index_(index), launch_(frame.plan().launches[index]), memory_(memory) {}

  Status copy(size_t to, size_t from, int64_t offset = 0) {
    int64_t bytes = bytesOf(from);
    if (bytes == 0 || addressOf(to) == addressOf(from)) return {};
    return memory_.copy(addressOf(to) + offset, addressOf(from), bytes);
  }

  Status collect() {
    int64_t row = 0;
    if (Status read = memory_.fetch(&row, addressOf(1), sizeof(row)); !read.ok()) return read;
    if (row < 0 || row >= frame_.sizes()[launch_.call.tensors[2].shape[0]])
      return statusOf(launch_, abi::kIndexOutOfRange);
    return copy(2, 0, row * bytesOf(0));
  }

  Status measure() {
    std::vector<int64_t> values(bytesOf(0) / sizeof(int64_t));
    if (Status read = memory_.fetch(values.data(), addressOf(0), bytesOf(0)); !read.ok())
      return read;
    for (int64_t value : values) {
      if (value < 0) return failure(Cause::kBadData, launch_.call.complaint);
      if (value > kLargestSize)
        return failure(Cause::kBadData, describe(launch_), ": the size ", value,
                       " is past the limit of 2^44");
    }
    if (Status copied = copy(1, 0); !copied.ok()) return copied;
    Status bound = frame_.bindMeasured(launch_.call.setting, values);
    return bound.ok() ? memory_.grow() : failure(bound, Cause::kBadData);
  }

  Result<bool> holds() {
    uint8_t condition = 0;
    if (Status read = memory_.fetch(&condition, addressOf(0), 1); !read.ok()) return read;
    return condition != 0;
  }

  Status advanceStates() {
    size_t states = launch_.buffers.size() / 2 - 1;
    for (size_t i = 1; i <= states; ++i) {
      if (Status copied = copy(i, i + states); !copied.ok()) return copied;
    }
    return {};
  }

 private:
  std::byte* addressOf(size_t buffer) {
    return static_cast<std::byte*>(memory_.addressOf(index_, buffer));
  }
  int64_t bytesOf(size_t buffer) const {
    const TensorSpec& spec = launch_.call.tensors[buffer];
    int64_t bytes = runtime::bytesOf(spec.dtype);
    for (SizeId id : spec.shape) bytes *= frame_.sizes()[id];
    return bytes;
  }

  Frame& frame_;
  size_t index_;
  const Launch& launch_;
  CallMemory& memory_;
};

}  // namespace

Result<size_t> steer(Frame& frame, size_t launch, bool alone, CallMemory& memory) {
  Steering steering(frame, launch, memory);
  Routine routine = frame.plan().launches[launch].routine;
  if (isCollective(routine)) {
    if (alone) return failure("a collective cannot run apart from the rest of its call");
    Status exchanged = frame.peers->exchange(frame, launch, memory);
    return exchanged.ok() ? Result<size_t>(launch + 1) : exchanged;
  }
  auto target = static_cast<size_t>(frame.plan().launches[launch].call.setting);
  if (routine == Routine::kWhile || routine == Routine::kCheck) {
    Result<bool> holds = steering.holds();
    if (!holds.ok()) return holds.status();
    if (!*holds && routine == Routine::kCheck)
      return failure(Cause::kBadData, frame.plan().launches[launch].call.complaint);
    return *holds || alone ? launch + 1 : target;
  }
  // Alone, a loop stays at its first round, whose indices are in range.
  Status done = routine == Routine::kCollect  ? steering.collect()
                : routine == Routine::kRepeat ? (alone ? Status() : steering.advanceStates())
                : routine == Routine::kMeasure && !alone ? steering.measure()
                                                         : steering.copy(1, 0);
  if (!done.ok()) return done;
  return routine == Routine::kRepeat && !alone ? target : launch + 1;
}

}  // namespace ingot::runtime
