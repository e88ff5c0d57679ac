/*!
 * \file npy.h
 * \brief Reads and writes NumPy's `.npy` files. Every message starts with the path.
 */
#pragma once

#include <string>

#include "runtime/file.h"
#include "runtime/status.h"
#include "runtime/tensor.h"

namespace ingot {

/*!
 * \brief Reads a file of format 1 to 3, in either byte order and either element order.
 *
 * The two-byte void type is bfloat16, as ml_dtypes saves it. Booleans come out as 0 or 1.
 */
runtime::Result<runtime::Tensor> readNpy(const std::string& path);

/*! \brief Writes a complete, closed file, which appears at `path` when it is committed. */
runtime::Result<runtime::StagedFile> stageNpy(const std::string& path,
                                              const runtime::TensorView& tensor);

/*! \brief Writes the whole file or leaves `path` as it was. */
runtime::Status writeNpy(const std::string& path, const runtime::TensorView& tensor);

}  // namespace ingot
