/*!
 * \file matrices.h
 * \brief What LAPACK and cuSOLVER have in common: the limits, the faults and the dispatch.
 */
#pragma once

#include "runtime/routines/routines.h"

namespace ingot::runtime {

inline constexpr const char* kIndefinite = "is not positive definite";
inline constexpr const char* kSingular = "is singular";
inline constexpr const char* kNotFinite = "has an element that is not finite";
inline constexpr const char* kUnconverged = "has eigenvalues that did not converge";

inline Status refuseMatrix(int64_t matrix, const char* fault) {
  return failure(Cause::kBadData, "matrix ", matrix, " ", fault);
}

inline Status checkMatrixLimits(RoutineTensors tensors) {
  // Both count in 32 bits, and their largest workspace has twice the elements of the matrix.
  constexpr int64_t kLongestSide = 32000;
  if (tensors[0].shape[1] <= kLongestSide &&
      std::max(tensors[0].shape[2], tensors.back().shape.back()) <= INT32_MAX / 2)
    return {};
  return failure("a matrix is past the limit of ", kLongestSide, " rows or 2^30 columns");
}

/*! \brief Has the solver take one matrix of the batch. Gives what is wrong with it, or null. */
template <typename Real>
const char* solveMatrix(auto& solver, Routine routine, RoutineTensors tensors, int64_t matrix) {
  auto matrixOf = [&](const TensorView& tensor) {
    return static_cast<Real*>(tensor.data) + matrix * (tensor.elements() / tensor.shape[0]);
  };
  const Real* a = matrixOf(tensors[0]);
  Real* result = matrixOf(tensors.back());
  switch (routine) {
    case Routine::kCholesky:
      return solver.cholesky(a, result);
    case Routine::kInvert:
      return solver.invert(a, result);
    case Routine::kPivots:
      return solver.pivots(a, result);
    case Routine::kOrthogonalize:
      return solver.orthogonalize(a, result);
    case Routine::kEigen:
      return solver.eigen(a, result);
    default:
      return solver.substitute(a, matrixOf(tensors[1]), static_cast<int>(tensors[1].shape[2]),
                               result);
  }
}

}  // namespace ingot::runtime
