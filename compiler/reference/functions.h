/*!
 * \file functions.h
 * \brief The math functions on elements with error bounds.
 */
#pragma once

#include <span>

#include "compiler/reference/element.h"
#include "dialects/gk.h"

namespace ingot::reference {

/*! \brief Applies a function of libm. `b` is read only by `Pow` and `Atan2`. */
void applyFunction(gk::ScalarOp kind, DType type, const Element* a, const Element* b,
                   std::span<Element> results);

}  // namespace ingot::reference
