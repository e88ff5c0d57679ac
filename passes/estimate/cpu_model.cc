/*!
 * \file cpu_model.cc
 * \brief Prices the CPU skeletons that pass over their data once. Tile sizes are the emitters'.
 */
#include "dialects/kernel/sweeps.h"
#include "dialects/kernel/tables.h"
#include "dialects/kernel/transposition.h"
#include "passes/estimate/cpu_nest.h"
#include "passes/estimate/models.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;
using llvm::BitVector;

constexpr double kScanShuffles = 3.5;
constexpr double kScanCycles = 12;
// For each index of a scatter, and for the branch on it when several threads share the rows.
constexpr double kIndexCycles = 3;
constexpr double kMispredictionCycles = 15;

double roundUp(double value, double unit) { return std::ceil(value / unit) * unit; }

/*! \brief Each operand is read once, and each result written. */
Traffic plainTraffic(const CpuNest& nest, double tasks) {
  Traffic traffic(nest.target);
  nest.readOperands(traffic, nest.profile.all, nest.space.allDims(), tasks);
  nest.writeResults(traffic, tasks);
  return traffic;
}

void priceLoop(CpuNest& nest) {
  const Space& space = nest.space;
  double tasks = nest.profile.count / nest.grain;
  double filling = 0;
  BitVector tabulated(space.nodes.size());
  for (const Table& table : findTables(space)) {
    tabulated.set(table.node);
    LoopCost fill = nest.loops(table.dim);
    fill.evaluate(neededNodes(space, table.node));
    filling += nest.threadsFor(tasks) * fill.micros();
  }
  LoopCost cost = nest.loops(space.allDims());
  cost.evaluate(neededByStores(space, [&](NodeId id) { return tabulated[id]; }), tabulated);
  nest.storeAll(cost);
  nest.addPhase(tasks, filling + cost.micros(), plainTraffic(nest, tasks));
}

void priceTranspose(CpuNest& nest) {
  constexpr double kTileBytes = 128 << 10;
  constexpr double kLongestRun = 1024;
  const Space& space = nest.space;
  double count = nest.profile.count;
  Transposition turned = findTransposition(space).value_or(Transposition());
  double bytes = 0;
  for (NodeId id : turned.loads) bytes += bytesOf(space.nodes[id].element());
  double width = std::min(nest.extent(nest.profile.inner), kLongestRun);
  double height =
      std::min(nest.extent(turned.across), std::max(kTileBytes / (width * bytes), 64.0));
  double tasks = count / std::max(nest.grain, width * height);

  BitVector values(space.nodes.size());
  for (NodeId id : turned.values) values.set(id);
  LoopCost after = nest.loops(space.allDims());
  if (turned.joinsRows) after.setRun(std::min(width * height, kLongestRun));
  after.evaluate(neededByStores(space, [&](NodeId id) { return values[id]; }), values);
  nest.storeAll(after);

  double turning = 0;
  if (turned.values != turned.loads) {
    SmallVector<unsigned> order = space.allDims();
    std::swap(order[turned.across], order.back());
    LoopCost before = nest.loops(order);
    before.setRun(height);
    before.evaluate(neededNodes(space, turned.values));
    turning = before.micros();
  }
  Traffic traffic = plainTraffic(nest, tasks);
  for (NodeId id : turned.values) {
    auto size = static_cast<double>(bytesOf(space.nodes[id].element()));
    double side = std::min(32 / size, 16.0);
    double padded = count * roundUp(width, side) / width * roundUp(height, side) / height;
    Instructions each{.operations = 1, .shuffles = kTurnShuffles * size / 4};
    turning += padded * each.issueMicros(nest.target);
    traffic.read(2 * count * size, nest.recent(width * height * size, tasks));
  }
  if (height < nest.extent(turned.across) || turned.across + 1 != nest.profile.inner)
    nest.seek(traffic, count * bytes, height * bytes / turned.loads.size(), tasks);
  // Nothing is stored or fetched while a tile is turned.
  nest.addPhase(tasks, after.micros(), traffic, turning);
}

