/*!
 * \file scheduler.h
 * \brief Proposes a schedule for each skeleton that fits, and picks the one predicted fastest.
 */
#pragma once

#include "passes/estimate/estimator.h"

namespace ingot::passes {

struct Estimate {
  llvm::SmallVector<gk::Schedule, 1> schedules;  //!< One for each space.
  Demand demand;
  double micros = 0;  //!< As a launch of its own.
};

/*!
 * \brief The schedules with the least predicted time for a whole kernel.
 *
 * A `rank` above 0 gives a runner-up instead, for tuning. Past the last, it gives the best again.
 */
Estimate chooseSchedules(llvm::ArrayRef<gk::Space> spaces, const gk::Target& target,
                         size_t rank = 0);

}  // namespace ingot::passes
