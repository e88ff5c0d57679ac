/*!
 * \file collectives.h
 * \brief Predicts how long a collective takes, from the latency and the bandwidth of a link.
 */
#pragma once

#include "dialects/gk.h"
#include "dialects/kernel/target.h"

namespace ingot::passes {

/*! \brief `bytes` are those of a rank's operands or of its results, whichever are more. */
double collectiveMicros(gk::Routine routine, int64_t ranks, double bytes, const gk::Target& target);

/*! \brief Those bytes, at the assumed sizes. A `wait` moves none. */
double bytesExchanged(gk::CollectiveOp op);

}  // namespace ingot::passes
