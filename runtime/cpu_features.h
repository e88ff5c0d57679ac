/*!
 * \file cpu_features.h
 * \brief Whether this processor can run a plan's code.
 */
#pragma once

#include "runtime/plan.h"
#include "runtime/status.h"

namespace ingot::runtime {

/*! \brief Fails, naming it, if the plan needs another architecture or a feature that is absent. */
Status checkCpuFeatures(const Plan& plan);

}  // namespace ingot::runtime
