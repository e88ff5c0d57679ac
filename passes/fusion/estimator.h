/*!
 * \file estimator.h
 * \brief Predicts how long a kernel takes under a schedule, and picks the fastest schedule.
 */
#pragma once

#include "dialects/kernel/schedule.h"
#include "dialects/kernel/space.h"
#include "dialects/kernel/target.h"

namespace ingot::passes {

/*! \brief The predicted time of one space, without the cost of launching its first phase. */
double estimateMicros(const gk::Space& space, const gk::Schedule& schedule,
                      const gk::Target& target);

struct Estimate {
  llvm::SmallVector<gk::Schedule, 1> schedules;  //!< One for each space.
  double micros = 0;
};

/*! \brief The schedules with the least predicted time for a whole kernel. */
Estimate chooseSchedules(llvm::ArrayRef<gk::Space> spaces, const gk::Target& target);

}  // namespace ingot::passes
