/*!
 * \file memory.h
 * \brief Reads elements from a tensor in its own type.
 */
#pragma once

#include <span>

#include "compiler/reference/element.h"

namespace ingot::reference {

/*! \brief A tensor of real elements, or one part of a complex one. */
struct Memory {
  const void* data = nullptr;
  DType dtype = DType::kFloat32;
  int part = 0;  //!< 1 for the imaginary part.

  /*! \brief The exact elements at `offsets`. A bool is its byte, whatever that is. */
  void load(std::span<const int64_t> offsets, Element* results) const;
};

}  // namespace ingot::reference
