/*!
 * \file attention.h
 * \brief The loops of a kernel that holds a `gk.attend`, and perhaps the product of its scores.
 */
#pragma once

#include "dialects/kernel/space.h"

namespace ingot::gk::attention {

/*! \brief The first four run through the result. Without a product, the depth is 1. */
enum Dimension : unsigned { kBatch, kQuery, kHead, kWidth, kKey, kDepth };

/*! \brief The loops of these anchors, of which one is a `gk.attend`; or why they have none. */
llvm::Expected<llvm::SmallVector<Dim, 4>> dimsOf(llvm::ArrayRef<mlir::Operation*> anchors);

/*! \brief The dimensions that an operand of either anchor runs through, outermost first. */
llvm::SmallVector<unsigned, 4> dimsOfOperand(mlir::Operation* anchor, unsigned position);

/*! \brief Puts the `gk.attend` first, and checks that only its scores need the product. */
llvm::Error arrangeAnchors(Space& space);

/*! \brief The queries of one head that a task takes: whole register tiles, of any shape. */
inline constexpr int64_t kStripRows = 24;

}  // namespace ingot::gk::attention
