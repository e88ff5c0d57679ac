/*!
 * \file npy_header.h
 * \brief The Python dictionary that describes the array in a `.npy` file.
 */
#pragma once

#include <string>
#include <string_view>

#include "runtime/status.h"
#include "runtime/tensor.h"

namespace ingot {

struct NpyHeader {
  runtime::DType dtype = runtime::DType::kFloat32;
  runtime::Shape shape;
  bool bigEndian = false;
  bool fortranOrder = false;
};

runtime::Result<NpyHeader> parseNpyHeader(std::string_view text);

/*! \brief The dictionary for a little-endian, row-major tensor, without padding. */
std::string formatNpyHeader(const runtime::TensorView& tensor);

}  // namespace ingot
