/*!
 * \file folder.h
 * \brief Folders that hold one `.npy` file for each named tensor.
 */
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runtime/status.h"
#include "runtime/tensor.h"

namespace ingot {

struct NamedTensor {
  std::string name;
  runtime::TensorView tensor;
};

/*! \brief `NAME.npy`, with slashes, control characters and percent signs percent-encoded. */
std::string tensorFileName(std::string_view name);

/*! \brief Where `folder` keeps the tensor called `name`. */
std::string tensorPath(const std::string& folder, std::string_view name);

/*! \brief Creates the folder and writes all tensors, or none. Of equal names, the last wins. */
runtime::Status writeTensorFolder(const std::string& folder, std::span<const NamedTensor> tensors);

}  // namespace ingot
