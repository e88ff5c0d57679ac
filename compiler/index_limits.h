/*!
 * \file index_limits.h
 * \brief Finds the inputs that are indices, so that random ones can be drawn in range.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot {

/*! \brief For each integer value that reaches a gather or a scatter, what it must stay below. */
llvm::DenseMap<mlir::Value, gk::Expr> findIndexLimits(mlir::func::FuncOp graph);

}  // namespace ingot
