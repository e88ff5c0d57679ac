/*!
 * \file sweeps.cc
 * \brief The passes over its data that a chain of reductions needs, and what each node costs.
 */
#include "dialects/kernel/sweeps.h"

#include "dialects/kernel/target.h"

namespace ingot::gk {

using namespace mlir;

namespace {

// A value that a later sweep needs again is kept, if computing it takes more instructions than
// this: fewer for a row that is known or assumed to stay in the first-level cache.
constexpr int64_t kWorthKeeping = 8;
constexpr int64_t kWorthKeepingNear = 4;
constexpr int64_t kNearLength = 4096;

}  // namespace

SmallVector<NodeId> Sweep::roots(const Space& space) const {
  SmallVector<NodeId> all;
  for (NodeId reduction : reductions) all.push_back(space.nodes[reduction].operands.front());
  for (NodeId reduction : crossReductions) all.push_back(space.nodes[reduction].operands.front());
  for (const Store* store : stores) all.append(store->parts);
  return all;
}

SmallVector<Sweep> planSweeps(const Space& space) {
  SmallVector<Sweep> sweeps(1);
  auto reach = [&](size_t count) { sweeps.resize(std::max(sweeps.size(), count)); };
  for (NodeId anchor : space.anchors) {
    reach(space.nodes[anchor].stage);
    sweeps[space.nodes[anchor].stage - 1].reductions.push_back(anchor);
  }
  for (NodeId anchor : space.crossAnchors) {
    reach(space.nodes[anchor].stage);
    sweeps[space.nodes[anchor].stage - 1].crossReductions.push_back(anchor);
  }
  SmallVector<const Store*> stores;
  for (const Store& store : space.stores) {
    if (store.perRow) continue;
    stores.push_back(&store);
    for (NodeId part : store.parts) reach(space.nodes[part].stage + 1);
  }
  sweeps.back().stores = std::move(stores);
  return sweeps;
}

SmallVector<const Store*> rowStores(const Space& space) {
  SmallVector<const Store*> stores;
  for (const Store& store : space.stores) {
    if (store.perRow) stores.push_back(&store);
  }
  return stores;
}

llvm::BitVector neededNodes(const Space& space, ArrayRef<NodeId> roots,
                            function_ref<bool(NodeId)> stop) {
  llvm::BitVector needed(space.nodes.size());
  for (NodeId root : roots) needed.set(root);
  for (NodeId id = space.nodes.size(); id-- > 0;) {
    const Node& node = space.nodes[id];
    if (!needed[id] || node.kind == Node::Kind::kAnchor || (stop && stop(id))) continue;
    for (NodeId operand : node.operands) needed.set(operand);
  }
  return needed;
}

SmallVector<NodeId> sameAlongRows(const Space& space, const Sweep& sweep, unsigned dim) {
  uint64_t reduced = space.reducedDims();
  auto isSame = [&](NodeId id) { return (space.nodes[id].dims & reduced) == 0; };
  llvm::BitVector needed = neededNodes(space, sweep.roots(space), isSame);
  SmallVector<NodeId> found;
  for (NodeId id : needed.set_bits()) {
    const Node& node = space.nodes[id];
    if (isSame(id) && node.variesAlong(dim) && node.kind != Node::Kind::kLoad) found.push_back(id);
  }
  return found;
}

llvm::MapVector<NodeId, size_t> keptBetweenSweeps(const Space& space, ArrayRef<Sweep> sweeps) {
  auto perRow = [&](NodeId id) { return !space.nodes[id].variesAlong(space.dims.size() - 1); };
  int64_t length = space.countOver(space.dimsThatAre(true)).assuming(kAssumedSize);
  int64_t worth = length <= kNearLength ? kWorthKeepingNear : kWorthKeeping;
  llvm::MapVector<NodeId, size_t> kept;
  DenseMap<NodeId, size_t> firstSweep;
  // What lies behind a concatenation or a gather may be computed under a condition, or elsewhere.
  auto opaque = [&](NodeId id) {
    return perRow(id) || space.nodes[id].kind != Node::Kind::kCompute;
  };
  for (auto [position, sweep] : llvm::enumerate(sweeps)) {
    auto stop = [&](NodeId id) {
      auto earlier = firstSweep.find(id);
      if (opaque(id) || earlier == firstSweep.end()) return opaque(id);
      int64_t cost = 0;
      if (kept.contains(id)) return true;
      llvm::BitVector parts =
          neededNodes(space, id, [&](NodeId part) { return perRow(part) || kept.contains(part); });
      for (NodeId part : parts.set_bits()) {
        if (!perRow(part)) cost += kept.contains(part) ? 1 : instructionsOf(space.nodes[part]);
      }
      if (cost > worth) kept.insert({id, earlier->second});
      return cost > worth;
    };
    llvm::BitVector needed = neededNodes(space, sweep.roots(space), stop);
    for (NodeId id : needed.set_bits()) firstSweep.try_emplace(id, position);
  }
  return kept;
}

llvm::BitVector neededByStores(const Space& space, function_ref<bool(NodeId)> stop) {
  SmallVector<NodeId> roots;
  for (const Store& store : space.stores) roots.append(store.parts);
  return neededNodes(space, roots, stop);
}

int64_t instructionsOf(const Node& node) {
  if (node.kind == Node::Kind::kConstant) return 0;
  if (node.kind != Node::Kind::kCompute) return 1 + 2 * std::ssize(node.positions);
  switch (node.value.getDefiningOp<ElementwiseOp>().getScalarOp()) {
    case ScalarOp::Div:
    case ScalarOp::Sqrt:
      return 8;
    case ScalarOp::Exp:
    case ScalarOp::Rsqrt:
      return 16;
    case ScalarOp::Expm1:
    case ScalarOp::Log:
    case ScalarOp::Log1p:
    case ScalarOp::Tanh:
    case ScalarOp::Erf:
      return 25;
    case ScalarOp::Sin:
    case ScalarOp::Cos:
    case ScalarOp::Asin:
    case ScalarOp::Acos:
    case ScalarOp::Atan:
    case ScalarOp::Atan2:
    case ScalarOp::Asinh:
    case ScalarOp::Acosh:
    case ScalarOp::Erfc:
      return 45;
    case ScalarOp::Pow:
    case ScalarOp::Rem:
    case ScalarOp::Threefry:
      return 90;
    default:
      return 1;
  }
}

}  // namespace ingot::gk
