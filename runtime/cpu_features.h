/*!
 * \file cpu_features.h
 * \brief Whether this processor can run a plan's code.
 */
#pragma once

#include "runtime/plan.h"
#include "runtime/status.h"

namespace ingot::runtime {

/*! \brief Fails, naming the feature, if the plan needs one that is unknown or unavailable. */
Status checkCpuFeatures(const Plan& plan);

}  // namespace ingot::runtime
