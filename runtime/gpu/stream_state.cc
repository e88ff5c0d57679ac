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
#include "runtime/routines/routines.h"
#include "runtime/sizes.h"

namespace ingot::runtime::gpu {

Result<DeviceMemory> allocate(Queue& queue, int64_t bytes) {
  Result<void*> memory = queue.allocate(bytes);
  if (!memory.ok()) return memory.status();
  return DeviceMemory(*memory, Release{&queue});
}

StreamState::StreamState(const Plan& plan, std::span<void* const> weights,
                         std::unique_ptr<Queue> queue, Stream stream, Peers* peers)
    : plan_(plan),
      weights_(weights),
      queue_(std::move(queue)),
      stream_(stream),
      frame_(plan),
      places_(plan.inputs.size() + plan.outputs.size() + plan.workspace.size()) {
  frame_.peers = peers;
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
  if (symbols_ && std::ranges::equal(*symbols_, frame.symbols()) &&
      std::ranges::equal(measured_, frame.measured()))
    return;
  measured_.assign(frame.measured().begin(), frame.measured().end());
  symbols_.emplace(frame.symbols().begin(), frame.symbols().end());
  auto place = places_.begin();
  for (const std::vector<TensorSpec>* specs : {&plan_.inputs, &plan_.outputs}) {
    for (const TensorSpec& spec : *specs) {
      Shape shape = shapeOf(spec, frame.sizes());
      // It means nothing until its sizes have been measured.
      Result<int64_t> bytes = countBytes(spec.dtype, shape);
      place++->bytes = bytes.ok() ? *bytes : 0;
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

Status StreamState::useTensors(std::span<const TensorView> tensors, size_t first, bool areRead) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (first == plan_.inputs.size() && !plan_.inputs.empty() && plan_.outputs[i].updates >= 0)
      continue;
    Place& place = places_[first + i];
    place.address = tensors[i].data;
    // Kernels load 16 bytes at once, so a tensor that starts elsewhere is used through a copy.
    if (reinterpret_cast<uintptr_t>(place.address) % abi::kDeviceAlignment == 0) continue;
    if (Status copied = useCopy(place, place.address, areRead); !copied.ok()) return copied;
  }
  return {};
}

Status StreamState::enqueue(std::span<const TensorView> inputs, std::span<const TensorView> outputs,
                            std::optional<size_t> launch) {
  // To measure again for one launch would overwrite what those before it have left.
  size_t measuring = launch ? 0 : plan_.measuringLaunches();
  if (Status bound = launch ? Status() : frame_.bindSizes(inputs); !bound.ok()) return bound;
  Status fits = measuring > 0 ? frame_.checkInputs(inputs) : frame_.checkBuffers(inputs, outputs);
  if (!fits.ok()) return fits;
  resize(frame_);
  for (Place& place : places_) place.original = nullptr;
  if (Status placed = useTensors(inputs, 0, /*areRead=*/true); !placed.ok()) return placed;
  if (measuring > 0) {
    if (Status ran = submit(frame_, {0, measuring}); !ran.ok()) return ran;
    fits = frame_.checkOutputShapes();
    if (fits.ok()) fits = frame_.checkBuffers(inputs, outputs);
    if (!fits.ok()) return failure(fits, Cause::kBadData);
  }
  if (Status placed = useTensors(outputs, inputs.size(), launch.has_value()); !placed.ok())
    return placed;
  return submit(frame_,
                launch ? Stretch::only(*launch) : Stretch{measuring, plan_.launches.size()});
}

Status StreamState::enqueueCopies(Frame& host, Stretch launches) {
  resize(host);
  for (Place& place : places_) place.original = nullptr;
  for (size_t index = launches.first; index < launches.last; ++index) {
    const std::vector<BufferRef>& buffers = plan_.launches[index].buffers;
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (buffers[i].space == BufferRef::Space::kWeight) continue;
      if (!launches.alone && buffers[i].space == BufferRef::Space::kWorkspace) continue;
      Place& place = placeOf(buffers[i]);
      bool isRead = launches.alone || &place < &places_[0] + plan_.inputs.size();
      if (Status copied = useCopy(place, host.buffers(index)[i], isRead); !copied.ok())
        return copied;
    }
  }
  return submit(host, launches);
}

class StreamState::Memory : public CallMemory {
 public:
  Memory(StreamState& state, const Frame& frame) : state_(state), frame_(frame) {}

