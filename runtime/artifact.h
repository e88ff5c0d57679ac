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

/*! \brief Gives a finished plan memory for its weights, which is returned for filling. */
Result<uint8_t*> allocateWeights(Plan& plan);

/*! \brief The bytes of `serializePlan`, without a copy of weights that `allocateWeights` holds. */
SharedBytes serializeInPlace(const Plan& plan);

/*! \brief Loading verifies everything else in any case. */
enum class VerifyWeights : bool { kNo, kYes };

/*!
 * \brief Verifies the checksum, decodes the plan and validates it.
 *
 * Weights are used where they lie if the bytes have an `owner`, and are otherwise copied.
 */
Result<Plan> parsePlan(std::span<const uint8_t> bytes, VerifyWeights verify = VerifyWeights::kNo,
                       std::shared_ptr<const void> owner = nullptr);

/*! \brief Writes the whole file or leaves `path` as it was. Messages start with the path. */
Status savePlan(const Plan& plan, const std::string& path);

/*! \brief Maps and parses a file. Messages start with the path. */
Result<Plan> loadPlan(const std::string& path, VerifyWeights verify = VerifyWeights::kNo);

}  // namespace ingot::runtime
