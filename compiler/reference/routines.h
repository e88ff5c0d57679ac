/*!
 * \file routines.h
 * \brief The plain meaning of each `gk.routine`.
 */
#pragma once

#include "compiler/reference/nodes.h"

namespace ingot::reference {

using Elements = std::vector<Element>;

/*! \brief Fills the node's storage, and for a `repeat` that of its states. */
llvm::Error storeRoutine(std::vector<Node>& nodes, Node& node, std::span<const Elements> operands);

/*! \brief Where a loop goes on after a node that has just been stored, unless at the next. */
std::optional<NodeId> jumpOf(const std::vector<Node>& nodes, NodeId id);

}  // namespace ingot::reference
