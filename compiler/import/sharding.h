/*!
 * \file sharding.h
 * \brief Reads a sharding, and marks a graph with it.
 */
#pragma once

#include "dialects/gk.h"
#include "ingot/graph.h"
#include "llvm/Support/Error.h"

namespace ingot {

llvm::Expected<Sharding> parseSharding(llvm::StringRef json);

/*! \brief Replaces the mesh and the shardings of a graph, and verifies them. */
llvm::Error applySharding(mlir::func::FuncOp graph, const Sharding& sharding);

}  // namespace ingot
