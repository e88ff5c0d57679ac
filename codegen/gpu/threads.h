/*!
 * \file threads.h
 * \brief What the threads of a block know of each other, in the `gpu` dialect.
 */
#pragma once

#include "codegen/common/ir.h"

namespace ingot::codegen::gpu {

// NVVM's address spaces.
inline constexpr unsigned kGlobalMemory = 1;
inline constexpr unsigned kSharedMemory = 3;

/*! \brief The position of the thread in its block, and of the block in its launch, as indices. */
mlir::Value threadIndex(Ir& b);
mlir::Value blockIndex(Ir& b);

/*! \brief Waits for every thread of the block, and then sees what they have stored. */
void barrier(Ir& b);

// Every thread of the warp must take part in these.

/*! \brief The scalar or vector of the thread whose position differs in the bits of `mask`. */
mlir::Value exchange(Ir& b, mlir::Value value, int64_t mask);
/*! \brief An `i32` with one bit for the condition of each thread. */
mlir::Value ballot(Ir& b, mlir::Value condition);

}  // namespace ingot::codegen::gpu
