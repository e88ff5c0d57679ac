/*!
 * \file holding.cc
 * \brief What a GPU thread holds from one sweep over its terms to the next, and where.
 */
#include "dialects/kernel/holding.h"

namespace ingot::gk {
namespace {

using namespace mlir;

// A thread may have 255 registers. With these and those that it works in, two blocks are resident.
constexpr int64_t kMaxHeldRegisters = 80;
// Sums across the rows have nowhere else to be, and the alternative is a second kernel.
constexpr int64_t kMaxCrossRegisters = 96;
constexpr int64_t kMaxUnrolledTrips = 16;
constexpr int64_t kMaxUnrolledInstructions = 8192;
// What a block can have on every architecture from sm_80 on, less room for its teams to meet.
constexpr int64_t kMaxSharedBytes = int64_t{80} << 10;

/*! \brief The values that a sweep takes from earlier ones, among those that `canHold` accepts. */
SmallVector<Holding::Held> findShared(const Space& space, ArrayRef<Sweep> sweeps,
                                      function_ref<bool(const Node&)> canHold) {
  SmallVector<Holding::Held> held;
  DenseMap<NodeId, size_t> first;
  DenseSet<NodeId> taken;
  for (auto [position, sweep] : llvm::enumerate(sweeps)) {
    // What lies behind a concatenation may be computed under a condition.
    auto stop = [&](NodeId id) {
      return first.contains(id) || space.nodes[id].kind == Node::Kind::kConcat;
    };
    llvm::BitVector needed = neededNodes(space, sweep.roots(space), stop);
    for (NodeId id : needed.set_bits()) {
      const Node& node = space.nodes[id];
      if ((node.dims & space.reducedDims()) == 0 || !canHold(node)) continue;
      auto [earlier, isNew] = first.try_emplace(id, position);
      if (!isNew && taken.insert(id).second) held.push_back({id, earlier->second});
    }
  }
  return held;
}

/*! \brief The most registers that one element needs between any two sweeps. */
int64_t heldRegisters(const Space& space, ArrayRef<Sweep> sweeps, ArrayRef<Holding::Held> held) {
  int64_t most = 0;
  for (size_t next = 1; next < sweeps.size(); ++next) {
    llvm::BitVector known(space.nodes.size());
    for (const Holding::Held& value : held) known[value.id] = value.sweep < next;
    SmallVector<NodeId> roots;
    for (const Sweep& later : sweeps.drop_front(next)) roots.append(later.roots(space));
    known &= neededNodes(space, roots, [&](NodeId id) { return known[id]; });
    int64_t registers = 0;
    for (NodeId id : known.set_bits()) registers += registersOf(space.nodes[id]);
    most = std::max(most, registers);
  }
  for (NodeId id : space.crossAnchors) most += registersOf(space.nodes[id]);
  return most;
}

int64_t instructionsIn(const Space& space) {
  int64_t total = 0;
  for (const Node& node : space.nodes) total += instructionsOf(node);
  return total;
}

bool isAnyNode(const Node&) { return true; }

}  // namespace

Holding::Holding(const Space& space, const TeamGrid& grid, ArrayRef<Sweep> sweeps) {
  bool crosses = !space.crossAnchors.empty();
  std::optional<int64_t> trips = grid.trips.asConstant();
  if (!trips || grid.split || (sweeps.size() == 1 && !crosses)) return;

  int64_t elements = *trips * grid.lanes();
  values = findShared(space, sweeps, isAnyNode);
  registers = elements * heldRegisters(space, sweeps, values);
  if (crosses || *trips <= 1 ||
      (*trips <= kMaxUnrolledTrips && registers <= kMaxHeldRegisters &&
       elements * instructionsIn(space) <= kMaxUnrolledInstructions)) {
    place = Place::kRegisters;
    return;
  }

  registers = 0;
  uint64_t all = 0;
  for (const Node& node : space.nodes) all |= node.dims;
  unsigned laneDim = (grid.team.adjacent ? grid.terms : grid.results).dims.back();
  values = findShared(space, sweeps, [&](const Node& node) {
    return node.kind == Node::Kind::kLoad && node.dims == all && node.variesAlong(laneDim);
  });
  int64_t slots = llvm::divideCeilSigned(*trips, grid.unroll) * grid.unroll * kBlockThreads;
  for (const Held& value : values)
    sharedBytes += slots * grid.lanes() * bytesOf(space.nodes[value.id].element());
  if (!values.empty() && sharedBytes <= kMaxSharedBytes) {
    place = Place::kShared;
    return;
  }
  values.clear();
  sharedBytes = 0;
}

int64_t steadyRegisters(const Space& space, const TeamGrid& grid, ArrayRef<Sweep> sweeps) {
  auto isSame = [&](NodeId id) { return (space.nodes[id].dims & space.reducedDims()) == 0; };
  int64_t most = 0;
  for (const Sweep& sweep : sweeps) {
    int64_t registers = 0;
    for (NodeId id : sweep.reductions)
      registers += registersOf(space.nodes[id]) + (grid.sumsInBlocks() ? 2 : 0);
    llvm::BitVector needed = neededNodes(space, sweep.roots(space), isSame);
    for (NodeId id : needed.set_bits()) {
      const Node& node = space.nodes[id];
      if (!grid.team.adjacent && isSame(id) && node.variesAlong(grid.results.dims.back()))
        registers += registersOf(node);
    }
    most = std::max(most, registers);
  }
  return most;
}

bool fitsBlock(const Space& space) {
  if (space.crossAnchors.empty()) return true;
  std::optional<int64_t> length = space.countOver(space.dimsThatAre(true)).asConstant();
  if (!length) return false;
  SmallVector<Sweep> sweeps = planSweeps(space);
  int64_t elements = llvm::divideCeilSigned(*length, kBlockThreads);
  return elements * heldRegisters(space, sweeps, findShared(space, sweeps, isAnyNode)) <=
             kMaxCrossRegisters &&
         elements * instructionsIn(space) <= kMaxUnrolledInstructions;
}

}  // namespace ingot::gk
