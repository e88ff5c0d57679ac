/*!
 * \file stencil.h
 * \brief Recognises a plain loop that filters each channel, as a depthwise convolution does.
 */
#pragma once

#include "dialects/kernel/space.h"
#include "llvm/ADT/BitVector.h"

namespace ingot::gk {

/*!
 * \brief Whether a space reads one tensor at several places along its last dimension but one, and
 * several values that follow from the last alone.
 *
 * Its loops then take those two dimensions the other way round. The filter stays in registers, and
 * the neighbours in the first cache.
 */
bool isStencil(const Space& space);

/*! \brief The nodes that vary along the last dimension alone. */
llvm::BitVector filterOf(const Space& space);

}  // namespace ingot::gk
