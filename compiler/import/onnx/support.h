/*!
 * \file support.h
 * \brief Finds the formula of a node, and lists the nodes of a model that have none.
 */
#pragma once

#include "compiler/import/onnx/ops.h"

namespace ingot::onnx {

/*! \brief Of a graph with its functions inlined. */
inline constexpr int64_t kMaxNodes = 1 << 18;

/*! \brief Null if there is none. */
const Op* findOp(const NodeProto& node);

/*! \brief Its own name, or else its op and its first output. */
std::string nameOf(const NodeProto& node);

/*! \brief One error for all that Ingot lacks, so that the user need not find it node by node. */
llvm::Error checkSupport(const ModelProto& model);

}  // namespace ingot::onnx
