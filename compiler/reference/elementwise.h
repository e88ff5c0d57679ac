/*!
 * \file elementwise.h
 * \brief The elementwise primitives, on runs of real elements.
 */
#pragma once

#include <array>
#include <span>

#include "compiler/reference/element.h"
#include "dialects/gk.h"

namespace ingot::reference {

/*! \brief An elementwise op other than a copy or one on complex numbers. */
struct Elementwise {
  gk::ScalarOp kind;
  DType from;  //!< The type of the last operand.
  DType to;
  bool reflexive;  //!< Whether it has one value as both operands, as the test for NaN has.

  void apply(const std::array<const Element*, 3>& operands, std::span<Element> results) const;
};

}  // namespace ingot::reference
