/*!
 * \file sliding.h
 * \brief Convolution and pooling along any number of axes.
 */
#pragma once

#include "expanders/formula.h"

namespace ingot::expanders {

/*! \brief How windows slide along one axis. */
struct Sliding {
  int64_t axis = 0;
  Expr size;
  int64_t step = 1;
  int64_t dilation = 1;
  Expr head;  //!< The padding.
  Expr tail;
  Expr count;  //!< Of the windows. The last may stick out of the padding.

  Expr span() const { return (size - 1) * dilation + 1; }
  /*! \brief Pads so that a window starts at every step. The odd element goes last, or first. */
  void padSame(const Expr& extent, bool oddGoesFirst = false);
};

/*!
 * \brief One for each of `sizes`, from axis `first` on, by the attributes `strides`, `dilations`,
 * `pads`, `auto_pad` and `ceil_mode` as ONNX has them.
 */
llvm::SmallVector<Sliding> slidingsOf(const Options& options, const Tensor& x, int64_t first,
                                      llvm::ArrayRef<Expr> sizes);

/*! \brief The maximum or the sum of each window. Padding changes neither. */
Tensor pool(Combiner combiner, const Tensor& x, llvm::ArrayRef<Sliding> slidings);

/*!
 * \brief Cross-correlates x [N, C, ...] with w [O, C / groups, ...]. C is last in all three if the
 * first sliding is along axis 1.
 */
Tensor convolve(const Tensor& x, const Tensor& w, llvm::ArrayRef<Sliding> slidings, int64_t groups);

}  // namespace ingot::expanders
