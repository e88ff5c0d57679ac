/*!
 * \file run_time_shapes.h
 * \brief The forms of ops whose shapes, axes or bounds only a call can tell.
 *
 * Each computes its sizes as tensors and measures them, so one artifact serves every value.
 */
#pragma once

#include "compiler/import/onnx/node.h"

namespace ingot::onnx {

/*! \brief Sizes as an int64 vector. */
Tensor vectorOf(expanders::Scope& scope, llvm::ArrayRef<Expr> sizes);
/*! \brief For each of so many axes, whether an input names it. Each call checks that they are
 * distinct. */
Tensor namedAxes(const Node& node, size_t input, int64_t rank);
/*! \brief The extents without those that are named by an input of axes. */
Shape withoutAxes(const Node& node, llvm::ArrayRef<Expr> shape, size_t input);
/*! \brief `x` as [before, axis, after], for the one axis that an input names. */
Tensor aroundAxis(const Node& node, const Tensor& x, size_t input);

Tensor reshapeAtRunTime(const Node& node);
Tensor unsqueezeAtRunTime(const Node& node);
Tensor sliceAtRunTime(const Node& node);
Tensor padAtRunTime(const Node& node);

}  // namespace ingot::onnx
