/*!
 * \file cpu_reductions.cc
 * \brief Prices the CPU skeletons that make sweeps: row, row + column, and column.
 */
#include "dialects/kernel/sweeps.h"
#include "passes/estimate/cpu_nest.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;
using llvm::BitVector;

// Each halving of a vector of totals, in shuffles of the shortest vector.
constexpr double kHalvingShuffles = 1.8;
// From the last term of a sweep to the first use of its total in the next.
constexpr double kSweepCycles = 50;
// From a store to a load of the same address.
constexpr double kForwardingCycles = 14;
constexpr double kMergeShuffles = 15;
// The share of later sweeps during which memory has nothing to do.
constexpr double kIdleShare = 0.7;

/*! \brief How a chain of sweeps is cut into tasks. */
struct Chain {
  SmallVector<unsigned> order;
  double tasks = 1;
  double reuse = 1;         //!< The share of the data that a task makes all sweeps over at once.
  double piece = INFINITY;  //!< The elements that lie together.
  double partials = 0;      //!< For each reduction, if split.
  double mergeTasks = 1;
  double finishing = 0;  //!< The time of what is done once for each reduction.
};

/*! \brief The computed nodes that are the same for all elements of a reduction. */
BitVector hoistedNodes(const Space& space) {
  BitVector hoisted(space.nodes.size());
  uint64_t reduced = space.reducedDims();
  for (auto [id, node] : llvm::enumerate(space.nodes))
    hoisted[id] = node.kind == Node::Kind::kCompute && (node.dims & reduced) == 0;
  return hoisted;
}

/*! \brief The time to compute those, and to store what there is one of for each reduction. */
double finishingMicros(const CpuNest& nest, const BitVector& hoisted) {
  const Profile& profile = nest.profile;
  Instructions total;
  for (NodeId id : hoisted.set_bits()) {
    const Node& node = nest.space.nodes[id];
    total.add(instructionsFor(profile, node, profile.inner, nest.schedule.lanes),
              profile.countOver(node.dims));
  }
  for (const Store* store : rowStores(nest.space))
    total.add(instructionsToStore(*store), profile.results);
  return total.issueMicros(nest.target) + total.dividerMicros(nest.target);
}

/*! \brief The time to bring each of a sweep's vectors of totals down to one number. */
double acrossLanesMicros(const CpuNest& nest, const Sweep& sweep) {
  return static_cast<double>(sweep.reductions.size()) * std::log2(nest.lanes) * kFewestLanes *
         kHalvingShuffles / nest.target.shufflesPerMicro;
}

/*! \brief A sweep's own steps. A total stays in a register for `terms`, or else lies in scratch. */
void addSteps(const CpuNest& nest, LoopCost& cost, const Sweep& sweep, double terms) {
  for (NodeId id : llvm::concat<const NodeId>(sweep.reductions, sweep.crossReductions)) {
    Instructions combining = instructionsToCombine(nest.space.nodes[id]);
    cost.add(combining);
    if (terms > 0 && llvm::is_contained(sweep.reductions, id)) {
      // The core overlaps the chains of short rows.
      cost.carry(combining.latency * terms / (terms + 8 * nest.lanes));
      continue;
    }
    cost.add({.operations = 1.5 * widthOf(nest.space.nodes[id].element())});
    cost.carry(kForwardingCycles / std::ceil(nest.extent(nest.profile.inner) / nest.lanes));
  }
  for (const Store* store : sweep.stores) cost.access(instructionsToStore(*store));
}

/*! \brief Adds up partial results, which other cores have written. */
void addMerge(CpuNest& nest, double partials, double tasks, double computing = 0) {
  Traffic traffic(nest.target);
  traffic.micros = 4 * partials / nest.target.cacheBytesPerMicro;
  computing += partials * kMergeShuffles / nest.target.shufflesPerMicro;
  nest.addPhase(tasks, computing, traffic);
}

void addWhole(CpuNest& nest, const Chain& chain, function_ref<double(const Sweep&)> computing) {
  SmallVector<Sweep> sweeps = planSweeps(nest.space);
  Traffic traffic(nest.target);
  double first = chain.finishing + computing(sweeps.front());
  double later = 0;
  for (const Sweep& sweep : llvm::drop_begin(sweeps)) {
    later += computing(sweep);
    traffic.read(nest.profile.bytesRead(neededNodes(nest.space, sweep.roots(nest.space))),
                 nest.recent(nest.footprint * chain.reuse, chain.tasks));
  }
  nest.readOperands(traffic, nest.profile.all, chain.order, chain.tasks, chain.piece);
  nest.writeResults(traffic, chain.tasks);
  nest.addPhase(chain.tasks, first + (1 - kIdleShare) * later, traffic, kIdleShare * later);
}

void addSplit(CpuNest& nest, const Chain& chain, function_ref<double(const Sweep&)> computing) {
  SmallVector<Sweep> sweeps = planSweeps(nest.space);
  for (const Sweep& sweep : sweeps) {
    bool last = &sweep == &sweeps.back();
    Traffic traffic(nest.target);
    nest.readOperands(traffic, neededNodes(nest.space, sweep.roots(nest.space)), chain.order,
                      chain.tasks, chain.piece);
    if (last) nest.writeResults(traffic, chain.tasks);
    nest.addPhase(chain.tasks, computing(sweep), traffic);
    if (sweep.reductions.empty() && rowStores(nest.space).empty()) continue;
    addMerge(nest, chain.partials * static_cast<double>(sweep.reductions.size()), chain.mergeTasks,
             last ? chain.finishing : 0);
  }
}

