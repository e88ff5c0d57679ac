/*!
 * \file generator.h
 * \brief Makes a valid graph of primitives from a seed.
 */
#pragma once

#include "test/random/sketch.h"

namespace ingot::test {

RandomGraph generateGraph(mlir::MLIRContext* context, uint64_t seed);

}  // namespace ingot::test
