/*!
 * \file models.h
 * \brief The estimator's model of each kind of device.
 */
#pragma once

#include "passes/estimate/estimator.h"
#include "passes/estimate/profile.h"

namespace ingot::passes {

Demand demandOf(const Profile& profile, const gk::Schedule& schedule, const gk::Target& target);
Demand demandOnCpu(const Profile& profile, const gk::Schedule& schedule, const gk::Target& target);
Demand demandOnGpu(const Profile& profile, const gk::Schedule& schedule, const gk::Target& target);

llvm::SmallVector<gk::Schedule> proposeForGpu(const Profile& profile, const gk::Target& target);

}  // namespace ingot::passes
