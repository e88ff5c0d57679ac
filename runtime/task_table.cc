/*!
 * \file task_table.cc
 * \brief The tasks of a launch's members at the sizes of one call, shared out by their cost.
 */
#include "runtime/task_table.h"

#include <algorithm>
#include <cmath>

namespace ingot::runtime {
namespace {

// An executor shares slices by their number, so a costly task needs several, all but one empty.
constexpr int64_t kSlicesPerTask = 8;
constexpr int64_t kMaxSlices = 4096;
// No member is free: it takes a call, and the first cache lines of its buffers.
constexpr double kMemberMicros = 0.01;

}  // namespace

void PhaseTasks::clear() {
  parts_.clear();
  cuts_.clear();
}

void PhaseTasks::add(Part part) {
  if (part.end <= 0) return;
  part.begin = parts_.empty() ? 0 : parts_.back().end;
  part.end += part.begin;
  part.micros += kMemberMicros;
  parts_.push_back(part);
}

void PhaseTasks::cut(double shareMicros) {
  if (parts_.empty()) return;
  int64_t tasks = parts_.back().end;
  double total = 0;
  double longest = 0;
  for (const Part& part : parts_) {
    total += part.micros;
    longest = std::max(longest, part.micros / static_cast<double>(part.end - part.begin));
  }
  // A thread that joins several members has the arguments of each to fetch.
  if (parts_.size() > 1) shareMicros *= 2;
  // Other threads can take at most what lies beside the longest task.
  if (total < shareMicros || 2 * (total - longest) < shareMicros) {
    cuts_ = {0, tasks};
    return;
  }
  if (parts_.size() == 1) return;

  int64_t count = std::min(tasks, kMaxSlices / kSlicesPerTask) * kSlicesPerTask;
  auto part = parts_.begin();
  double before = 0;
  for (int64_t slice = 0; slice < count; ++slice) {
    double start = total * static_cast<double>(slice) / static_cast<double>(count);
    while (part + 1 != parts_.end() && before + part->micros <= start) before += part++->micros;
    double share = std::min((start - before) / part->micros, 1.0);
    cuts_.push_back(part->begin +
                    std::llround(share * static_cast<double>(part->end - part->begin)));
  }
  cuts_.push_back(tasks);
}

int64_t PhaseTasks::slices() const {
  if (parts_.empty()) return 0;
  return cuts_.empty() ? parts_.back().end : std::ssize(cuts_) - 1;
}

const PhaseTasks::Part* PhaseTasks::partOf(int64_t task) const {
  return std::to_address(std::ranges::upper_bound(parts_, task, {}, &Part::end));
}

void TaskTable::fill(const Plan& plan, const Launch& launch, std::span<const int64_t> values) {
  for (PhaseTasks& phase : phases) phase.clear();
  sizes.clear();
  scratchBytes = 0;
  for (const Member& member : launch.members) {
    phases.resize(std::max(phases.size(), member.phases.size()));
    for (size_t i = 0; i < member.phases.size(); ++i) {
      const Phase& phase = member.phases[i];
      auto elements = static_cast<double>(std::max<int64_t>(values[phase.elements], 0));
      phases[i].add({.entry = phase.entry,
                     .firstBuffer = member.firstBuffer,
                     .firstSize = static_cast<uint32_t>(sizes.size()),
                     .end = values[phase.tasks],
                     .micros = member.microsPerElement * elements});
    }
    for (SizeId id : member.sizes) sizes.push_back(values[id]);
    scratchBytes = std::max(scratchBytes, values[member.scratchBytes]);
  }
  for (PhaseTasks& phase : phases) phase.cut(plan.shareMicros);
}

}  // namespace ingot::runtime
