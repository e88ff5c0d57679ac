/*!
 * \file passes.h
 * \brief The pass that replaces composites by primitives. It is described in passes.td.
 */
#pragma once

#include <memory>

#include "mlir/Pass/Pass.h"

namespace ingot::passes {

#define GEN_PASS_DECL
#include "passes/expand/passes.h.inc"

/*! \brief Makes `gk-expand` available to pass pipelines given as text. */
void registerExpandPasses();

}  // namespace ingot::passes
