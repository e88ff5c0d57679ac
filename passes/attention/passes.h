/*!
 * \file passes.h
 * \brief Passes that prepare attention for a CPU. passes.td describes them.
 */
#pragma once

#include "mlir/Pass/Pass.h"

namespace ingot::passes {

#define GEN_PASS_DECL
#include "passes/attention/passes.h.inc"

void registerAttentionPasses();

}  // namespace ingot::passes
