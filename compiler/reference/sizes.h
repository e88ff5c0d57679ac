/*!
 * \file sizes.h
 * \brief The values of named sizes, and of the extents written in terms of them.
 */
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "dialects/types.h"
#include "runtime/tensor.h"

namespace ingot {

using NamedSizes = std::map<std::string, int64_t>;

namespace reference {

/*! \brief The value of an expression. `sizes` must have every name in it. */
int64_t evaluate(const gk::Expr& extent, const NamedSizes& sizes);

runtime::Shape shapeOf(mlir::Value tensor, const NamedSizes& sizes);
runtime::DType dtypeOf(mlir::Value tensor);

}  // namespace reference
}  // namespace ingot
