/*!
 * \file strided_copy.h
 * \brief Copies between a tensor of any layout and its row-major form.
 */
#pragma once

#include "runtime/executor.h"
#include "runtime/tensor.h"

namespace ingot::runtime {

/*! \brief The tensor may start at any address. */
void pack(const TensorView& from, std::byte* to, Executor& executor);
void unpack(std::byte* from, const TensorView& to, Executor& executor);

}  // namespace ingot::runtime
