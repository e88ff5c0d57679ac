/*!
 * \file launch.cc
 * \brief Gives each thread that runs a kernel its scratch and the default floating-point mode.
 */
#include "runtime/launch.h"

#include <atomic>
#include <cstring>
#include <string>

#include "runtime/abi.h"
#include "runtime/buffer.h"
#include "runtime/float_mode.h"
#include "runtime/ranks/peers.h"
#include "runtime/routines/routines.h"

namespace ingot::runtime {
namespace {

/*! \brief This thread's scratch, or null when there is no memory for it. */
void* threadScratch(int64_t bytes) {
  thread_local Buffer scratch;
  return scratch.reserve(bytes).ok() ? scratch.data() : nullptr;
}

class HostMemory : public CallMemory {
 public:
  explicit HostMemory(Frame& frame) : frame_(frame) {}

  void* addressOf(size_t launch, size_t buffer) override { return frame_.buffers(launch)[buffer]; }
  Status copy(void* to, const void* from, int64_t bytes) override {
    std::memcpy(to, from, bytes);
    return {};
  }
  Status fetch(void* to, const void* from, int64_t bytes) override { return copy(to, from, bytes); }
  Status grow() override { return frame_.rebindWorkspace(); }

 private:
  Frame& frame_;
};

}  // namespace

std::string describe(const Launch& launch) {
  std::string text = "kernel '" + launch.name + "'";
  for (size_t i = 0; i < launch.ops.size(); ++i) text += (i == 0 ? " (" : ", ") + launch.ops[i];
  return launch.ops.empty() ? text : text + ")";
}

Status statusOf(const Launch& launch, int32_t error) {
  if (error == abi::kNoError) return {};
  if (error == abi::kIndexOutOfRange)
    return failure(Cause::kIndexOutOfRange, describe(launch), ": index out of range");
  return failure(describe(launch), ": unknown error ", error);
}

static Status launchKernel(const Frame& frame, size_t index, const uint8_t* code,
                           Executor& executor) {
  const Launch& launch = frame.plan().launches[index];
  if (launch.routine >= Routine::kSort)
    return runRoutine(launch, frame.sizes(), frame.buffers(index), executor);
  if (launch.routine == Routine::kAppend)
    appendRows(launch, frame.sizes(), frame.buffers(index), executor);
  const TaskTable& table = frame.tasks(index);
  int64_t scratchBytes = table.scratchBytes;
  void* const* buffers = frame.buffers(index).data();
  int32_t error = abi::kNoError;
  std::atomic<bool> lackedScratch = false;

  for (const PhaseTasks& phase : table.phases) {
    int64_t slices = phase.slices();
    if (slices == 0) continue;
    executor.parallelFor(slices, [&](int64_t first, int64_t last) {
      void* scratch = threadScratch(scratchBytes);
      if (scratch == nullptr) {
        lackedScratch = true;
        return;
      }
      DefaultFloatMode mode;
      phase.forEach(first, last, [&](const PhaseTasks::Part& part, int64_t begin, int64_t end) {
        abi::Call call = {buffers + part.firstBuffer, table.sizes.data() + part.firstSize, nullptr,
                          &error};
        reinterpret_cast<abi::Entry>(const_cast<uint8_t*>(code + part.entry))(&call, begin, end,
                                                                              scratch);
      });
    });
    if (lackedScratch) {
      return failure(Cause::kOutOfMemory, describe(launch), ": cannot allocate ", scratchBytes,
                     " bytes of scratch");
    }
    if (error != abi::kNoError) return statusOf(launch, error);
  }
  return {};
}

Status compareSizes(const Frame& frame, Stretch launches) {
  bool starts = launches.first == 0 && !launches.alone;
  return frame.peers && starts ? frame.peers->compareSizes(frame) : Status();
}

Status runLaunches(Frame& frame, Stretch launches, const uint8_t* code, Executor& executor) {
  if (Status agreed = compareSizes(frame, launches); !agreed.ok()) return agreed;
  for (size_t index = launches.first; index < launches.last;) {
    if (frame.plan().launches[index].routine < Routine::kReinterpret) {
      if (Status ran = launchKernel(frame, index++, code, executor); !ran.ok()) return ran;
      if (Status advanced = frame.peers ? frame.peers->advance() : Status(); !advanced.ok())
        return advanced;
      continue;
    }
    HostMemory memory(frame);
    Result<size_t> next = steer(frame, index, launches.alone, memory);
    if (!next.ok()) return next.status();
    index = *next;
  }
  return {};
}

}  // namespace ingot::runtime
