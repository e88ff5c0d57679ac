/*!
 * \file sampling.h
 * \brief Formulas that read a tensor between its elements.
 */
#pragma once

#include "expanders/formula.h"

namespace ingot::expanders {

enum class Filter : uint8_t { kNearest, kLinear, kCubic };

/*! \brief The weight of an element at that distance. `slope` is that of a cubic filter at 1. */
Tensor weightAt(Filter filter, const Tensor& distance, double slope = -0.75);

struct Resampling {
  Filter filter = Filter::kLinear;
  double slope = -0.75;
  bool excludesOutside = false;  //!< Or else the edge is repeated.
  /*! \brief The float64 below 1 that narrows the distances, so that shrinking averages; and how
   * many elements that reaches. */
  std::optional<std::pair<Tensor, Expr>> stretch;
};

/*! \brief Reads an axis at float64 `places`. For the nearest element, they must be whole. */
Tensor resample(const Tensor& x, int64_t axis, const Tensor& places, const Resampling& how);

/*! \brief The elements along one axis that a place is read from. */
struct Tap {
  Tensor index;  //!< One outside the axis reads zero.
  Tensor weight;
};
using Taps = llvm::SmallVector<Tap, 4>;

Taps tapsAround(Filter filter, const Tensor& places);

/*!
 * \brief The weighted elements of x [N, ...] for every choice of one tap along each later axis.
 * \param planes Positions along the first axis, which broadcast with the taps.
 */
Results sampleCorners(const Tensor& x, const Tensor& planes, llvm::ArrayRef<Taps> axes);

}  // namespace ingot::expanders
