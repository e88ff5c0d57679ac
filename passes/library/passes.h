/*!
 * \file passes.h
 * \brief The passes that hand ops to vendor libraries or the runtime. passes.td describes them.
 */
#pragma once

#include <memory>

#include "mlir/Pass/Pass.h"

namespace ingot::passes {

#define GEN_PASS_DECL
#include "passes/library/passes.h.inc"

void registerLibraryPasses();

}  // namespace ingot::passes
