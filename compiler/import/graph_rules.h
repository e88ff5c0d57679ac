/*!
 * \file graph_rules.h
 * \brief The rules of a graph that no op's verifier sees.
 */
#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/*! \brief One function of gk ops, with distinct names, an output, and sizes that inputs give. */
mlir::LogicalResult checkGraphRules(mlir::ModuleOp module);

}  // namespace ingot
