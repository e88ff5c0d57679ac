/*!
 * \file program.cc
 * \brief A plan loaded on a GPU, and its calls.
 */
#include "runtime/gpu/program.h"

namespace ingot::runtime::gpu {

Result<std::unique_ptr<Program>> Program::load(const Plan& plan) {
  Result<std::unique_ptr<Device>> device =
      plan.device == DeviceKind::kCuda ? openCuda(plan) : openSimulator(plan);
  if (!device.ok()) return device.status();
  std::unique_ptr<Program> program(new Program(plan, std::move(*device)));
  if (Status uploaded = program->uploadWeights(); !uploaded.ok())
    return failure("weights: ", uploaded);
  return program;
}

Status Program::uploadWeights() {
  if (plan_.weights.empty()) return {};
  Result<std::unique_ptr<Queue>> queue = device_->openQueue(nullptr);
  if (!queue.ok()) return queue.status();
  weightQueue_ = std::move(*queue);
  for (const Weight& weight : plan_.weights) {
    weights_.push_back(nullptr);
    auto bytes = static_cast<int64_t>(weight.bytes);
    if (bytes == 0) continue;
    Result<void*> memory = weightQueue_->allocate(bytes);
    if (!memory.ok()) return memory.status();
    weights_.back() = *memory;
    Status copied = weightQueue_->copy(*memory, &plan_.weightData.bytes[weight.offset], bytes);
    if (!copied.ok()) return copied;
  }
  return weightQueue_->wait();
}

Result<StreamState*> Program::stateOf(Stream stream) {
  Result<uint64_t> id = device_->identify(stream);
  if (!id.ok()) return id.status();
  {
    std::shared_lock lock(mutex_);
    if (auto found = streams_.find(*id); found != streams_.end()) return &found->second;
  }
  std::scoped_lock lock(mutex_);
  if (auto found = streams_.find(*id); found != streams_.end()) return &found->second;
  Result<std::unique_ptr<Queue>> queue = device_->openQueue(stream);
  if (!queue.ok()) return queue.status();
  return &streams_.try_emplace(*id, plan_, weights_, std::move(*queue), stream, peers)
              .first->second;
}

Status Program::enqueue(std::span<const TensorView> inputs, std::span<const TensorView> outputs,
                        Stream stream, std::optional<size_t> launch) {
  Result<StreamState*> state = stateOf(stream);
  if (!state.ok()) return state.status();
  std::scoped_lock lock((*state)->mutex);
  if (Status earlier = (*state)->takeError(); !earlier.ok())
    return failure("an earlier call failed: ", earlier);
  return (*state)->enqueue(inputs, outputs, launch);
}

Status Program::wait(Stream stream) {
  Result<StreamState*> state = stateOf(stream);
  if (!state.ok()) return state.status();
  if (Status waited = (*state)->queue().wait(); !waited.ok()) return waited;
  std::scoped_lock lock((*state)->mutex);
  return (*state)->takeError();
}

Status Program::forget(Stream stream) {
  Result<uint64_t> id = device_->identify(stream);
  std::unique_lock lock(mutex_);
  // It is freed after the lock is, since that waits.
  auto state = id.ok() ? streams_.extract(*id) : decltype(streams_)::node_type();
  lock.unlock();
  return id.status();
}

Status Program::runFromHost(Frame& frame, Stretch launches) {
  std::scoped_lock turn(hostCalls);
  Result<StreamState*> state = stateOf(nullptr);
  if (!state.ok()) return state.status();
  std::scoped_lock lock((*state)->mutex);
  Status queued = (*state)->enqueueCopies(frame, launches);
  // Even after a failure, no copy may outlast the host's buffers.
  Status waited = (*state)->queue().wait();
  Status flagged = (*state)->takeError();
  return !queued.ok() ? queued : !waited.ok() ? waited : flagged;
}

Result<DeviceMemory> Program::allocate(int64_t bytes, Stream stream) {
  Result<StreamState*> state = stateOf(stream);
  if (!state.ok()) return state.status();
  return bytes == 0 ? DeviceMemory() : gpu::allocate((*state)->queue(), bytes);
}

Status Program::release(void* memory, Stream stream) {
  Result<StreamState*> state = stateOf(stream);
  if (state.ok() && memory) (*state)->queue().release(memory);
  return state.status();
}

Status Program::copy(void* to, const void* from, int64_t bytes, Stream stream) {
  Result<StreamState*> state = stateOf(stream);
  return state.ok() && bytes > 0 ? (*state)->queue().copy(to, from, bytes) : state.status();
}

}  // namespace ingot::runtime::gpu
