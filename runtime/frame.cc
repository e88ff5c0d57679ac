/*!
 * \file frame.cc
 * \brief Binds a call's tensors to the buffers that its kernels name.
 */
#include "runtime/frame.h"

#include <algorithm>
#include <utility>

#include "runtime/abi.h"
#include "runtime/sizes.h"

namespace ingot::runtime {
namespace {

Status checkData(const char* role, const TensorSpec& spec, const TensorView& given) {
  if (given.data != nullptr || given.elements() == 0) return {};
  return failure(role, " '", spec.name, "' has no buffer");
}

void* nonNull(void* data) {
  alignas(abi::kAlignment) static std::array<std::byte, abi::kAlignment> placeholder;
  return data != nullptr ? data : placeholder.data();
}

}  // namespace

Frame::Frame(const Plan& plan, const Allocator& allocator)
    : plan_(plan),
      allocator_(allocator),
      overlap_(plan),
      staging_(overlap_, allocator),
      caches_(plan),
      workspace_(plan.workspace.size()) {
  for (const Launch& launch : plan.launches) tables_.emplace_back(launch.buffers.size());
}

Status Frame::bindSizes(std::span<const TensorView> inputs, int64_t spareRows) {
  auto fitsAgain = [&](const TensorSpec& spec, const TensorView& given) {
    return fits(spec, given, sizes_);
  };
  if (isBound_ && spareRows == spareRows_ && std::ranges::equal(plan_.inputs, inputs, fitsAgain))
    return {};

  isBound_ = false;
  spareRows_ = spareRows;
  measured_.clear();
  if (Status bound = bindSymbols(plan_, inputs, symbols_); !bound.ok()) return bound;
  if (Status status = evaluateSizes(plan_, symbols_, sizes_, spareRows); !status.ok())
    return status;
  if (Status status = plan_.measured.empty() ? checkOutputShapes() : Status(); !status.ok())
    return status;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (Status status = checkTensor("input", plan_.inputs[i], inputs[i], sizes_); !status.ok()) {
      return failure(status, formatOrigins(plan_, plan_.inputs[i].shape, symbols_));
    }
  }
  fillTasks();
  isBound_ = true;
  return {};
}

void Frame::fillTasks() {
  tasks_.resize(plan_.device == DeviceKind::kCpu ? plan_.launches.size() : 0);
  for (size_t i = 0; i < tasks_.size(); ++i) tasks_[i].fill(plan_, plan_.launches[i], sizes_);
}

Status Frame::bindMeasured(size_t first, std::span<const int64_t> values) {
  isBound_ = false;
  measured_.resize(first);
  measured_.insert(measured_.end(), values.begin(), values.end());
  Status status = evaluateSizes(plan_, symbols_, sizes_, spareRows_, measured_);
  if (status.ok()) fillTasks();
  return status;
}

// No slot that grows holds anything: those of sizes that are measured later are not shared.
Status Frame::rebindWorkspace() {
  if (Status grown = growWorkspace(); !grown.ok()) return grown;
  for (size_t i = 0; i < tables_.size(); ++i) {
    for (size_t k = 0; BufferRef buffer : plan_.launches[i].buffers) {
      if (buffer.space == BufferRef::Space::kWorkspace)
        tables_[i][k] = nonNull(addressOf(buffer, {}, {}));
      ++k;
    }
  }
  return {};
}

Status Frame::checkInputs(std::span<const TensorView> inputs) const {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (Status status = checkData("input", plan_.inputs[i], inputs[i]); !status.ok()) return status;
  }
  return {};
}

Status Frame::checkOutputShapes() {
  auto measure = [&](const TensorSpec& spec) {
    shape_.clear();
    for (SizeId id : spec.shape) shape_.push_back(sizes_[id]);
    return countBytes(spec.dtype, shape_);
  };
  for (const TensorSpec& output : plan_.outputs) {
    Result<int64_t> bytes = measure(output);
    if (!bytes.ok()) return failure("output '", output.name, "': ", bytes.message());
    if (output.updates < 0) continue;
    const TensorSpec& input = plan_.inputs[output.updates];
    Result<int64_t> room = measure(input);
    if (!room.ok() || *bytes > *room) {
      return failure("output '", output.name, "' of shape ", formatShape(shapeOf(output, sizes_)),
                     " does not fit in input '", input.name, "' of shape ",
                     formatShape(shapeOf(input, sizes_)));
    }
  }
  return {};
}

