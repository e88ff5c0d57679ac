/*!
 * \file ops.h
 * \brief The ONNX ops that Ingot imports. Each family is defined in the file of its name.
 */
#pragma once

#include "compiler/import/onnx/node.h"

namespace ingot::onnx {

inline constexpr int64_t kOldestOpset = 1;
inline constexpr int64_t kNewestOpset = 27;

struct Op {
  StringRef name;
  Results (*formula)(const Node&);
  /*! \brief All that it knows, with spaces between. Any other could change the meaning. */
  StringRef attributes;
  StringRef domain;
};

using Family = std::vector<Op>;

Family attentionOps();
Family controlOps();
Family elementwiseOps();
Family imageOps();
Family indexingOps();
Family lossOps();
Family normalizationOps();
Family orderingOps();
Family productOps();
Family quantizedOps();
Family recurrentOps();
Family reductionOps();
Family resizeOps();
Family scatterOps();
Family shapeOps();
Family signalOps();
Family streamingOps();
Family trainingOps();
Family windowOps();

inline constexpr llvm::StringLiteral kMicrosoft = "com.microsoft";
inline constexpr llvm::StringLiteral kPreview = "ai.onnx.preview";
inline constexpr llvm::StringLiteral kTraining = "ai.onnx.preview.training";

/*! \brief The activation that ONNX Runtime has folded into a node, if any. */
Tensor activate(const Node& node, const Tensor& x);

/*! \brief The activation of that name. `parameter` gives its first and second, or their defaults.
 */
Tensor activate(const Node& node, StringRef name, const Tensor& x,
                llvm::function_ref<double(size_t, double)> parameter);

/*! \brief As NumPy's `matmul`, where a vector counts as one row or one column. */
Tensor multiply(const Node& node, const Tensor& a, const Tensor& b);
/*! \brief The float32 or float64 result of `Conv`, without a bias. */
Tensor convolveFloats(const Node& node, const Tensor& x, const Tensor& w);

/*! \brief [batch, heads, length, width], also from [batch, length, heads * width]. */
Tensor byHeads(const Node& node, const Tensor& x, StringRef attribute);
Tensor joinHeads(const Tensor& x);
Tensor repeatHeads(const Tensor& x, const Expr& heads);

}  // namespace ingot::onnx
