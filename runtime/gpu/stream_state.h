/*!
 * \file stream_state.h
 * \brief What a plan keeps for one stream: its workspace, and the arguments of its steps.
 */
#pragma once

#include <mutex>
#include <optional>

#include "runtime/gpu/device.h"
#include "runtime/steering.h"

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
  StreamState(const Plan& plan, std::span<void* const> weights, std::unique_ptr<Queue> queue,
              Stream stream, Peers* peers);
  ~StreamState();

  /*! \brief Queues every launch, or just one, on tensors that are on the device. */
  Status enqueue(std::span<const TensorView> inputs, std::span<const TensorView> outputs,
                 std::optional<size_t> launch);
  /*! \brief The same on copies of the buffers of a bound frame, which are then copied back. */
  Status enqueueCopies(Frame& host, Stretch launches);
  /*! \brief Reports, once, an error that a kernel has flagged. */
  Status takeError();

  Queue& queue() { return *queue_; }

  std::mutex mutex;

 private:
  class Memory;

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
  Status growWorkspace();
  Status useTensors(std::span<const TensorView> tensors, size_t first, bool areRead);
  void* addressOf(BufferRef buffer);
  Status submit(Frame& frame, Stretch launches);
  /*! \brief Hands the steps so far to the queue. */
  Status flush();
  /*! \brief Copies to the host, and waits. Fails if a kernel has. */
  Status fetch(void* to, const void* from, int64_t bytes);
  Status runRoutine(const Frame& frame, const Launch& launch);
  Status runOnHost(const Frame& frame, const Launch& launch);
  Status addSteps(const Frame& frame, size_t index);
  Step& nextStep(const Launch& launch, const Grid* grid);
  void addArguments(const Frame& frame, size_t member, Step& step);

  const Plan& plan_;
  std::span<void* const> weights_;
  std::unique_ptr<Queue> queue_;
  Stream stream_;
  Frame frame_;
  std::optional<std::vector<int64_t>> symbols_;  //!< What the places are sized for.
  std::vector<int64_t> measured_;
  std::vector<Place> places_;
  std::vector<Step> steps_;  //!< Kept with their storage; the first `stepCount_` are in use.
  size_t stepCount_ = 0;
};

}  // namespace ingot::runtime::gpu