Status Frame::checkOutput(const TensorSpec& spec, const TensorView& given,
                          std::span<const TensorView> inputs) const {
  if (spec.updates >= 0) {
    if (given.data == nullptr || given.data == inputs[spec.updates].data) return {};
    return failure("output '", spec.name, "' lives in input '", plan_.inputs[spec.updates].name,
                   "' and cannot have a buffer of its own");
  }
  if (!fits(spec, given, sizes_)) return checkTensor("output", spec, given, sizes_);
  return checkData("output", spec, given);
}

int64_t Frame::bytesOf(const WorkspaceSlot& slot) const {
  int64_t bytes = 0;
  for (SizeId id : slot.bytes) bytes = std::max(bytes, sizes_[id]);
  return bytes;
}

Status Frame::growWorkspace() {
  for (size_t slot = 0; slot < workspace_.size(); ++slot) {
    if (Status grown = workspace_[slot].reserve(bytesOf(plan_.workspace[slot]), allocator_);
        !grown.ok()) {
      return failure("workspace: ", grown);
    }
  }
  return {};
}

void* Frame::addressOf(BufferRef buffer, std::span<const TensorView> inputs,
                       std::span<const TensorView> outputs) const {
  if (buffer.space == BufferRef::Space::kWorkspace)
    return workspace_[buffer.index].data() + buffer.offset;
  if (buffer.space == BufferRef::Space::kInput) return inputs[buffer.index].data;
  if (buffer.space == BufferRef::Space::kWeight)
    return const_cast<uint8_t*>(plan_.weightData.bytes.data()) + plan_.weights[buffer.index].offset;
  if (outputs.empty()) return nullptr;
  int32_t updates = plan_.outputs[buffer.index].updates;
  return updates >= 0 ? inputs[updates].data : outputs[buffer.index].data;
}

Status Frame::checkBuffers(std::span<const TensorView> inputs,
                           std::span<const TensorView> outputs) {
  if (outputs.size() != plan_.outputs.size()) {
    return failure("got ", outputs.size(), " outputs, expected ", plan_.outputs.size());
  }
  if (Status status = checkInputs(inputs); !status.ok()) return status;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (Status status = checkOutput(plan_.outputs[i], outputs[i], inputs); !status.ok()) {
      return status;
    }
  }
  return overlap_.check(inputs, outputs);
}

Status Frame::bindBuffers(std::span<const TensorView> inputs, std::span<const TensorView> outputs) {
  if (Status grown = growWorkspace(); !grown.ok()) return grown;
  for (size_t i = 0; i < tables_.size(); ++i) {
    std::ranges::transform(plan_.launches[i].buffers, tables_[i].begin(), [&](BufferRef buffer) {
      return nonNull(addressOf(buffer, inputs, outputs));
    });
  }
  return {};
}

FrameCache::~FrameCache() {
  for (std::atomic<Frame*>& slot : idle_) delete slot.load();
}

std::unique_ptr<Frame> FrameCache::take() {
  for (std::atomic<Frame*>& slot : idle_) {
    if (slot.load(std::memory_order_relaxed) == nullptr) continue;
    if (Frame* frame = slot.exchange(nullptr)) return std::unique_ptr<Frame>(frame);
  }
  auto frame = std::make_unique<Frame>(plan_, allocator_);
  frame->peers = peers;
  return frame;
}

void FrameCache::put(std::unique_ptr<Frame> frame) {
  for (std::atomic<Frame*>& slot : idle_) {
    if (slot.load(std::memory_order_relaxed) != nullptr) continue;
    frame.reset(slot.exchange(frame.release()));
    if (!frame) return;
  }
}

}  // namespace ingot::runtime
