/*!
 * \file size_samples.h
 * \brief A fixed set of trial calls, small and large, by which to judge a claim about sizes.
 *
 * They prove nothing. They choose among claims that each call is then checked against.
 */
#pragma once

#include <bitset>

#include "dialects/expr.h"

namespace ingot::onnx {

using Samples = std::bitset<128>;

Samples samplesWithZero(const gk::Expr& size);

/*! \brief Those in which no size is 0 or 1. */
Samples ordinarySamples();

}  // namespace ingot::onnx
