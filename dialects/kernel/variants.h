/*!
 * \file variants.h
 * \brief The few schedules among which a GPU kernel with dynamic sizes picks on each call.
 */
#pragma once

#include "dialects/kernel/schedule.h"

namespace ingot::gk {

struct Variant {
  Schedule schedule;
  Expr runs = 1;  //!< 1 or 0. At any sizes, it is 1 for exactly one variant.
};

/*! \brief The given schedule and, where they may be far better, ones for few and for many terms. */
llvm::SmallVector<Variant, 3> variantsOf(const Space& space, const Schedule& schedule);

}  // namespace ingot::gk
