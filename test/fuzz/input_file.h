/*!
 * \file input_file.h
 * \brief A fuzzer's bytes as a file, for the parsers that take a path.
 */
#pragma once

#include <cstdint>
#include <fstream>
#include <string>

namespace ingot::test {

/*! \brief Writes over `name` in the working folder, and gives it back. */
inline std::string inputFile(const std::string& name, const uint8_t* data, size_t size) {
  std::ofstream(name, std::ios::binary)
      .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  return name;
}

}  // namespace ingot::test
