/*!
 * \file inputs.h
 * \brief Seeded random inputs that a graph accepts.
 */
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/reference/sizes.h"
#include "dialects/gk.h"
#include "llvm/Support/Error.h"
#include "runtime/executor.h"
#include "runtime/plan.h"
#include "runtime/tensor.h"

namespace ingot {

/*!
 * \brief A value for each of `Plan::symbols`: the given one, or a small one that the plan accepts.
 *
 * Fails on a name that the plan does not have, or if no simple choice meets its requirements.
 */
llvm::Expected<std::vector<int64_t>> chooseSizes(const runtime::Plan& plan,
                                                 const NamedSizes& given);

/*! \brief Inputs at the sizes that `chooseSizes` picks, with indices in range. */
llvm::Expected<std::vector<runtime::Tensor>> makeInputs(const runtime::Plan& plan,
                                                        const NamedSizes& sizes, uint64_t seed,
                                                        runtime::Executor& executor);

/*!
 * \brief The same, but positive where they reach a root, a logarithm or a divisor.
 *
 * `graph` holds no composites, and `plan` was compiled from it.
 */
llvm::Expected<std::vector<runtime::Tensor>> makeInputs(mlir::func::FuncOp graph,
                                                        const runtime::Plan& plan,
                                                        const NamedSizes& sizes, uint64_t seed,
                                                        runtime::Executor& executor);

}  // namespace ingot
