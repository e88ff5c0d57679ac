/*!
 * \file reductions.h
 * \brief Formulas that combine many elements. Reduced axes stay, with extent 1.
 */
#pragma once

#include "expanders/tensor.h"

namespace ingot::expanders {

using gk::Combiner;

/*! \brief Combines along `axes`; an empty list stands for all of them. */
Tensor reduce(Combiner combiner, const Tensor& x, llvm::ArrayRef<int64_t> axes);
inline Tensor reduceSum(const Tensor& x, llvm::ArrayRef<int64_t> axes) {
  return reduce(Combiner::Sum, x, axes);
}
inline Tensor reduceMax(const Tensor& x, llvm::ArrayRef<int64_t> axes) {
  return reduce(Combiner::Max, x, axes);
}
/*! \brief Whether any, or all, of the bools hold. Of rank 0. */
Tensor anyOf(const Tensor& x);
Tensor allOf(const Tensor& x);
/*! \brief How many elements a reduction along `axes` combines into each result. */
Expr countOver(const Tensor& x, llvm::ArrayRef<int64_t> axes);
Tensor reduceMean(const Tensor& x, llvm::ArrayRef<int64_t> axes);

/*! \brief The position of the first maximum or minimum, or of the first NaN. */
Tensor positionOfExtreme(Combiner extreme, const Tensor& x, int64_t axis, mlir::Type element);

struct Moments {
  Tensor mean;
  Tensor centered;
  Tensor variance;
};

/*! \brief Takes two passes: E[x^2] - E[x]^2 cancels when the mean is large. */
Moments momentsOf(const Tensor& x, llvm::ArrayRef<int64_t> axes);

/*! \brief Undoes a broadcast from `shape`: sums over the axes that it added or stretched. */
Tensor sumToShape(const Tensor& x, llvm::ArrayRef<Expr> shape);

/*! \brief Element i combines elements 0 to i along an axis. */
Tensor scan(Combiner combiner, const Tensor& x, int64_t axis);

/*! \brief The matrix product on the last two axes. The others broadcast. */
Tensor matmul(const Tensor& a, const Tensor& b);

/*! \brief Replaces the op by the primitives that it stands for. */
void expandAttend(gk::AttendOp op);

/*! \brief Replaces the op, if it is `bytewise`, by the plain product that it stands for. */
void expandBytewise(gk::MatMulOp op);

/*! \brief Combines row i of `updates` [N, C] into row `indices[i]` of `x` [R, C]. Without a
 * combiner, the last update replaces the row. */
Tensor scatter(std::optional<Combiner> combiner, const Tensor& x, const Tensor& indices,
               const Tensor& updates);

}  // namespace ingot::expanders
