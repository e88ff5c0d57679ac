/*!
 * \file quantized_ops.h
 * \brief Products whose factors a model has only just dequantised.
 */
#pragma once

#include "compiler/import/onnx/node.h"

namespace ingot::onnx {

/*! \brief The product from the bytes themselves, if both factors are such and their scales allow.
 */
std::optional<Tensor> productOfBytes(const Node& node, const Tensor& a, const Tensor& b);

/*! \brief The same for `Conv`, without a bias. */
std::optional<Tensor> convolutionOfBytes(const Node& node, const Tensor& x, const Tensor& w);

}  // namespace ingot::onnx
