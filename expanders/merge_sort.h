/*!
 * \file merge_sort.h
 * \brief Sorting in primitives, for a GPU.
 */
#pragma once

#include "dialects/gk.h"

namespace ingot::expanders {

/*! \brief Replaces the op, if it is a `sort` or an `order` of rows of static length, by primitives.
 */
void expandOrdering(gk::RoutineOp op);

}  // namespace ingot::expanders
