/*!
 * \file transposition.cc
 * \brief Finds the part of a body that reads memory along another dimension than it writes.
 */
#include "dialects/kernel/transposition.h"

#include "dialects/kernel/access.h"
#include "dialects/kernel/sweeps.h"

namespace ingot::gk {
namespace {

using namespace mlir;
using Kind = Node::Kind;

/*! \brief The stride of a load whose offset is a plain linear function of that dimension. */
std::optional<Expr> strideAlong(const Space& space, const Node& load, unsigned dim) {
  std::optional<LaneAccess> access = analyzeLanes(space, load.offset, dim);
  if (!access || !access->ranges.empty() || !access->stride.isInvariant()) return std::nullopt;
  return access->stride;
}

/*! \brief The last values that can be computed along `across`, if they are fewer than the loads. */
SmallVector<NodeId> chooseValues(const Space& space, const Transposition& turned) {
  llvm::BitVector suits(space.nodes.size());
  llvm::BitVector needsTurning(space.nodes.size());
  for (auto [id, node] : llvm::enumerate(space.nodes)) {
    if (node.kind == Kind::kLoad) {
      std::optional<Expr> stride = strideAlong(space, node, turned.across);
      suits[id] = stride == Expr(0) || stride == Expr(1);
      needsTurning[id] = llvm::is_contained(turned.loads, id);
    } else if (node.kind == Kind::kCompute || node.kind == Kind::kConstant) {
      suits[id] = llvm::all_of(node.operands, [&](NodeId x) { return suits[x]; });
      needsTurning[id] = llvm::any_of(node.operands, [&](NodeId x) { return needsTurning[x]; });
    }
  }
  suits &= needsTurning;
  llvm::BitVector last = neededByStores(space, [&](NodeId id) { return suits[id]; });
  last &= suits;
  if (last.count() >= turned.loads.size()) return turned.loads;
  return SmallVector<NodeId>(last.set_bits());
}

bool canJoinRows(const Space& space, const Transposition& turned) {
  unsigned inner = space.dims.size() - 1;
  const Expr& width = space.dims[inner].extent;
  if (turned.across + 1 != inner || !width.asConstant()) return false;
  auto isTurned = [&](NodeId id) { return llvm::is_contained(turned.values, id); };
  llvm::BitVector rest = neededByStores(space, isTurned);
  return llvm::all_of(rest.set_bits(), [&](NodeId id) {
    const Node& node = space.nodes[id];
    if (isTurned(id) || node.kind == Kind::kCompute) return true;
    if (!node.variesAlong(inner) && !node.variesAlong(turned.across)) return true;
    return node.kind == Kind::kLoad && strideAlong(space, node, inner) == Expr(1) &&
           strideAlong(space, node, turned.across) == width;
  });
}

}  // namespace

std::optional<Transposition> findTransposition(const Space& space) {
  unsigned inner = space.dims.size() - 1;
  SmallVector<Transposition> options(inner);
  for (auto [id, node] : llvm::enumerate(space.nodes)) {
    if (node.kind != Kind::kLoad || node.guard != 1 || isComplex(elementOf(node.value))) continue;
    std::optional<Expr> stride = strideAlong(space, node, inner);
    if (!stride || *stride == 0 || *stride == 1) continue;
    for (unsigned dim = 0; dim < inner; ++dim) {
      options[dim].across = dim;
      if (strideAlong(space, node, dim) == Expr(1)) options[dim].loads.push_back(id);
    }
  }
  auto* best = llvm::max_element(options, [](const Transposition& a, const Transposition& b) {
    return a.loads.size() < b.loads.size();
  });
  if (best == options.end() || best->loads.empty()) return std::nullopt;
  best->values = chooseValues(space, *best);
  best->joinsRows = canJoinRows(space, *best);
  return *best;
}

}  // namespace ingot::gk
