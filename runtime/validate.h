/*!
 * \file validate.h
 * \brief Checks that a plan refers only to things that it holds.
 */
#pragma once

#include "runtime/plan.h"
#include "runtime/status.h"

namespace ingot::runtime {

/*! \brief Checks every index, offset and enumerator. The rest of the runtime relies on this. */
Status validatePlan(const Plan& plan);

}  // namespace ingot::runtime