void priceScan(CpuNest& nest) {
  enum : unsigned { kBefore, kAlong, kAfter };
  bool alongLanes = nest.extent(kAfter) == 1;
  LoopCost cost = alongLanes ? nest.loops({kBefore, kAlong}) : nest.loops(nest.space.allDims());
  cost.evaluate(nest.profile.all);
  nest.storeAll(cost);
  double steps = alongLanes ? std::log2(nest.lanes) + 1 : 1;
  cost.add({.operations = 2 * steps + 2, .shuffles = kScanShuffles * (steps + 1)});
  cost.carry(kScanCycles / std::ceil(nest.extent(kAfter) / nest.lanes));
  double tiles = nest.extent(kBefore) * std::max(nest.extent(kAfter) / 1024, 1.0);
  double tasks = std::min(tiles, nest.profile.count / nest.grain);
  nest.addPhase(tasks, cost.micros(), plainTraffic(nest, tasks));
}

void priceScatter(CpuNest& nest) {
  enum : unsigned { kTarget, kWithin, kUpdate };
  const Space& space = nest.space;
  double rows = nest.extent(kTarget);
  double updates = nest.profile.extents[kUpdate];
  double work = (rows + updates) * nest.extent(kWithin);
  double tasks = std::min({std::floor(work / nest.grain) + 1, rows, 16.0});
  // Single elements are evaluated in vectors, and shared out only if they overflow a core's cache.
  bool isFlat = space.dims[kWithin].extent == 1;
  double bytes = nest.profile.written.front().bytes;
  if (isFlat)
    tasks = std::min(std::floor(bytes / static_cast<double>(nest.target.coreCacheBytes)) + 1, 16.0);
  ArrayRef<NodeId> operands = space.nodes[space.anchors.front()].operands;
  LoopCost starting = isFlat ? nest.loops({kTarget}) : nest.loops({kTarget, kWithin});
  starting.evaluate(neededNodes(space, operands[0]));
  nest.storeAll(starting);
  LoopCost adding = isFlat ? nest.loops({kUpdate}) : nest.loops({kUpdate, kWithin});
  adding.evaluate(neededNodes(space, operands[2]));
  adding.access({.operations = 2});
  nest.storeAll(adding);
  // Each task looks at every index, and cannot foresee which are its own.
  double looking =
      updates * (tasks * kIndexCycles + (tasks > 1 && !isFlat ? 2 * kMispredictionCycles : 0));

  Traffic traffic(nest.target);
  traffic.read(nest.profile.read, nest.home(tasks));
  traffic.write(updates * std::max(bytes / rows, kLineBytes),
                nest.recent(bytes / nest.threadsFor(tasks), tasks));
  nest.writeResults(traffic, tasks);
  nest.addPhase(tasks, starting.micros() + adding.micros() + looking * nest.cycle, traffic);
}

}  // namespace

Demand demandOnCpu(const Profile& profile, const Schedule& schedule, const Target& target) {
  CpuNest nest(profile, schedule, target);
  switch (schedule.skeleton) {
      // clang-format off
    case Skeleton::Loop: priceLoop(nest); break;
    case Skeleton::Transpose: priceTranspose(nest); break;
    case Skeleton::Row:
    case Skeleton::RowColumn: priceRow(nest); break;
    case Skeleton::Column: priceColumn(nest); break;
    case Skeleton::Contraction:
    case Skeleton::Library: priceContraction(nest); break;
    case Skeleton::Attention: priceAttention(nest); break;
    case Skeleton::Scan: priceScan(nest); break;
    case Skeleton::Scatter: priceScatter(nest); break;
      // clang-format on
  }
  return std::move(nest.demand);
}

}  // namespace ingot::passes
