/*!
 * \file sparse.h
 * \brief What the families of sparse tensors share with each other and with the compiler.
 */
#pragma once

#include "expanders/formula.h"

namespace ingot::expanders {

/*! \brief The distinct keys, ascending, and for each the sum of its values. It measures one size.
 */
std::pair<Tensor, Tensor> sumByKey(const Call& call, const Tensor& keys, const Tensor& values);

/*! \brief Replaces the op, if it is a `sparseproduct`, by the primitives that it stands for. */
void expandSparseProduct(gk::RoutineOp op);

}  // namespace ingot::expanders
