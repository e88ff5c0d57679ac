/*!
 * \file routines.h
 * \brief The routines that compute on the host. `gk.routine` in dialects/ops.td describes each.
 */
#pragma once

#include <algorithm>

#include "runtime/executor.h"
#include "runtime/plan.h"
#include "runtime/tensor.h"

namespace ingot::runtime {

/*! \brief Runs a launch whose routine is one of `kSort` to `kEigen`. */
Status runRoutine(const Launch& launch, std::span<const int64_t> sizes,
                  std::span<void* const> buffers, Executor& executor);

/*! \brief The operands of a routine, and then its result, which has elements. */
using RoutineTensors = std::span<const TensorView>;

Status sortRows(RoutineTensors tensors, bool descending, Executor& executor);
Status orderRows(RoutineTensors tensors, bool descending, Executor& executor);
Status multiplySparse(RoutineTensors tensors, Executor& executor);
Status suppressBoxes(RoutineTensors tensors);
Status callLapack(Routine routine, RoutineTensors tensors, Executor& executor);

/*! \brief Shares out `count` items, unless their `work`, in nanoseconds, is too little to pay. */
inline void shareOut(Executor& executor, int64_t count, int64_t work, TaskBody body) {
  constexpr int64_t kLeastWork = 8000;
  if (count > 1 && work >= kLeastWork) return executor.parallelFor(count, body);
  body(0, count);
}

}  // namespace ingot::runtime
