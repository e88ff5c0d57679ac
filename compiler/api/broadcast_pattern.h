/*!
 * \file broadcast_pattern.h
 * \brief Narrows a graph to the calls that broadcast as one given call does.
 *
 * Where two named sizes meet, either may be 1. Ops on the two sides of that meeting then have
 * different shapes, which often keeps them in separate kernels. The library exports this for
 * `ingot.jit` alone.
 */
#pragma once

#include "ingot/graph.h"

namespace ingot::detail {

/*!
 * \brief A copy in which sizes that meet are one size if they are equal in `call`, and the one that
 * is stretched there is 1. Nothing if that changes nothing.
 */
[[gnu::visibility("default")]] std::optional<Graph> narrowBroadcasts(
    const Graph& graph, const std::map<std::string, int64_t>& call);

}  // namespace ingot::detail
