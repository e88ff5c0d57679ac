/*!
 * \file stream_state.h
 * \brief What a plan keeps for one stream: its workspace, and the arguments of its steps.
 */
#pragma once

#include <mutex>
#include <optional>

#include "runtime/frame.h"
#include "runtime/gpu/device.h"

namespace ingot::runtime::gpu {

/*! \brief Memory on a device, which is released in the order of its queue. */
struct Release {
  Queue* queue;
  void operator()(void* memory) const { queue->release(memory); }
};
using DeviceMemory = std::unique_ptr<void, Release>;

Result<DeviceMemory> allocate(Queue& queue, int64_t bytes);

/*! \brief Calls on one stream run one after another, so they can all use one workspace. */
class StreamState {
 public:
  StreamState(const Plan& plan, std::span<void* const> weights, std::unique_ptr<Queue> queue);
  ~StreamState();

  /*! \brief Queues every launch, or just one, on tensors that are on the device. */
  Status enqueue(std::span<const TensorView> inputs, std::span<const TensorView> outputs,
                 std::optional<size_t> launch);
  /*! \brief The same on copies of the buffers of a bound frame, which are then copied back. */
  Status enqueueCopies(const Frame& host, std::optional<size_t> launch);
  /*! \brief Reports, once, an error that a kernel has flagged. */
  Status takeError();

  Queue& queue() { return *queue_; }

  std::mutex mutex;

 private:
  /*! \brief An input, an output or a slot of the workspace. */
  struct Place {
    int64_t bytes = 0;
    bool isWritten = false;
    void* address = nullptr;
    void* original = nullptr;  //!< What `address` is a copy of, during one call.
    DeviceMemory own;
    int64_t ownBytes = 0;
  };

  Place& placeOf(BufferRef buffer);
  Status useOwnMemory(Place& place);
  Status useCopy(Place& place, void* original, bool isRead);
  void resize(const Frame& frame);
  Status submit(const Frame& frame, std::optional<size_t> launch);
  Status addSteps(const Frame& frame, size_t index);
  Step& nextStep(const Launch& launch, const Grid* grid);
  void addArguments(const Frame& frame, size_t member, Step& step);

  const Plan& plan_;
  std::span<void* const> weights_;
  std::unique_ptr<Queue> queue_;
  Frame frame_;
  std::optional<std::vector<int64_t>> symbols_;  //!< What the places are sized for.
  std::vector<Place> places_;
  std::vector<Step> steps_;  //!< Kept with their storage; the first `stepCount_` are in use.
  size_t stepCount_ = 0;
};

}  // namespace ingot::runtime::gpu
