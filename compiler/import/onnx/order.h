/*!
 * \file order.h
 * \brief Puts the nodes of a graph in an order in which each follows what it reads.
 */
#pragma once

#include "compiler/import/onnx/messages.h"

namespace ingot::onnx {

/*! \brief As near to the file's order as can be. Nodes that wait on a cycle come last. */
std::vector<const NodeProto*> sortNodes(llvm::ArrayRef<NodeProto> nodes);

}  // namespace ingot::onnx
