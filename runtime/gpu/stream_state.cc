/*!
 * \file stream_state.cc
 * \brief Turns a call into the steps of one stream.
 */
#include "runtime/gpu/stream_state.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "runtime/abi.h"
#include "runtime/launch.h"
#include "runtime/sizes.h"

namespace ingot::runtime::gpu {

Result<DeviceMemory> allocate(Queue& queue, int64_t bytes) {
  Result<void*> memory = queue.allocate(bytes);
  if (!memory.ok()) return memory.status();
  return DeviceMemory(*memory, Release{&queue});
}

StreamState::StreamState(const Plan& plan, std::span<void* const> weights,
                         std::unique_ptr<Queue> queue)
    : plan_(plan),
      weights_(weights),
      queue_(std::move(queue)),
      frame_(plan),
      places_(plan.inputs.size() + plan.outputs.size() + plan.workspace.size()) {
  for (uint32_t i = 0; i < plan.outputs.size(); ++i)
    placeOf({BufferRef::Space::kOutput, i}).isWritten = true;
  for (uint32_t i = 0; i < plan.workspace.size(); ++i)
    placeOf({BufferRef::Space::kWorkspace, i}).isWritten = true;
}

// The stream may be gone by now, so the queue frees these without it.
StreamState::~StreamState() {
  for (Place& place : places_) std::ignore = place.own.release();
}

StreamState::Place& StreamState::placeOf(BufferRef buffer) {
  size_t inputs = plan_.inputs.size();
  if (buffer.space == BufferRef::Space::kInput) return places_[buffer.index];
  if (buffer.space == BufferRef::Space::kWorkspace)
    return places_[inputs + plan_.outputs.size() + buffer.index];
  int32_t updates = plan_.outputs[buffer.index].updates;
  return places_[updates >= 0 ? updates : inputs + buffer.index];
}

void StreamState::resize(const Frame& frame) {
  if (symbols_ && std::ranges::equal(*symbols_, frame.symbols())) return;
  symbols_.emplace(frame.symbols().begin(), frame.symbols().end());
  auto place = places_.begin();
  for (const std::vector<TensorSpec>* specs : {&plan_.inputs, &plan_.outputs}) {
    for (const TensorSpec& spec : *specs) {
      Shape shape = shapeOf(spec, frame.sizes());
      place++->bytes = TensorView{spec.dtype, shape}.bytes();
    }
  }
  for (const WorkspaceSlot& slot : plan_.workspace) place++->bytes = frame.bytesOf(slot);
}

Status StreamState::useOwnMemory(Place& place) {
  if (place.ownBytes < place.bytes) {
    place.own.reset();
    place.ownBytes = 0;
    Result<DeviceMemory> memory = allocate(*queue_, place.bytes);
    if (!memory.ok()) return memory.status();
    place.own = std::move(*memory);
    place.ownBytes = place.bytes;
  }
  place.address = place.own.get();
  return {};
}

Status StreamState::useCopy(Place& place, void* original, bool isRead) {
  if (place.original || place.bytes == 0) return {};
  if (Status status = useOwnMemory(place); !status.ok()) return status;
  place.original = original;
  return isRead ? queue_->copy(place.address, original, place.bytes) : Status();
}

Status StreamState::enqueue(std::span<const TensorView> inputs, std::span<const TensorView> outputs,
                            std::optional<size_t> launch) {
  if (Status bound = frame_.bindSizes(inputs); !bound.ok()) return bound;
  if (Status fits = frame_.checkBuffers(inputs, outputs); !fits.ok()) return fits;
  resize(frame_);
  for (Place& place : places_) place.original = nullptr;
  for (size_t i = 0; i < inputs.size() + outputs.size(); ++i) {
    bool isInput = i < inputs.size();
    if (!isInput && plan_.outputs[i - inputs.size()].updates >= 0) continue;
    Place& place = places_[i];
    place.address = (isInput ? inputs[i] : outputs[i - inputs.size()]).data;
    // Kernels load 16 bytes at once, so a tensor that starts elsewhere is used through a copy.
    if (reinterpret_cast<uintptr_t>(place.address) % abi::kDeviceAlignment == 0) continue;
    if (Status copied = useCopy(place, place.address, isInput || launch); !copied.ok())
      return copied;
  }
  return submit(frame_, launch);
}

Status StreamState::enqueueCopies(const Frame& host, std::optional<size_t> launch) {
  resize(host);
  for (Place& place : places_) place.original = nullptr;
  for (size_t index = launch.value_or(0); index < (launch ? *launch + 1 : plan_.launches.size());
       ++index) {
    const std::vector<BufferRef>& buffers = plan_.launches[index].buffers;
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i].space == BufferRef::Space::kWeight) continue;
      if (!launch && buffers[i].space == BufferRef::Space::kWorkspace) continue;
      Place& place = placeOf(buffers[i]);
      bool isRead = launch || &place < &places_[0] + plan_.inputs.size();
      if (Status copied = useCopy(place, host.buffers(index)[i], isRead); !copied.ok())
        return copied;
    }
  }
  return submit(host, launch);
}

