/*!
 * \file borders.h
 * \brief Recognises padding: concatenations of one operand with borders of one constant.
 */
#pragma once

#include "dialects/kernel/space.h"

namespace ingot::gk {

struct Borders {
  NodeId inside = 0;
  NodeId filler = 0;
  llvm::SmallVector<Expr> bounds;  //!< An element is the filler if one of these is negative.
};

/*! \brief All the borders around a node whose bounds ignore the dimensions in the bits of `fixed`.
 */
std::optional<Borders> findBorders(const Space& space, const Node& node, uint64_t fixed = 0);

}  // namespace ingot::gk
