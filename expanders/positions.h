/*!
 * \file positions.h
 * \brief Formulas that find, check and follow positions, which are int64.
 */
#pragma once

#include "expanders/formula.h"

namespace ingot::expanders {

/*! \brief Counts negative indices from the end. */
Tensor fromFront(const Tensor& indices, const Expr& extent);
Tensor isInside(const Tensor& indices, const Expr& extent);

/*! \brief A row-major position in the leading axes of a tensor, built an axis at a time. */
struct Position {
  Tensor flat;
  Tensor isValid;

  explicit Position(Scope& scope);
  void descend(const Tensor& index, const Expr& extent);
  /*! \brief -1 where any index is out of range, which fails a gather or a scatter. */
  Tensor checked() const { return where(isValid, flat, -1); }
};

/*! \brief The checked positions that tuples of indices select, and in how many leading axes of x.
 */
std::pair<Tensor, int64_t> selectRows(const Tensor& x, const Tensor& tuples);
/*! \brief In the elements of `x`, that of each index along `axis` at its own place in the others.
 */
Tensor positionsAlong(const Tensor& x, const Tensor& indices, int64_t axis);
/*!
 * \brief Notes on a gather from the flattened `table` that its indices keep to their own place on
 * the first `batches` axes, but for `free`. Sharding then needs no exchange along those.
 */
Tensor withBatches(const Tensor& gathered, llvm::ArrayRef<Expr> table, int64_t batches,
                   std::optional<int64_t> free = {});
/*! \brief As NumPy's `take_along_axis`, without negative indices. */
Tensor takeAlong(const Tensor& x, const Tensor& indices, int64_t axis);
/*! \brief `scatter` on the leading `axes` of x, with `positions` shaped as those of `updates`. */
Tensor scatterAt(std::optional<Combiner> combiner, const Tensor& x, int64_t axes,
                 const Tensor& positions, const Tensor& updates);

/*! \brief For each element of a matrix, its column less its row. */
Tensor diagonalNumbers(Scope& scope, const Expr& rows, const Expr& columns);
/*! \brief Replaces the last two axes by one of their diagonals. */
Tensor diagonal(const Tensor& x, int64_t offset = 0);
/*! \brief `x`, whose last two extents must be equal. */
Tensor squareMatrices(const Tensor& x, llvm::StringRef role);

/*! \brief How many of the bools hold, with rank 0. */
Tensor countTrue(const Tensor& mask);
/*! \brief The positions in a vector of bools of the `count` that hold. */
Tensor positionsOfTrue(const Tensor& mask, const Expr& count);
/*! \brief How often each position below `count` occurs. */
Tensor tally(const Tensor& positions, const Expr& count);
/*! \brief The coordinates of row-major positions, one tensor for each axis. */
Results unravel(const Tensor& positions, llvm::ArrayRef<Expr> shape);

/*! \brief The first `count` positions along an axis in a stable order, in which NaN is the largest.
 */
Tensor orderAlong(const Tensor& x, int64_t axis, const Expr& count, bool descending = false);
/*! \brief How many elements of an ascending vector lie below each value, or with `orEqual` not
 * above. */
Tensor searchSorted(const Tensor& sorted, const Tensor& values, bool orEqual);

}  // namespace ingot::expanders
