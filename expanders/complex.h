/*!
 * \file complex.h
 * \brief Complex arithmetic, spelled over real and imaginary parts.
 */
#pragma once

#include "expanders/tensor.h"

namespace ingot::expanders {

/*! \brief `Add`, `Sub`, `Mul`, `Div`, `Neg`, `Abs`, `Eq` or `Ne`; nothing for any other kind. */
std::optional<Tensor> applyToComplex(gk::ScalarOp kind, llvm::ArrayRef<Tensor> operands);

/*! \brief A cast from or to a complex type. */
Tensor castComplex(const Tensor& x, mlir::Type element);

/*! \brief Applies a linear function to each part of a complex tensor. */
Tensor byParts(const Tensor& x, llvm::function_ref<Tensor(const Tensor&)> function);

}  // namespace ingot::expanders
