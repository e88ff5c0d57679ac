/*!
 * \file task_table.h
 * \brief The tasks of a launch's members at the sizes of one call, shared out by their cost.
 */
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/plan.h"

namespace ingot::runtime {

/*! \brief One phase of all members. Their tasks are numbered one member after another. */
class PhaseTasks {
 public:
  /*! \brief The tasks of one member. */
  struct Part {
    uint64_t entry = 0;
    uint32_t firstBuffer = 0;
    uint32_t firstSize = 0;  //!< In `TaskTable::sizes`.
    int64_t begin = 0;
    int64_t end = 0;
    double micros = 0;
  };

  void clear();
  /*! \brief Adds a part whose own tasks are [0, part.end). */
  void add(Part part);
  /*! \brief Cuts the tasks into slices of equal cost; into one, if sharing would not pay.
   */
  void cut(double shareMicros);

  int64_t slices() const;

  /*! \brief Calls `run(part, begin, end)` on the part's own tasks that slices [first, last) hold.
   */
  template <typename Run>
  void forEach(int64_t first, int64_t last, Run run) const {
    int64_t begin = cuts_.empty() ? first : cuts_[first];
    int64_t end = cuts_.empty() ? last : cuts_[last];
    for (const Part* part = partOf(begin); begin < end; ++part) {
      int64_t stop = end < part->end ? end : part->end;
      run(*part, begin - part->begin, stop - part->begin);
      begin = stop;
    }
  }

 private:
  const Part* partOf(int64_t task) const;

  std::vector<Part> parts_;
  std::vector<int64_t> cuts_;  //!< Where each slice starts, then the end. If none, a task is one.
};

struct TaskTable {
  TaskTable(const Plan& plan, const Launch& launch, std::span<const int64_t> values) {
    fill(plan, launch, values);
  }
  TaskTable() = default;

  /*! \brief For other sizes of the same launch, in the storage that it has. */
  void fill(const Plan& plan, const Launch& launch, std::span<const int64_t> values);

  std::vector<PhaseTasks> phases;
  std::vector<int64_t> sizes;  //!< The values of each member's `Member::sizes`.
  int64_t scratchBytes = 0;
};

}  // namespace ingot::runtime
