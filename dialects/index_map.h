/*!
 * \file index_map.h
 * \brief Where an op reads its operands, as a function of the offset in its result.
 *
 * An element is named by its row-major offset, so reshapes and elementwise ops map it to itself.
 * Other ops cut the offset into coordinates, but only at the axes that they treat differently.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::gk {

/*! \brief The coordinates of the element at `offset`. */
Shape delinearize(const Expr& offset, llvm::ArrayRef<Expr> shape);
/*! \brief The offset of the element at `coordinates`. */
Expr linearize(llvm::ArrayRef<Expr> coordinates, llvm::ArrayRef<Expr> shape);

/*! \brief `shape` as three axes: all before [first, last), that range, and all after it. */
Shape collapseAround(llvm::ArrayRef<Expr> shape, size_t first, size_t last);

/*! \brief Whether the neighbours in a row of a transposed tensor lay apart before. */
bool breaksRows(mlir::Value transposed, llvm::ArrayRef<int64_t> permutation);

}  // namespace ingot::gk
