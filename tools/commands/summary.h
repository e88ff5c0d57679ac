/*!
 * \file summary.h
 * \brief A tensor in one line.
 */
#pragma once

#include <string>

#include "runtime/tensor.h"

namespace ingot::tools {

/*!
 * \brief Such as `float32[2, 3], min -1, max 4, mean 0.5, 2 NaN`.
 *
 * The figures leave NaN out, and count both parts of a complex number.
 */
std::string summarize(const runtime::TensorView& tensor);

}  // namespace ingot::tools
