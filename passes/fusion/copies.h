/*!
 * \file copies.h
 * \brief Prepares a graph for fusion, by giving an op of its own to all that may need a buffer.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::passes {

/*!
 * \brief Inserts `gk.copy` so that each result needing a buffer is its own, non-free op, and so
 * that no chain of views is too long for one offset. Very wide concatenations become trees.
 */
mlir::LogicalResult insertCopies(mlir::func::FuncOp graph);

/*!
 * \brief Copies each transpose that a reduction would read element by element. Fusion then weighs
 * that against turning it in tiles, in a kernel of its own. One that a broadcast has made larger
 * than its sources is left, since its copy could take any amount of memory.
 */
void copyReducedTransposes(mlir::func::FuncOp graph);

}  // namespace ingot::passes