  void* addressOf(size_t launch, size_t buffer) override {
    return state_.addressOf(state_.plan_.launches[launch].buffers[buffer]);
  }
  Status copy(void* to, const void* from, int64_t bytes) override {
    return state_.queue_->copy(to, from, bytes);
  }
  Status fetch(void* to, const void* from, int64_t bytes) override {
    return state_.fetch(to, from, bytes);
  }
  Status grow() override {
    state_.resize(frame_);
    return state_.growWorkspace();
  }
  void* stream() override { return state_.stream_; }

 private:
  StreamState& state_;
  const Frame& frame_;
};

void* StreamState::addressOf(BufferRef buffer) {
  if (buffer.space == BufferRef::Space::kWeight) return weights_[buffer.index];
  return static_cast<std::byte*>(placeOf(buffer).address) + buffer.offset;
}

Status StreamState::growWorkspace() {
  for (Place& slot : std::span(places_).last(plan_.workspace.size())) {
    if (Status grown = useOwnMemory(slot); !grown.ok()) return failure("workspace: ", grown);
  }
  return {};
}

Status StreamState::flush() {
  size_t count = std::exchange(stepCount_, 0);
  return count == 0 ? Status() : queue_->submit(std::span(steps_).first(count));
}

Status StreamState::fetch(void* to, const void* from, int64_t bytes) {
  if (Status copied = bytes > 0 ? queue_->copy(to, from, bytes) : Status(); !copied.ok())
    return copied;
  Status waited = queue_->wait();
  return waited.ok() ? takeError() : waited;
}

Status StreamState::runRoutine(const Frame& frame, const Launch& launch) {
  std::vector<Shape> shapes;
  std::vector<TensorView> tensors;
  shapes.reserve(launch.buffers.size());
  tensors.reserve(launch.buffers.size());
  for (const TensorSpec& spec : launch.call.tensors) {
    tensors.emplace_back(spec.dtype, shapes.emplace_back(shapeOf(spec, frame.sizes())),
                         addressOf(launch.buffers[tensors.size()]));
  }
  if (tensors.back().elements() == 0) return {};
  std::optional<Status> done = queue_->compute(launch.routine, tensors);
  if (!done) return runOnHost(frame, launch);
  return done->ok() ? *done : failure(describe(launch), ": ", *done);
}

Status StreamState::runOnHost(const Frame& frame, const Launch& launch) {
  std::vector<Tensor> copies;
  std::vector<void*> buffers;
  for (const TensorSpec& spec : launch.call.tensors) {
    Result<Tensor> copy = Tensor::allocate(spec.dtype, shapeOf(spec, frame.sizes()));
    if (!copy.ok()) return copy.status();
    buffers.push_back(copies.emplace_back(std::move(*copy)).data());
  }
  for (size_t i = 0; i + 1 < copies.size(); ++i) {
    if (Status read = fetch(buffers[i], addressOf(launch.buffers[i]), copies[i].bytes());
        !read.ok())
      return read;
  }
  InlineExecutor executor;
  Status ran = runtime::runRoutine(launch, frame.sizes(), buffers, executor);
  if (!ran.ok()) return ran;
  Status copied =
      queue_->copy(addressOf(launch.buffers.back()), buffers.back(), copies.back().bytes());
  return copied.ok() ? queue_->wait() : copied;
}

Status StreamState::submit(Frame& frame, Stretch launches) {
  if (Status agreed = compareSizes(frame, launches); !agreed.ok()) return agreed;
  if (Status grown = growWorkspace(); !grown.ok()) return grown;
  stepCount_ = 0;
  for (size_t index = launches.first; index < launches.last;) {
    const Launch& launch = plan_.launches[index];
    Status done = launch.routine < Routine::kSort ? addSteps(frame, index) : flush();
    if (done.ok() && launch.routine >= Routine::kReinterpret) {
      Memory memory(*this, frame);
      Result<size_t> next = steer(frame, index, launches.alone, memory);
      if (!next.ok()) return next.status();
      index = *next;
      continue;
    }
    if (done.ok() && launch.routine >= Routine::kSort) done = runRoutine(frame, launch);
    if (!done.ok()) return done;
    ++index;
  }
  if (Status queued = flush(); !queued.ok()) return queued;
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
  for (BufferRef buffer : step.launch->buffersOf(member))
    step.words.push_back(reinterpret_cast<uint64_t>(addressOf(buffer)));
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
