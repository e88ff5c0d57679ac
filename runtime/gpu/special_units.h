/*!
 * \file special_units.h
 * \brief The instructions of a GPU that the simulator's host lacks.
 */
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace ingot::runtime::gpu {

inline uint16_t toBFloat16(float value) {
  auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/*!
 * \brief What a special-function unit might give: 1 to 2 ulp from the true value, to either side.
 * Whatever relies on more than the hardware promises then fails in the simulator too.
 */
inline float approximate(double exact) {
  auto nearest = static_cast<float>(exact);
  if (nearest == exact || !std::isfinite(nearest)) return nearest;
  float away = (std::bit_cast<uint64_t>(exact) >> 8 & 1) ? INFINITY : 0;
  bool isPast = (nearest > exact) == (away > exact);
  return std::nextafter(isPast ? nearest : std::nextafter(nearest, away), away);
}

}  // namespace ingot::runtime::gpu
