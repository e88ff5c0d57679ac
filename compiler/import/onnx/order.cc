/*!
 * \file order.cc
 * \brief Puts the nodes of a graph in an order in which each follows what it reads.
 */
#include "compiler/import/onnx/order.h"

#include <queue>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

namespace ingot::onnx {
namespace {

/*! \brief A branch may read any value of the graphs around it. */
void forEachRead(const NodeProto& node, llvm::function_ref<void(StringRef)> visit) {
  llvm::for_each(node.inputs, visit);
  for (const AttributeProto& attribute : node.attributes) {
    for (const GraphProto& graph : attribute.graph) {
      llvm::DenseSet<StringRef> own;
      for (const NodeProto& inner : graph.nodes) own.insert_range(inner.outputs);
      for (const ValueInfoProto& input : graph.inputs) own.insert(input.name);
      auto visitOuter = [&](StringRef name) {
        if (!own.contains(name)) visit(name);
      };
      for (const NodeProto& inner : graph.nodes) forEachRead(inner, visitOuter);
      for (const ValueInfoProto& output : graph.outputs) visitOuter(output.name);
    }
  }
}

}  // namespace

std::vector<const NodeProto*> sortNodes(llvm::ArrayRef<NodeProto> nodes) {
  llvm::DenseMap<StringRef, size_t> producers;
  for (auto [position, node] : llvm::enumerate(nodes)) {
    for (StringRef output : node.outputs) producers.try_emplace(output, position);
  }
  producers.erase("");
  std::vector<llvm::SmallVector<size_t, 2>> readers(nodes.size());
  std::vector<size_t> waits(nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t position = 0; position < nodes.size(); ++position) {
    forEachRead(nodes[position], [&](StringRef name) {
      auto producer = producers.find(name);
      if (producer == producers.end()) return;
      readers[producer->second].push_back(position);
      ++waits[position];
    });
    if (waits[position] == 0) ready.push(position);
  }
  std::vector<const NodeProto*> order;
  while (!ready.empty()) {
    size_t next = ready.top();
    ready.pop();
    order.push_back(&nodes[next]);
    for (size_t reader : readers[next]) {
      if (--waits[reader] == 0) ready.push(reader);
    }
  }
  for (auto [node, left] : llvm::zip(nodes, waits)) {
    if (left != 0) order.push_back(&node);
  }
  return order;
}

}  // namespace ingot::onnx
