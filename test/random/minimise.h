/*!
 * \file minimise.h
 * \brief Shrinks a graph that fails.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::test {

/*! \brief Drops results and turns ops into inputs, for a limited time, while `fails` holds. */
void minimise(mlir::OwningOpRef<mlir::func::FuncOp>& graph,
              llvm::function_ref<bool(mlir::func::FuncOp)> fails);

}  // namespace ingot::test
