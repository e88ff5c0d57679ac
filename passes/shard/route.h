/*!
 * \file route.h
 * \brief The collectives that take a tensor from one layout to another.
 */
#pragma once

#include "dialects/kernel/target.h"
#include "passes/shard/layout.h"

namespace ingot::passes::shard {

/*! \brief One collective. Its two layouts differ on its own axis of the mesh alone. */
struct Move {
  gk::Routine routine = gk::Routine::AllGather;
  size_t axis = 0;
  Layout from;
  Layout to;
  std::optional<gk::Combiner> combiner;

  bool operator==(const Move&) const = default;
};

/*!
 * \brief What is left after these moves is for each rank to take its part of what it holds.
 *
 * That is free, so each move's `from` may also be split further than what comes before it.
 */
llvm::SmallVector<Move, 2> findRoute(Layout from, const Layout& to);

/*! \brief The predicted time of a move of a tensor of so many bytes in all. */
double microsOf(const Move& move, double bytes, const gk::Mesh& mesh, const gk::Target& target);

}  // namespace ingot::passes::shard
