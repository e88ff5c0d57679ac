/*!
 * \file estimator.h
 * \brief Predicts how long a kernel takes under a schedule.
 */
#pragma once

#include "dialects/kernel/schedule.h"
#include "dialects/kernel/space.h"
#include "dialects/kernel/target.h"

namespace ingot::passes {

/*! \brief The predicted time of one space, without the cost of launching its first phase. */
double estimateMicros(const gk::Space& space, const gk::Schedule& schedule,
                      const gk::Target& target);

}  // namespace ingot::passes
