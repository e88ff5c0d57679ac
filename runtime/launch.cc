/*!
 * \file launch.cc
 * \brief Gives each thread that runs a kernel its scratch and the default floating-point mode.
 */
#include "runtime/launch.h"

#include <atomic>
#include <string>

#include "runtime/abi.h"
#include "runtime/buffer.h"
#include "runtime/float_mode.h"

namespace ingot::runtime {
namespace {

/*! \brief This thread's scratch, or null when there is no memory for it. */
void* threadScratch(int64_t bytes) {
  thread_local Buffer scratch;
  return scratch.reserve(bytes).ok() ? scratch.data() : nullptr;
}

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

Status launchKernel(const Frame& frame, size_t index, const uint8_t* code, Executor& executor) {
  const Launch& launch = frame.plan().launches[index];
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

}  // namespace ingot::runtime
