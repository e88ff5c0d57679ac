/*!
 * \file device_workload.cc
 * \brief A call that can be repeated on a GPU.
 */
#include "tools/measure/device_workload.h"

#include <algorithm>

namespace ingot::measure {
namespace {

using runtime::Result;
using runtime::Status;
using runtime::TensorView;
using runtime::gpu::DeviceMemory;

// A batch lasts about this long, so that the one wait at its end is under 1% of it.
constexpr double kBatchMicros = 2000;
// Fewer launches than the driver queues before it makes the host wait.
constexpr int kHostBatch = 32;
constexpr size_t kHostRounds = 9;

}  // namespace

Result<DeviceWorkload> DeviceWorkload::upload(const Workload& host,
                                              runtime::gpu::Program& program) {
  DeviceWorkload work(program);
  work.inputs_.assign(host.inputs().begin(), host.inputs().end());
  work.outputs_.assign(host.outputs().begin(), host.outputs().end());
  for (std::vector<TensorView>* views : {&work.inputs_, &work.outputs_}) {
    for (TensorView& view : *views) {
      if (!view.data) continue;  // An output that updates an input.
      Result<DeviceMemory> memory = program.allocate(view.bytes());
      if (!memory.ok()) return memory.status();
      Status copied =
          views == &work.inputs_ ? program.copy(memory->get(), view.data, view.bytes()) : Status();
      if (!copied.ok()) return copied;
      view.data = work.memory_.emplace_back(std::move(*memory)).get();
    }
  }
  // A launch that is timed alone needs what those before it have left.
  Status ran = program.enqueue(work.inputs_, work.outputs_);
  if (ran.ok()) ran = program.wait();
  if (!ran.ok()) return ran;
  return work;
}

Result<Timing> DeviceWorkload::time(std::optional<size_t> launch, int64_t bytes,
                                    double budgetMicros) {
  Result<DeviceMemory> from = program_->allocate(bytes / 2);
  Result<DeviceMemory> to = program_->allocate(bytes / 2);
  if (!from.ok() || !to.ok()) return from.ok() ? to.status() : from.status();
  Status failed;
  auto note = [&](const Status& status) {
    if (failed.ok()) failed = status;
  };
  int batch = 1;
  auto inBatch = [&](const auto& queue) {
    return [&, queue] {
      for (int i = 0; i < batch; ++i) note(queue());
      note(program_->wait());
    };
  };
  std::array<Action, 2> rivals = {
      inBatch([&] { return program_->enqueue(inputs_, outputs_, nullptr, launch); }),
      inBatch([&] { return program_->copy(to->get(), from->get(), bytes / 2); })};
  batch = static_cast<int>(std::clamp(kBatchMicros / race(rivals, 0, [] {}).front(), 1.0, 1000.0));
  std::vector<double> micros = race(rivals, budgetMicros, [] {});
  return failed.ok() ? Result<Timing>({micros[0] / batch, micros[1] / batch}) : failed;
}

Result<double> DeviceWorkload::timeHost() {
  std::vector<double> rounds;
  Stopwatch all;
  while (rounds.size() < kHostRounds && (rounds.empty() || all.micros() < 100 * kBatchMicros)) {
    Stopwatch watch;
    for (int i = 0; i < kHostBatch; ++i) {
      if (Status queued = program_->enqueue(inputs_, outputs_); !queued.ok()) return queued;
    }
    rounds.push_back(watch.micros() / kHostBatch);
    if (Status waited = program_->wait(); !waited.ok()) return waited;
  }
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2];
}

}  // namespace ingot::measure