Status StreamState::submit(const Frame& frame, std::optional<size_t> launch) {
  for (Place& slot : std::span(places_).last(plan_.workspace.size())) {
    if (Status grown = useOwnMemory(slot); !grown.ok()) return failure("workspace: ", grown);
  }
  stepCount_ = 0;
  for (size_t index = launch.value_or(0); index < (launch ? *launch + 1 : plan_.launches.size());
       ++index) {
    if (Status added = addSteps(frame, index); !added.ok()) return added;
  }
  if (Status queued = queue_->submit(std::span(steps_).first(stepCount_)); !queued.ok())
    return queued;
  for (const Place& place : places_) {
    if (!place.original || !place.isWritten) continue;
    if (Status copied = queue_->copy(place.original, place.address, place.bytes); !copied.ok())
      return copied;
  }
  return {};
}

Step& StreamState::nextStep(const Launch& launch, const Grid* grid) {
  if (stepCount_ == steps_.size()) steps_.emplace_back();
  Step& step = steps_[stepCount_++];
  step.launch = &launch;
  step.grid = grid;
  step.blocks = 0;
  step.words.clear();
  return step;
}

void StreamState::addArguments(const Frame& frame, size_t member, Step& step) {
  for (SizeId id : step.launch->members[member].sizes) step.words.push_back(frame.sizes()[id]);
  for (BufferRef buffer : step.launch->buffersOf(member)) {
    bool isWeight = buffer.space == BufferRef::Space::kWeight;
    step.words.push_back(
        reinterpret_cast<uint64_t>(isWeight ? weights_[buffer.index] : placeOf(buffer).address));
  }
}

Status StreamState::addSteps(const Frame& frame, size_t index) {
  const Launch& launch = plan_.launches[index];
  if (launch.routine != Routine::kNone && frame.sizes()[launch.bytesWritten] > 0)
    addArguments(frame, 0, nextStep(launch, nullptr));
  for (size_t phase = 0; phase < launch.grids.size(); ++phase) {
    const Grid& grid = launch.grids[phase];
    Step& step = nextStep(launch, &grid);
    step.words.push_back(reinterpret_cast<uint64_t>(queue_->errorWords() + index));
    for (uint32_t member : grid.members) {
      step.words.push_back(step.blocks);
      int64_t blocks =
          std::max<int64_t>(frame.sizes()[launch.members[member].phases[phase].tasks], 0);
      if (blocks > INT32_MAX - step.blocks)
        return failure(describe(launch), ": needs more than 2^31 blocks");
      step.blocks += blocks;
    }
    for (uint32_t member : grid.members) addArguments(frame, member, step);
    if (step.blocks == 0) --stepCount_;
  }
  return {};
}

Status StreamState::takeError() {
  Status first;
  for (size_t i = 0; i < plan_.launches.size(); ++i) {
    int32_t* word = queue_->errorWords() + i;
    int32_t error = __atomic_load_n(word, __ATOMIC_RELAXED);
    if (error == abi::kNoError) continue;
    __atomic_store_n(word, abi::kNoError, __ATOMIC_RELAXED);
    if (first.ok()) first = statusOf(plan_.launches[i], error);
  }
  return first;
}

}  // namespace ingot::runtime::gpu
