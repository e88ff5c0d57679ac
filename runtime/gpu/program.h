/*!
 * \file program.h
 * \brief A plan loaded on a GPU, and its calls.
 */
#pragma once

#include <map>
#include <shared_mutex>

#include "runtime/gpu/stream_state.h"

namespace ingot::runtime::gpu {

/*! \brief Any number of threads may call it at once, on one stream or on several. */
class Program {
 public:
  /*! \brief The plan must be valid, be for a GPU or the simulator, and outlive the program. */
  static Result<std::unique_ptr<Program>> load(const Plan& plan);

  /*!
   * \brief Queues a call, or one launch of it, on tensors that are on the device. It does not wait.
   *
   * One launch takes its sizes from the last whole call, which must have had the same tensors.
   * If a kernel of an earlier call on the stream has met a bad index, this reports that instead.
   */
  Status enqueue(std::span<const TensorView> inputs, std::span<const TensorView> outputs,
                 Stream stream = nullptr, std::optional<size_t> launch = std::nullopt);
  /*! \brief Waits for all that is queued on the stream, and reports a bad index. */
  Status wait(Stream stream = nullptr);

  /*! \brief Waits for the device and frees what is kept for a stream, which must be out of use. */
  Status forget(Stream stream);

  /*! \brief Copies the buffers of a bound frame to the device, runs, copies back and waits. */
  Status runFromHost(Frame& frame, Stretch launches);

  Device& device() { return *device_; }

  Peers* peers = nullptr;          //!< Set before the first call, if the plan has other ranks.
  std::recursive_mutex hostCalls;  //!< Held by each `runFromHost`, and around those of one call.

  /*! \brief Memory for tensors, to be dropped before the program is and the stream is forgotten. */
  Result<DeviceMemory> allocate(int64_t bytes, Stream stream = nullptr);
  /*! \brief Frees memory that was taken out of its `DeviceMemory`. */
  Status release(void* memory, Stream stream);
  /*! \brief Queues a copy, either side of which may be on the host. */
  Status copy(void* to, const void* from, int64_t bytes, Stream stream = nullptr);

 private:
  Program(const Plan& plan, std::unique_ptr<Device> device)
      : plan_(plan), device_(std::move(device)) {}
  Status uploadWeights();
  Result<StreamState*> stateOf(Stream stream);

  const Plan& plan_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Queue> weightQueue_;  //!< It owns the weights, which all streams share.
  std::vector<void*> weights_;
  std::shared_mutex mutex_;
  std::map<uint64_t, StreamState> streams_;
};

}  // namespace ingot::runtime::gpu
