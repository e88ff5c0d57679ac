/*!
 * \file queue.cc
 * \brief Queues a plan's work on one CUDA stream.
 */
#include <bit>
#include <mutex>
#include <optional>
#include <unordered_set>

#include "runtime/abi.h"
#include "runtime/cuda/libraries.h"
#include "runtime/cuda/module.h"
#include "runtime/cuda/replays.h"
#include "runtime/gpu/library_call.h"
#include "runtime/launch.h"

namespace ingot::runtime::cuda {
namespace {

class StreamQueue : public gpu::Queue {
 public:
  StreamQueue(const Module& module, CUstream stream)
      : module_(module), cu_(*module.gpu.driver), stream_(stream), replays_(std::in_place, cu_) {}

  ~StreamQueue() override {
    ContextScope scope(module_.gpu);
    cu_.cuCtxSynchronize();
    replays_.reset();
    libraries_.clear();
    solver_.reset();
    for (void* memory : allocations_) cu_.cuMemFree(onDevice(memory));
    if (errorWords_) cu_.cuMemFreeHost(errorWords_);
  }
  StreamQueue(const StreamQueue&) = delete;
  StreamQueue& operator=(const StreamQueue&) = delete;

  Status open() {
    ContextScope scope(module_.gpu);
    if (isCapturing()) return warmUpFirst();
    // With unified addressing, the GPU reaches pinned memory at the host's own address.
    size_t bytes = (module_.plan.launches.size() + 1) * sizeof(int32_t);
    CUresult result = cu_.cuMemHostAlloc(&errorWords_, bytes, CU_MEMHOSTALLOC_DEVICEMAP);
    if (!result) std::memset(errorWords_, 0, bytes);
    return cu_.check(result, "allocate pinned memory");
  }

  Result<void*> allocate(int64_t bytes) override {
    ContextScope scope(module_.gpu);
    // The memory would belong to the caller's graph, and not exist between its launches.
    if (isCapturing()) return warmUpFirst();
    CUdeviceptr address = 0;
    CUresult result = cu_.cuMemAllocAsync(&address, bytes, stream_);
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
      return failure(Cause::kOutOfMemory, "cannot allocate ", bytes,
                     " bytes: the GPU is out of memory");
    if (result) return cu_.check(result, "allocate memory on the GPU");
    std::scoped_lock lock(mutex_);
    return *allocations_.insert(std::bit_cast<void*>(address)).first;
  }

  void release(void* memory) override {
    ContextScope scope(module_.gpu);
    std::scoped_lock lock(mutex_);
    // A graph of the caller's holds on to what its calls used.
    if (captured_.contains(memory) || isCapturing()) return;
    if (cu_.cuMemFreeAsync(onDevice(memory), stream_) == CUDA_SUCCESS) allocations_.erase(memory);
  }

  Status copy(void* to, const void* from, int64_t bytes) override {
    ContextScope scope(module_.gpu);
    return cu_.check(cu_.cuMemcpyAsync(onDevice(to), onDevice(from), bytes, stream_),
                     "copy a tensor");
  }

  Status submit(std::span<const gpu::Step> steps) override {
    ContextScope scope(module_.gpu);
    if (isCapturing()) {
      std::scoped_lock lock(mutex_);
      captured_ = allocations_;
    } else if (steps.size() > 1) {
      return replays_->submit(steps, stream_,
                              [&](CUstream stream) { return launchAll(steps, stream); });
    }
    return launchAll(steps, stream_);
  }

  std::optional<Status> compute(Routine routine, std::span<const TensorView> tensors) override {
    // A call of cuSOLVER costs more than the host takes for a smaller matrix, copies included.
    constexpr int64_t kFewestRows = 64;
    if (routine < Routine::kCholesky || tensors[0].shape[1] < kFewestRows) return std::nullopt;
    ContextScope scope(module_.gpu);
    if (!solver_) {
      Result<std::unique_ptr<Solver>> opened = openCusolver(cu_, stream_);
      if (!opened.ok()) return opened.status();
      solver_ = std::move(*opened);
    }
    return solver_->run(routine, tensors, [this](int64_t bytes) { return scratch(bytes); });
  }

  Status wait() override {
    ContextScope scope(module_.gpu);
    return cu_.check(cu_.cuStreamSynchronize(stream_), "finish the work on the GPU");
  }

  int32_t* errorWords() override { return static_cast<int32_t*>(errorWords_); }

 private:
  bool isCapturing() const { return cu_.isCapturing(stream_); }

  Status launchAll(std::span<const gpu::Step> steps, CUstream stream) {
    for (const gpu::Step& step : steps) {
      Status queued = step.grid ? launchGrid(step, stream) : callLibrary(step, stream);
      if (!queued.ok()) return failure(describe(*step.launch), ": ", queued);
    }
    return {};
  }

  Status launchGrid(const gpu::Step& step, CUstream stream) {
    void* parameter = const_cast<uint64_t*>(step.words.data());
    return cu_.check(
        cu_.cuLaunchKernel(module_.functionOf(*step.grid), step.blocks, 1, 1, abi::kBlockThreads, 1,
                           1, step.grid->sharedBytes, stream, &parameter, nullptr),
        "launch it");
  }

  Status callLibrary(const gpu::Step& step, CUstream stream) {
    bool multiplies = step.launch->routine == Routine::kMatMul;
    if (multiplies && gpu::MatMulCall(step).sizes.k == 0) {
      gpu::MatMulCall call(step);
      size_t bytes = call.sizes.batch * call.sizes.m * call.sizes.n * bytesOf(call.resultType);
      return cu_.check(cu_.cuMemsetD8Async(onDevice(call.result), 0, bytes, stream), "clear it");
    }
    std::unique_ptr<Library>& library = libraries_[step.launch->routine];
    if (!library) {
      auto open = multiplies                                    ? openCublas
                  : step.launch->routine == Routine::kAttention ? openCudnnAttention
                                                                : openCudnn;
      Result<std::unique_ptr<Library>> opened = open(module_.plan.tf32 != 0);
      if (!opened.ok()) return opened.status();
      library = std::move(*opened);
    }
    return library->run(step, stream, [this](int64_t bytes) { return scratch(bytes); });
  }

  Result<void*> scratch(int64_t bytes) {
    if (bytes <= scratchBytes_) return scratch_;
    Result<void*> larger = allocate(bytes);
    if (!larger.ok()) return larger;
    replays_->invalidate();
    if (scratch_) release(scratch_);
    scratchBytes_ = bytes;
    return scratch_ = *larger;
  }

  const Module& module_;
  const Driver& cu_;
  CUstream stream_;
  std::optional<Replays> replays_;
  std::map<Routine, std::unique_ptr<Library>> libraries_;
  std::unique_ptr<Solver> solver_;
  void* errorWords_ = nullptr;
  void* scratch_ = nullptr;
  int64_t scratchBytes_ = 0;
  std::mutex mutex_;  //!< For the next two, since memory is released outside any call.
  std::unordered_set<void*> allocations_;
  std::unordered_set<void*> captured_;
};

}  // namespace

Result<std::unique_ptr<gpu::Queue>> Module::openQueue(gpu::Stream stream) {
  auto queue = std::make_unique<StreamQueue>(*this, static_cast<CUstream>(stream));
  if (Status opened = queue->open(); !opened.ok()) return opened;
  return std::unique_ptr<gpu::Queue>(std::move(queue));
}

}  // namespace ingot::runtime::cuda
