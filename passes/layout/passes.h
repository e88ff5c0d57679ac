/*!
 * \file passes.h
 * \brief Passes that choose the layouts and the types of a whole graph. passes.td describes them.
 */
#pragma once

#include "dialects/kernel/target.h"
#include "mlir/Pass/Pass.h"

namespace ingot::passes {

#define GEN_PASS_DECL
#include "passes/layout/passes.h.inc"

std::unique_ptr<mlir::Pass> createChannelsLastPass(const gk::Target& target);

void registerLayoutPasses();

}  // namespace ingot::passes
