/*!
 * \file access.h
 * \brief How an offset moves from one lane of a vector to the next.
 */
#pragma once

#include "dialects/kernel/space.h"

namespace ingot::gk {

/*! \brief An offset that is `first + lane * stride` in the lanes that all `ranges` admit. */
struct LaneAccess {
  /*! \brief Admits the lanes where `first + lane * stride` lies in [0, extent). */
  struct Range {
    Expr first;
    Expr stride;
    Expr extent;
  };
  Expr first;
  Expr stride;
  llvm::SmallVector<Range, 0> ranges;
};

/*!
 * \brief The access when lanes run along `dim`, unless it is irregular.
 *
 * Vectors are known to start at multiples of `alignment`, and to have at most that many lanes; 1
 * says nothing.
 */
std::optional<LaneAccess> analyzeLanes(const Space& space, const Expr& offset, unsigned dim,
                                       int64_t alignment = 1);

/*! \brief The largest power of two, up to `lanes`, that divides an offset in each vector's first
 * lane. */
int64_t alignmentOf(const Space& space, const Expr& offset, unsigned dim, int64_t lanes);

/*! \brief An offset that stays from `floor` to `floor + span`, as the first of some lanes has it.
 */
struct LaneWindow {
  Expr floor;
  int64_t span = 0;
};

/*!
 * \brief The window of an irregular access that reads fewer elements than it has lanes, as a value
 * for each pair does, or a short repeating pattern. One load and a permutation serve it.
 */
std::optional<LaneWindow> findWindow(const Space& space, const Node& load, unsigned dim,
                                     int64_t lanes);

}  // namespace ingot::gk
