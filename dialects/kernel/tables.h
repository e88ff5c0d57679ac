/*!
 * \file tables.h
 * \brief Values that repeat with a short period, such as a scale computed for each channel.
 */
#pragma once

#include "dialects/kernel/space.h"

namespace ingot::gk {

/*!
 * \brief A computed node that varies along one short dimension only. The loop skeleton works it out
 * in vectors before its loops, and then looks it up.
 */
struct Table {
  NodeId node;
  unsigned dim;
};

llvm::SmallVector<Table> findTables(const Space& space);

}  // namespace ingot::gk
