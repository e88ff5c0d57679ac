/*!
 * \file prefetch.h
 * \brief Software prefetch of large operands into the second-level cache.
 */
#pragma once

#include "codegen/cpu/nest.h"

namespace ingot::codegen::cpu {

/*! \brief Fetches what the current vector will read of each large operand `steps` along `dim`. */
void prefetchNext(Task& task, unsigned dim, int64_t steps = 1);

/*! \brief Fetches what lies a little further on in each, or in the rows that indices choose next.
 */
void prefetchAhead(Task& task);

/*! \brief Fetches the vector of these loads, and of all results, that lies `steps` along `dim`. It
 * is for loops that jump about in memory, whatever the size of their tensors. */
void prefetchFurther(Task& task, llvm::ArrayRef<gk::NodeId> loads, unsigned dim, int64_t steps);

}  // namespace ingot::codegen::cpu
