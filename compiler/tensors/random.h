/*!
 * \file random.h
 * \brief Seeded random tensors, to stand in for inputs that the user does not give.
 */
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/executor.h"
#include "runtime/plan.h"
#include "runtime/status.h"
#include "runtime/tensor.h"

namespace ingot {

/*! \brief By default floats lie in [-2, 2], signed integers in [-8, 8], unsigned in [0, 8]. */
struct RandomOptions {
  uint64_t seed = 0;
  bool positive = false;              //!< Floats in [0.25, 2] and integers in [1, 8].
  std::optional<int64_t> indexLimit;  //!< Integers in [0, limit) instead; zeros if that is empty.
};

/*! \brief Overwrites a tensor. An element depends only on the options and on its position. */
void fillRandom(const runtime::TensorView& tensor, const RandomOptions& options,
                runtime::Executor& executor);

runtime::Result<runtime::Tensor> randomTensor(runtime::DType dtype, runtime::Shape shape,
                                              const RandomOptions& options,
                                              runtime::Executor& executor);

/*! \brief Inputs for a plan at the given `Plan::symbols`, each with its own seed and limit. */
runtime::Result<std::vector<runtime::Tensor>> randomInputs(const runtime::Plan& plan,
                                                           std::span<const int64_t> symbols,
                                                           const RandomOptions& options,
                                                           runtime::Executor& executor);

}  // namespace ingot
