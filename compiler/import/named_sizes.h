/*!
 * \file named_sizes.h
 * \brief Checks where the named sizes of a graph come from, and fixes them to numbers.
 */
#pragma once

#include <map>
#include <set>
#include <string>

#include "dialects/gk.h"

namespace ingot {

/*! \brief The named size that a call can tell from an extent: it is that, or a multiple of it. */
std::optional<std::string> nameBoundBy(const gk::Expr& extent);

/*! \brief Checks that an extent of some input tells each named size. */
mlir::LogicalResult checkSizesAreBound(mlir::func::FuncOp graph);

/*! \brief Checks the sizes that a user has asked for against the names that a graph has. */
mlir::LogicalResult checkGivenSizes(mlir::MLIRContext* context, const std::set<std::string>& known,
                                    const std::map<std::string, int64_t>& sizes);

using SizeReplacements = std::map<std::string, gk::Expr>;

gk::Expr substitute(const gk::Expr& size, const SizeReplacements& replacements);

/*! \brief The graph must then be verified again. */
mlir::LogicalResult replaceSizes(mlir::func::FuncOp graph, const SizeReplacements& replacements);

/*! \brief The same, for numbers that a user has asked for. */
mlir::LogicalResult fixSizes(mlir::func::FuncOp graph, const std::map<std::string, int64_t>& sizes);

}  // namespace ingot