/*! \brief Vectors run across the rows, and all sweeps are one straight piece of code. */
void priceTinyRows(CpuNest& nest) {
  const Space& space = nest.space;
  SmallVector<unsigned> order = space.allDims();
  std::swap(order.back(), order[order.size() - 2]);
  BitVector hoisted = hoistedNodes(space);
  LoopCost cost = nest.loops(order);
  cost.evaluate(nest.profile.all, hoisted);
  for (NodeId id : space.anchors) cost.add(instructionsToCombine(space.nodes[id]));
  for (const Store& store : space.stores) {
    if (store.perRow) continue;
    cost.access(instructionsToStore(store));
    cost.add({.shuffles = nest.profile.length - 1});
  }
  double tasks = nest.profile.count / nest.grain;
  Traffic traffic(nest.target);
  nest.readOperands(traffic, nest.profile.all, space.allDims(), tasks);
  nest.writeResults(traffic, tasks);
  nest.addPhase(tasks, cost.micros() + finishingMicros(nest, hoisted), traffic);
}

}  // namespace

void priceRow(CpuNest& nest) {
  const Space& space = nest.space;
  if (!nest.schedule.split && hasTinyRows(space)) return priceTinyRows(nest);
  double rows = nest.profile.results;
  double length = std::max(nest.profile.length, 1.0);
  double blocks = rows * std::ceil(length / nest.grain);
  BitVector known = hoistedNodes(space);
  // Short rows go in batches (row_sweeps.cc): they wait together, and are finished in vectors.
  auto batch = static_cast<double>(rowsInBatch(space, nest.schedule));
  Chain chain{.order = space.dimsThatAre(false),
              .tasks = rows / std::max(std::floor(nest.grain / length), 1.0),
              .reuse = 1 / rows,
              .partials = kFewestLanes * blocks,
              .mergeTasks = rows / kMergedRows,
              .finishing = (batch > 1 ? std::max(batch / rows, 1.0) : kFewestLanes) *
                           finishingMicros(nest, known)};
  chain.order.append(space.dimsThatAre(true));
  if (nest.schedule.split) chain.tasks = rows * std::max(length / nest.grain, 1.0);
  if (!space.crossAnchors.empty())
    chain.tasks = rows / sizeOf(RowChunks(space, nest.schedule).rows);

  SmallVector<Sweep> planned = planSweeps(space);
  auto sweeps = static_cast<double>(planned.size());
  llvm::MapVector<NodeId, size_t> kept;
  if (!nest.schedule.split && sweeps > 1) kept = keptBetweenSweeps(space, planned);
  (nest.schedule.split ? addSplit : addWhole)(nest, chain, [&](const Sweep& sweep) {
    BitVector needed = neededNodes(space, sweep.roots(space), [&](NodeId id) { return known[id]; });
    LoopCost cost = nest.loops(chain.order);
    cost.evaluate(needed, known);
    addSteps(nest, cost, sweep, length);
    // A later sweep finds in scratch what this one has computed, if that was costly.
    for (NodeId id : llvm::make_first_range(kept)) {
      if (needed[id]) known.set(id);
    }
    double micros = cost.micros() + blocks * acrossLanesMicros(nest, sweep);
    if (sweeps == 1 || sweep.reductions.empty()) return micros;
    // Only a later row can fill the wait for a total.
    double between = sweeps * micros / blocks / nest.cycle;
    return micros + std::ceil(blocks / batch) *
                        exposedCycles(cost.depth() + kSweepCycles, between) * nest.cycle;
  });
  if (space.crossAnchors.empty()) return;
  double partials =
      std::ceil(chain.tasks) * length * static_cast<double>(space.crossAnchors.size());
  addMerge(nest, partials, length / kMergedColumns);
}

void priceColumn(CpuNest& nest) {
  const Space& space = nest.space;
  const Profile& profile = nest.profile;
  ColumnTiling tiling(space, nest.schedule);
  double inside = std::max(profile.countOver(tiling.inner), 1.0);
  double columns = std::min<double>(tiling.tileColumns, nest.extent(tiling.column));
  double chunks = sizeOf(tiling.chunks);
  double tiles = profile.countOver(tiling.outer) * sizeOf(tiling.tiles);
  double perTask = std::max(std::floor(nest.grain / std::max(profile.length * columns, 1.0)), 1.0);
  BitVector hoisted = hoistedNodes(space);
  Chain chain{
      .order = tiling.outer,
      .tasks = tiles / perTask,
      .reuse = 1 / tiles,
      .piece = tiling.tiles == 1 ? INFINITY : columns * inside,
      .partials = profile.results * chunks,
      .mergeTasks = std::max(profile.countOver(tiling.outer), profile.results / kMergedColumns),
      .finishing = chunks * finishingMicros(nest, hoisted)};
  llvm::append_range(chain.order, tiling.rows);
  chain.order.push_back(tiling.column);
  llvm::append_range(chain.order, tiling.inner);
  if (nest.schedule.split) {
    double share = profile.countOver(tiling.rows) / std::max(sizeOf(tiling.chunkRows), 1.0);
    chain.tasks = tiles * std::max(share, 1.0);
  }

  (nest.schedule.split ? addSplit : addWhole)(nest, chain, [&](const Sweep& sweep) {
    LoopCost cost = nest.loops(chain.order);
    cost.evaluate(neededNodes(space, sweep.roots(space), [&](NodeId id) { return hoisted[id]; }),
                  hoisted);
    addSteps(nest, cost, sweep, tiling.inner.empty() ? 0 : inside);
    if (!tiling.inner.empty())
      return cost.micros() + profile.count / inside * acrossLanesMicros(nest, sweep);
    cost.setRun(columns);
    return cost.micros();
  });
}

}  // namespace ingot::passes
