/*!
 * \file rules.h
 * \brief The rewrites of `gk-simplify`.
 *
 * A rule looks at one op whose operands are already simple. It returns the value that replaces the
 * op's result, or null if it does not apply, and then it has built nothing. What it builds is
 * simplified in turn, so a rule need only take one step.
 */
#pragma once

#include "passes/simplify/rewriter.h"

namespace ingot::passes::simplify {

/*! \brief An elementwise op whose operands are all constants. */
mlir::Value foldConstants(gk::ElementwiseOp op, Rewriter& rewriter);
/*! \brief Identities of arithmetic that hold for every value. */
mlir::Value simplifyArithmetic(gk::ElementwiseOp op, Rewriter& rewriter);
mlir::Value simplifyCast(gk::CastOp op, Rewriter& rewriter);
/*! \brief Computes on the small tensors, then broadcasts. */
mlir::Value sinkBroadcasts(gk::ElementwiseOp op, Rewriter& rewriter);

mlir::Value simplifyView(gk::ViewOp op, Rewriter& rewriter);
/*! \brief Any op with one result that extents of 0 or 1 leave nothing to compute. */
mlir::Value simplifyDegenerate(mlir::Operation* op, Rewriter& rewriter);

/*!
 * \brief Moves transposes through elementwise ops to meet other transposes; true if any moved.
 *
 * This is no rule, because it depends on how values are used. The block must hold no dead code.
 */
bool sinkTransposes(mlir::Block& block);

}  // namespace ingot::passes::simplify
