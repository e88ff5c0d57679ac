/*!
 * \file simulator.cc
 * \brief The device of `cuda-sim`: the host's memory, and queues that do their work at once.
 */
#include <mutex>
#include <set>

#include "runtime/code_image.h"
#include "runtime/cpu_features.h"
#include "runtime/float_mode.h"
#include "runtime/gpu/block_simulator.h"
#include "runtime/gpu/library_call.h"
#include "runtime/launch.h"

namespace ingot::runtime::gpu {
namespace {

/*! \brief Fills new memory, so that what a kernel fails to write is seldom right. */
constexpr int kStaleByte = 0xd7;

struct SimulatedDevice : Device {
  SimulatedDevice(const Plan& plan, CodeImage code) : plan(plan), code(std::move(code)) {}

  Result<uint64_t> identify(Stream stream) override { return reinterpret_cast<uint64_t>(stream); }
  Result<std::unique_ptr<Queue>> openQueue(Stream stream) override;

  const Plan& plan;
  CodeImage code;
  std::mutex mutex;
  Allocations memory;
  BlockSimulator blocks{memory};
};

class SimulatedQueue : public Queue {
 public:
  explicit SimulatedQueue(SimulatedDevice& device) : device_(device) {}
  ~SimulatedQueue() override {
    std::scoped_lock lock(device_.mutex);
    for (uint64_t address : allocations_) device_.memory.erase(address);
  }
  SimulatedQueue(const SimulatedQueue&) = delete;
  SimulatedQueue& operator=(const SimulatedQueue&) = delete;

  Status open() {
    auto bytes = static_cast<int64_t>(device_.plan.launches.size() * sizeof(int32_t));
    Result<void*> words = allocate(bytes);
    if (words.ok()) errorWords_ = static_cast<int32_t*>(std::memset(*words, 0, bytes));
    return words.status();
  }

  Result<void*> allocate(int64_t bytes) override {
    Result<Buffer> buffer = Buffer::allocate(bytes);
    if (!buffer.ok()) return buffer.status();
    void* start = std::memset(buffer->data(), kStaleByte, bytes);
    std::scoped_lock lock(device_.mutex);
    device_.memory.emplace(reinterpret_cast<uint64_t>(start), std::move(*buffer));
    allocations_.insert(reinterpret_cast<uint64_t>(start));
    return start;
  }

  void release(void* memory) override {
    std::scoped_lock lock(device_.mutex);
    auto address = reinterpret_cast<uint64_t>(memory);
    if (allocations_.erase(address) > 0) device_.memory.erase(address);
  }

  Status copy(void* to, const void* from, int64_t bytes) override {
    std::memcpy(to, from, bytes);
    return {};
  }

  Status submit(std::span<const Step> steps) override {
    std::scoped_lock lock(device_.mutex);
    DefaultFloatMode mode;
    for (const Step& step : steps) {
      if (step.launch->routine == Routine::kMatMul) runOnHost(MatMulCall(step));
      if (step.launch->routine == Routine::kConvolution) runOnHost(ConvolutionCall(step));
      if (step.launch->routine == Routine::kAttention) runOnHost(AttentionCall(step));
      if (!step.grid) continue;
      auto* entry = const_cast<uint8_t*>(device_.code.data() + step.grid->entry);
      Status ran = device_.blocks.run(reinterpret_cast<abi::SimulatedEntry>(entry), step);
      if (!ran.ok()) return failure(describe(*step.launch), ": ", ran.message());
    }
    return {};
  }

  Status wait() override { return {}; }
  int32_t* errorWords() override { return errorWords_; }

 private:
  SimulatedDevice& device_;
  std::set<uint64_t> allocations_;
  int32_t* errorWords_ = nullptr;
};

Result<std::unique_ptr<Queue>> SimulatedDevice::openQueue(Stream) {
  auto queue = std::make_unique<SimulatedQueue>(*this);
  if (Status opened = queue->open(); !opened.ok()) return opened;
  return std::unique_ptr<Queue>(std::move(queue));
}

}  // namespace

Result<std::unique_ptr<Device>> openSimulator(const Plan& plan) {
  if (Status runnable = checkCpuFeatures(plan); !runnable.ok()) return runnable;
  Result<CodeImage> code = CodeImage::map(plan);
  if (!code.ok()) return code.status();
  return std::unique_ptr<Device>(std::make_unique<SimulatedDevice>(plan, std::move(*code)));
}

}  // namespace ingot::runtime::gpu
