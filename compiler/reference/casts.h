/*!
 * \file casts.h
 * \brief Conversions between element types.
 */
#pragma once

#include <span>

#include "compiler/reference/element.h"

namespace ingot::reference {

/*! \brief Converts as `gk.cast` does. */
void applyCast(DType from, DType to, const Element* operands, std::span<Element> results);

}  // namespace ingot::reference
