/*!
 * \file stencil.cc
 * \brief Recognises a plain loop that filters each channel, as a depthwise convolution does.
 */
#include "dialects/kernel/stencil.h"

namespace ingot::gk {

bool isStencil(const Space& space) {
  constexpr int kFewestTaps = 4;
  if (space.dims.size() < 2 || !space.anchors.empty()) return false;
  unsigned inner = space.dims.size() - 1;
  int weights = 0;
  int taps = 0;
  llvm::SmallDenseMap<mlir::Value, int> reads;
  for (const Node& node : space.nodes) {
    if (node.kind != Node::Kind::kLoad || !node.variesAlong(inner)) continue;
    if (llvm::has_single_bit(node.dims)) ++weights;
    if (node.variesAlong(inner - 1)) taps = std::max(taps, ++reads[node.value]);
  }
  return std::min(weights, taps) >= kFewestTaps;
}

llvm::BitVector filterOf(const Space& space) {
  llvm::BitVector filter(space.nodes.size());
  for (auto [id, node] : llvm::enumerate(space.nodes))
    filter[id] = node.dims == uint64_t{1} << (space.dims.size() - 1);
  return filter;
}

}  // namespace ingot::gk
