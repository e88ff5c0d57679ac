/*!
 * \file softmax.h
 * \brief Recognises the softmax and the heads of attention, however they are spelled.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::passes {

struct Softmax {
  mlir::Value scores;
  bool zeroesNan = false;
  mlir::Type rounding;  //!< The 16-bit type that the probabilities pass through, if any.
};

/*! \brief The softmax along the last axis that gives a value, and that nothing else reads. */
std::optional<Softmax> softmaxBehind(mlir::Value value);

/*! \brief The extent of the heads, if the result's only reader puts the queries before those. */
gk::Expr headsOf(gk::MatMulOp product);

}  // namespace ingot::passes
