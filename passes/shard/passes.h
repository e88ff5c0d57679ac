/*!
 * \file passes.h
 * \brief The pass that splits a graph among ranks. passes.td describes it.
 */
#pragma once

#include "dialects/kernel/target.h"
#include "mlir/Pass/Pass.h"

namespace ingot::passes {

#define GEN_PASS_DECL
#include "passes/shard/passes.h.inc"

std::unique_ptr<mlir::Pass> createShardPass(const gk::Target& target,
                                            const ShardPassOptions& options);

void registerShardPasses();

}  // namespace ingot::passes
