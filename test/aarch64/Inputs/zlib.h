/*!
 * \file zlib.h
 * \brief The one function of zlib that the runtime calls. Debian has no cross package of it.
 */
#pragma once

#include <cstddef>
#include <cstdint>

inline uint32_t crc32_z(uint32_t crc, const uint8_t* bytes, size_t count) {
  crc = ~crc;
  for (size_t i = 0; i < count; ++i) {
    crc ^= bytes[i];
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
  }
  return ~crc;
}
