/*!
 * \file frame.h
 * \brief The state of one call, kept for the next so that calls need not allocate.
 */
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "runtime/buffer.h"
#include "runtime/caches.h"
#include "runtime/plan.h"
#include "runtime/staging.h"
#include "runtime/status.h"
#include "runtime/task_table.h"
#include "runtime/tensor.h"

namespace ingot::runtime {

class Peers;

/*! \brief The sizes, the workspace and the argument tables of a call. */
class Frame {
 public:
  explicit Frame(const Plan& plan, const Allocator& allocator = kOwnAllocator);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  /*! \brief Checks the inputs, and evaluates the sizes unless they are those of the last call. */
  Status bindSizes(std::span<const TensorView> inputs, int64_t spareRows = 0);

  /*! \brief Takes the values of `Plan::measured` from `first` on, and evaluates the sizes again. */
  Status bindMeasured(size_t first, std::span<const int64_t> values);
  /*! \brief After `bindMeasured`, for tensors on the host. */
  Status rebindWorkspace();

  /*! \brief After `bindSizes`: checks that the inputs have memory. */
  Status checkInputs(std::span<const TensorView> inputs) const;
  /*! \brief Once every size is known: checks that the outputs can exist. */
  Status checkOutputShapes();
  /*! \brief After `bindSizes`: checks the outputs, and that every tensor has memory of its own. */
  Status checkBuffers(std::span<const TensorView> inputs, std::span<const TensorView> outputs);

  /*! \brief After `checkBuffers`, for tensors on the host: grows the workspace and fills the
   * tables. The launches that measure need no outputs. */
  Status bindBuffers(std::span<const TensorView> inputs, std::span<const TensorView> outputs);

  Staging& staging() { return staging_; }
  GrowingCaches& caches() { return caches_; }
  int64_t bytesOf(const WorkspaceSlot& slot) const;
  const Plan& plan() const { return plan_; }
  std::span<const int64_t> symbols() const { return symbols_; }
  std::span<const int64_t> measured() const { return measured_; }
  std::span<const int64_t> sizes() const { return sizes_; }
  std::span<void* const> buffers(size_t launch) const { return tables_[launch]; }
  const TaskTable& tasks(size_t launch) const { return tasks_[launch]; }

  Peers* peers = nullptr;  //!< Null unless the plan has other ranks.

 private:
  void fillTasks();
  Status checkOutput(const TensorSpec& spec, const TensorView& given,
                     std::span<const TensorView> inputs) const;
  Status growWorkspace();
  void* addressOf(BufferRef buffer, std::span<const TensorView> inputs,
                  std::span<const TensorView> outputs) const;

  const Plan& plan_;
  const Allocator& allocator_;
  OverlapCheck overlap_;
  Staging staging_;
  GrowingCaches caches_;
  int64_t spareRows_ = 0;
  bool isBound_ = false;  //!< Whether the inputs that `sizes_` are for passed every check.
  std::vector<int64_t> symbols_;
  std::vector<int64_t> measured_;
  std::vector<int64_t> sizes_;
  Shape shape_;  //!< Storage for `checkOutputShapes`.
  std::vector<TaskTable> tasks_;
  std::vector<Buffer> workspace_;
  std::vector<std::vector<void*>> tables_;
};

/*! \brief The idle frames of a plan. It has no lock, which `fork` could leave held. */
class FrameCache {
 public:
  FrameCache(const Plan& plan, const Allocator& allocator) : plan_(plan), allocator_(allocator) {}
  ~FrameCache();
  FrameCache(const FrameCache&) = delete;
  FrameCache& operator=(const FrameCache&) = delete;

  std::unique_ptr<Frame> take();
  void put(std::unique_ptr<Frame> frame);

  Peers* peers = nullptr;  //!< For each new frame.

 private:
  const Plan& plan_;
  Allocator allocator_;
  std::array<std::atomic<Frame*>, 256> idle_ = {};
};

}  // namespace ingot::runtime
