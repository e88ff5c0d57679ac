/*!
 * \file replays.cc
 * \brief Replays the steps of a call as one CUDA graph.
 */
#include "runtime/cuda/replays.h"

#include <algorithm>
#include <utility>

namespace ingot::runtime::cuda {
namespace {

// A caller's allocator often hands out a few sets of buffers in turn.
constexpr size_t kRemembered = 8;

}  // namespace

Replays::~Replays() {
  keep(0);
  if (recorder_) cu_.cuStreamDestroy(recorder_);
}

// The driver frees a graph that is still running when it has finished.
void Replays::keep(size_t count) {
  for (; recent_.size() > count; recent_.pop_back()) {
    if (recent_.back().graph) cu_.cuGraphExecDestroy(recent_.back().graph);
  }
}

CUgraphExec Replays::record(const std::function<Status(CUstream)>& launchAll) {
  if (!recorder_ && cu_.cuStreamCreate(&recorder_, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS)
    return nullptr;
  if (cu_.cuStreamBeginCapture(recorder_, CU_STREAM_CAPTURE_MODE_RELAXED) != CUDA_SUCCESS)
    return nullptr;
  Status launched = launchAll(recorder_);
  CUgraph graph = nullptr;
  if (cu_.cuStreamEndCapture(recorder_, &graph) != CUDA_SUCCESS) return nullptr;
  CUgraphExec ready = nullptr;
  if (launched.ok() && !stale_ && cu_.cuGraphInstantiateWithFlags(&ready, graph, 0) != CUDA_SUCCESS)
    ready = nullptr;
  cu_.cuGraphDestroy(graph);
  return ready;
}

Status Replays::submit(std::span<const gpu::Step> steps, CUstream stream,
                       const std::function<Status(CUstream)>& launchAll) {
  if (std::exchange(stale_, false)) keep(0);
  auto found = std::ranges::find_if(
      recent_, [&](const Entry& entry) { return std::ranges::equal(entry.steps, steps); });
  if (found == recent_.end()) {
    Status launched = launchAll(stream);
    if (std::exchange(stale_, false)) keep(0);
    if (!launched.ok()) return launched;
    keep(kRemembered - 1);
    recent_.push_front({{steps.begin(), steps.end()}});
    return {};
  }
  std::rotate(recent_.begin(), found, found + 1);
  Entry& entry = recent_.front();
  if (!entry.graph && !entry.refused) {
    entry.graph = record(launchAll);
    entry.refused = !entry.graph;
  }
  // What cannot be recorded still runs, and reports its own errors.
  if (entry.refused) return launchAll(stream);
  return cu_.check(cu_.cuGraphLaunch(entry.graph, stream), "launch a CUDA graph");
}

}  // namespace ingot::runtime::cuda
