/*!
 * \file passes.h
 * \brief The pass that hands products to a GPU's vendor libraries. passes.td describes it.
 */
#pragma once

#include <memory>

#include "mlir/Pass/Pass.h"

namespace ingot::passes {

#define GEN_PASS_DECL
#include "passes/library/passes.h.inc"

void registerLibraryPasses();

}  // namespace ingot::passes
