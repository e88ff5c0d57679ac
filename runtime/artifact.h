/*!
 * \file artifact.h
 * \brief Reads and writes `.ingot` files; docs/artifact.md describes the format.
 */
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/plan.h"
#include "runtime/status.h"

namespace ingot::runtime {

inline constexpr uint32_t kArtifactVersion = 1;

std::vector<uint8_t> serializePlan(const Plan& plan);

/*! \brief Verifies the checksum, decodes the plan and validates it. */
Result<Plan> parsePlan(std::span<const uint8_t> bytes);

/*! \brief Writes the whole file or leaves `path` as it was. Messages start with the path. */
Status savePlan(const Plan& plan, const std::string& path);

/*! \brief Reads and parses a file. Messages start with the path. */
Result<Plan> loadPlan(const std::string& path);

}  // namespace ingot::runtime
