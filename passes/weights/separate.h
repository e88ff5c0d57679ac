/*!
 * \file separate.h
 * \brief Takes all that follows from the weights alone out of a graph, to be computed once.
 */
#pragma once

#include "dialects/gk.h"
#include "dialects/kernel/target.h"

namespace ingot::passes {

/*!
 * \brief Replaces those values by new arguments after the inputs, and gives a function without
 * arguments that returns them in that order. Null if the graph has no weights.
 *
 * For a CPU, the right factor of a product is packed into panels. What would be larger than the
 * weights it comes from stays in the graph.
 */
mlir::OwningOpRef<mlir::func::FuncOp> separateWeights(mlir::func::FuncOp graph,
                                                      const gk::Target& target);

}  // namespace ingot::passes
