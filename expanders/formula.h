/*!
 * \file formula.h
 * \brief Everything that a formula over gk primitives is written with.
 */
#pragma once

#include "expanders/arithmetic.h"
#include "expanders/movement.h"
#include "expanders/options.h"
#include "expanders/reductions.h"
#include "expanders/tensor.h"

namespace ingot::expanders {

/*! \brief One use of an op: what its formula is given. */
struct Call {
  Scope& scope;
  llvm::ArrayRef<Tensor> inputs;
  Options options;

  const Tensor& operator[](size_t position) const { return inputs[position]; }
};

}  // namespace ingot::expanders
