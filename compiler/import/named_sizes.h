/*!
 * \file named_sizes.h
 * \brief Checks where the named sizes of a graph come from, and fixes them to numbers.
 */
#pragma once

#include <map>
#include <string>

#include "dialects/gk.h"

namespace ingot {

/*! \brief Checks that every named size is, alone, an extent of some input. */
mlir::LogicalResult checkSizesAreBound(mlir::func::FuncOp graph);

/*! \brief Replaces named sizes by numbers. The graph must then be verified again. */
mlir::LogicalResult fixSizes(mlir::func::FuncOp graph, const std::map<std::string, int64_t>& sizes);

}  // namespace ingot
