/*!
 * \file transposition.h
 * \brief Finds the part of a body that reads memory along another dimension than it writes.
 */
#pragma once

#include "dialects/kernel/space.h"

namespace ingot::gk {

struct Transposition {
  unsigned across = 0;
  /*! \brief Contiguous along `across`, but far apart along the innermost dimension. */
  llvm::SmallVector<NodeId> loads;
  /*! \brief What to turn: those loads, or fewer values that are computed from them. */
  llvm::SmallVector<NodeId> values;
  /*! \brief The rest of the body may run past the end of a row of static length into the next. */
  bool joinsRows = false;
};

/*! \brief The transposition that covers the most loads of a space, if there is one. */
std::optional<Transposition> findTransposition(const Space& space);

}  // namespace ingot::gk
