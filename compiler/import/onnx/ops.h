/*!
 * \file ops.h
 * \brief The ONNX ops that Ingot imports. Each family is defined in the file of its name.
 */
#pragma once

#include "compiler/import/onnx/node.h"

namespace ingot::onnx {

inline constexpr int64_t kOldestOpset = 7;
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
Family elementwiseOps();
Family indexingOps();
Family normalizationOps();
Family productOps();
Family reductionOps();
Family shapeOps();
Family windowOps();

inline constexpr llvm::StringLiteral kMicrosoft = "com.microsoft";

/*! \brief The activation that ONNX Runtime has folded into a node, if any. */
Tensor activate(const Node& node, const Tensor& x);

}  // namespace ingot::onnx
