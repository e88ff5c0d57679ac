/*!
 * \file gpu_model.cc
 * \brief Prices a schedule whose tasks are thread blocks.
 *
 * A multiprocessor hides the latency of memory behind the other blocks that it holds. So a phase
 * is bound by its arithmetic, by bandwidth, or by how many waves of waiting blocks it takes.
 */
#include "dialects/kernel/holding.h"
#include "passes/estimate/instructions.h"
#include "passes/estimate/models.h"
#include "passes/estimate/traffic.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;
using llvm::BitVector;

constexpr double kThreads = kBlockThreads;
constexpr double kSectorBytes = 32;
constexpr double kRegistersPerCore = 65536;
// A trip to L2, as a share of one to memory.
constexpr double kCacheLatency = 0.3;
// For addresses, indices and the op at hand.
constexpr double kWorkingRegisters = 20;
// A library's tile of a matrix product, and how many terms it has under way at a time.
constexpr double kLibraryTile = 128;
constexpr double kLibraryDepth = 256;

/*! \brief One launch of a grid of blocks. */
struct Grid {
  double blocks = 1;
  double trips = 0;  //!< To memory, that one block waits for in turn.
  double sharedBytes = 0;
  double registers = 0;  //!< That hold elements, in each thread.
  double computing = 0;
  Traffic traffic;
};

class GpuModel {
 public:
  GpuModel(const Profile& profile, const Schedule& schedule, const Target& target)
      : profile_(profile),
        space_(profile.space),
        schedule_(schedule),
        target_(target),
        home_(within(std::max(profile.wholeBytes, profile.graphBytes))) {}

  Demand demand() {
    switch (schedule_.skeleton) {
        // clang-format off
      case Skeleton::Loop: loop(); break;
      case Skeleton::Transpose: transpose(); break;
      case Skeleton::Row:
      case Skeleton::RowColumn:
      case Skeleton::Column: reduce(); break;
      case Skeleton::Attention:
      case Skeleton::Contraction:
      case Skeleton::Library: contraction(); break;
      case Skeleton::Scan: scan(); break;
      case Skeleton::Scatter: scatter(); break;
        // clang-format on
    }
    return std::move(demand_);
  }

 private:
  double extent(unsigned dim) const { return std::max(profile_.extents[dim], 1.0); }
  Residence within(double bytes) const { return {bytes, bytes, target_}; }
  Grid grid(double blocks) const { return {std::max(blocks, 1.0), 0, 0, 0, 0, Traffic(target_)}; }

  /*! \brief Each thread computes every node for itself, since threads share no registers. */
  void compute(Grid& grid, const BitVector& nodes, double elements, unsigned dim,
               int64_t lanes) const {
    double vectors = elements / static_cast<double>(lanes);
    Instructions total{.operations = (2 + 2 * static_cast<double>(space_.dims.size())) * vectors};
    for (NodeId id : nodes.set_bits()) {
      const Node& node = space_.nodes[id];
      if (node.dims == 0) continue;
      Instructions each = instructionsFor(profile_, node, dim, lanes);
      // Any thread may load from anywhere; what that costs is in the sectors.
      each.operations += 2 * std::exchange(each.gathers, 0);
      if (node.element().isF64()) {
        double slower = target_.operationsPerMicro / target_.float64OperationsPerMicro;
        each.add(Instructions(each), slower / widthOf(node.element()) - 1);
      }
      total.add(each, node.variesAlong(dim) ? elements : vectors);
    }
    grid.computing += total.issueMicros(target_) + total.dividerMicros(target_);
  }

  /*! \brief A warp whose threads do not read neighbours takes a sector from L2 for each. */
  void read(Grid& grid, const BitVector& nodes, unsigned dim, ArrayRef<NodeId> turned = {}) const {
    grid.traffic.read(profile_.bytesRead(nodes), home_);
    for (NodeId id : nodes.set_bits()) {
      const Node& node = space_.nodes[id];
      if (node.kind != Node::Kind::kLoad || llvm::is_contained(turned, id)) continue;
      Stride stride = profile_.strideOf(node, dim, schedule_.lanes);
      if (stride.isAdjacent() || stride.kind == Stride::Kind::kWindow) continue;
      auto size = static_cast<double>(bytesOf(node.element()));
      double apart = stride.kind == Stride::Kind::kRegular ? stride.elements * size : kSectorBytes;
      double tensor = profile_.countOver(node.dims) * size;
      grid.traffic.read(profile_.count * (std::min(apart, kSectorBytes) - size), within(tensor));
    }
  }

  void write(Grid& grid) const {
    for (const Profile::Result& result : profile_.written) grid.traffic.write(result.bytes, home_);
  }

  /*! \brief What the loads of a thread take while they are under way. */
  double loadRegisters(const BitVector& nodes, int64_t elements) const {
    double bytes = 0;
    for (NodeId id : nodes.set_bits()) {
      const Node& node = space_.nodes[id];
      if (node.kind == Node::Kind::kLoad && node.variesAlong(profile_.inner))
        bytes += static_cast<double>(bytesOf(node.element()) * elements);
    }
    return std::min(bytes / 4, 96.0);
  }

  double residentBlocks(const Grid& grid) const {
    double registers = std::min(kWorkingRegisters + grid.registers, 255.0);
    double most = std::min({static_cast<double>(target_.threadsPerCore) / kThreads,
                            kRegistersPerCore / (registers * kThreads),
                            target_.coreCacheBytes / std::max(grid.sharedBytes, 1.0)});
    return std::max(std::floor(most), 1.0);
  }

  void launch(const Grid& grid) {
    double fromMemory = grid.traffic.loadedBytes /
                        std::max(grid.traffic.loadedBytes + grid.traffic.cacheBytes, 1.0);
    double latency = std::lerp(kCacheLatency, 1.0, fromMemory) * target_.memoryLatencyMicros;
    double waiting = std::max(grid.trips, 1.0) * latency;
    double resident = residentBlocks(grid);
    double micros =
        std::max({grid.computing, grid.traffic.micros, grid.blocks / resident * waiting});
    demand_.tasks = std::max(demand_.tasks, grid.blocks);
    demand_.residentTasks = std::min(demand_.residentTasks, resident);
    demand_.phases.push_back(
        {micros, std::max(waiting, micros / grid.blocks), grid.traffic.floorMicros()});
  }

  void loop() {
    LoopGrid loop(space_, schedule_);
    Grid all = grid(sizeOf(loop.blocks));
    all.registers = loadRegisters(profile_.all, loop.lanes * loop.unroll);
    // Where a vector spans rows, each lane finds its own place.
    compute(all, profile_.all, profile_.count, profile_.inner, loop.flat ? 1 : loop.lanes);
    read(all, profile_.all, profile_.inner);
    write(all);
    launch(all);
  }

  void transpose() {
    TileGrid tiles(space_, schedule_);
    Grid all = grid(sizeOf(tiles.blocks));
    // Tiles at an edge are partly empty.
    double elements = all.blocks * static_cast<double>(tiles.height * tiles.width);
    all.sharedBytes = static_cast<double>(tiles.sharedBytes);
    all.registers = loadRegisters(profile_.all, tiles.height * tiles.width / kBlockThreads);
    all.computing = 2 * elements * tiles.turned.values.size() / target_.shufflesPerMicro;
    compute(all, profile_.all, elements, profile_.inner, tiles.writeLanes);
    read(all, profile_.all, profile_.inner, tiles.turned.loads);
    write(all);
    launch(all);
  }

  void merge(const Expr& results, const Expr& parts, size_t totals) {
    TeamShape team = mergingTeam(results, parts);
    Grid merging = grid(std::ceil(sizeOf(results) / static_cast<double>(team.teams())));
    merging.trips = std::ceil(sizeOf(parts) / static_cast<double>(4 * team.size));
    double bytes = 4 * sizeOf(results) * sizeOf(parts) * static_cast<double>(totals);
    merging.traffic.read(bytes, within(bytes));
    launch(merging);
  }

  /*! \brief The dimension that neighbouring threads read along. */
  unsigned threadDim(const TeamGrid& teams) const {
    return (teams.team.adjacent ? teams.terms : teams.results).dims.back();
  }

  /*! \brief One pass of every team over its terms, without the traffic. */
  void sweep(Grid& grid, const TeamGrid& teams, const BitVector& nodes, size_t totals) const {
    double threads = grid.blocks * kThreads * sizeOf(teams.rounds);
    auto lanes = static_cast<double>(teams.lanes());
    compute(grid, nodes, threads * sizeOf(teams.trips) * lanes, threadDim(teams), teams.lanes());
    double values = static_cast<double>(totals) * (teams.team.adjacent ? 1 : lanes);
    grid.computing += threads * values * std::log2(teams.team.size) / target_.shufflesPerMicro;
    grid.registers = std::max(grid.registers, loadRegisters(nodes, teams.lanes() * teams.unroll));
  }

  static double waitsOf(const TeamGrid& teams) {
    return sizeOf(teams.rounds) * std::ceil(sizeOf(teams.trips) / teams.unroll);
  }

  void reduce() {
    TeamGrid teams(space_, schedule_);
    SmallVector<Sweep> sweeps = planSweeps(space_);
    if (schedule_.split) return reduceInPhases(teams, sweeps);

    Holding holding(space_, teams, sweeps);
    Grid whole = grid(sizeOf(teams.blocks()));
    whole.sharedBytes = static_cast<double>(holding.sharedBytes);
    whole.registers = static_cast<double>(holding.registers);
    whole.trips = waitsOf(teams);
    BitVector held(space_.nodes.size());
    for (auto [position, one] : llvm::enumerate(sweeps)) {
      BitVector needed = neededNodes(space_, one.roots(space_), [&](NodeId id) {
        return held[id] || (space_.nodes[id].dims & space_.reducedDims()) == 0;
      });
      sweep(whole, teams, needed.reset(held), one.reductions.size());
      for (const Holding::Held& value : holding.values) held[value.id] = value.sweep <= position;
      if (position == 0 || holding.place != Holding::Place::kNowhere) continue;
      // What the resident blocks have read since the last sweep decides where they find it.
      whole.trips += waitsOf(teams);
      double share = residentBlocks(whole) * static_cast<double>(target_.cores) / whole.blocks;
      whole.traffic.read(profile_.bytesRead(needed), within(profile_.read * std::min(share, 1.0)));
    }
    whole.registers += static_cast<double>(teams.lanes() * steadyRegisters(space_, teams, sweeps));
    read(whole, profile_.all, threadDim(teams));
    write(whole);
    size_t crossing = space_.crossAnchors.size();
    double partials = 4 * whole.blocks * profile_.length * static_cast<double>(crossing);
    whole.traffic.write(partials, within(partials));
    launch(whole);
    if (crossing > 0) merge(space_.countOver(teams.terms.dims), teams.tiles, crossing);
  }

  void reduceInPhases(const TeamGrid& teams, ArrayRef<Sweep> sweeps) {
    for (const Sweep& one : sweeps) {
      BitVector needed = neededNodes(space_, one.roots(space_));
      Grid part = grid(sizeOf(teams.blocks()));
      part.trips = waitsOf(teams);
      sweep(part, teams, needed, one.reductions.size());
      part.registers += static_cast<double>(teams.lanes() * steadyRegisters(space_, teams, one));
      read(part, needed, threadDim(teams));
      if (&one == &sweeps.back()) write(part);
      launch(part);
      if (one.reductions.empty()) continue;
      merge(space_.countOver(teams.results.dims), teams.parts, one.reductions.size());
    }
  }

  /*! \brief Floats go to a library, and integers through Ingot's own tiles. */
  void contraction() {
    const Node& product = space_.nodes[space_.anchors.front()];
    Type element = product.element();
    double side = isFloat(element) ? kLibraryTile : kProductTile;
    double down = std::ceil(extent(1) / side);
    double across = std::ceil(extent(2) / side);
    Grid all = grid(extent(0) * down * across);
    auto isHalf = [&](NodeId id) {
      const Node* node = &space_.nodes[id];
      if (node->kind == Node::Kind::kCompute && node->value.getDefiningOp<CastOp>())
        node = &space_.nodes[node->operands.front()];
      return node->element().isF16() || node->element().isBF16();
    };
    double rate = llvm::all_of(product.operands, isHalf) ? target_.float16MultiplyAddsPerMicro
                  : element.isF64()                      ? target_.float64OperationsPerMicro
                  : isFloat(element)                     ? target_.multiplyAddsPerMicro
                                                         : target_.multiplyAddsPerMicro / 4;
    auto padded = [&](unsigned dim) { return std::ceil(extent(dim) / 16) * 16; };
    all.computing = extent(0) * padded(1) * padded(2) * profile_.length / rate;
    all.trips = std::ceil(profile_.length / (isFloat(element) ? kLibraryDepth : kProductDepth));
    all.registers = side / 2;
    all.traffic.read(profile_.read, home_);
    bool fuses = schedule_.skeleton == Skeleton::Contraction;
    if (fuses) compute(all, neededByStores(space_, nullptr), profile_.results, 2, 1);
    for (auto [operand, times] : {std::pair(0, across), std::pair(1, down)}) {
      BitVector needed = neededNodes(space_, product.operands[operand]);
      all.traffic.read(profile_.bytesRead(needed) * (times - 1), within(0));
      // A plain load goes to shared memory without passing through a thread.
      double elements = extent(0) * extent(operand + 1) * profile_.length;
      if (fuses && needed.count() > 1) compute(all, needed, elements * times, 3, 1);
    }
    write(all);
    launch(all);
  }

  /*! \brief Split, a first phase finds the total of each chunk. */
  void scan() {
    TeamGrid teams(space_, schedule_);
    for (bool stores : {false, true}) {
      if (!stores && !schedule_.split) continue;
      Grid all = grid(sizeOf(teams.blocks()));
      all.trips = waitsOf(teams);
      sweep(all, teams, profile_.all, stores ? 2 * static_cast<size_t>(sizeOf(teams.trips)) : 2);
      read(all, profile_.all, threadDim(teams));
      if (stores) write(all);
      launch(all);
    }
  }

  /*! \brief Without atomics, a warp owns some rows of the result and looks at every index. */
  void scatter() {
    ScatterGrid warps(space_, schedule_);
    ArrayRef<NodeId> operands = space_.nodes[space_.anchors.front()].operands;
    BitVector initial = neededNodes(space_, operands[0]);
    Grid start = grid(std::ceil(profile_.results / (kThreads * warps.lanes)));
    compute(start, initial, profile_.results, 1, warps.lanes);
    start.traffic.read(profile_.bytesRead(initial), home_);
    write(start);
    launch(start);

    double updates = profile_.extents[2];
    BitVector added = neededNodes(space_, operands[2]);
    Grid all = grid(sizeOf(warps.blocks()));
    all.trips = updates / (4 * kWarpThreads) + updates * sizeOf(warps.rows) / extent(0);
    compute(all, added, updates * extent(1), 1, warps.lanes);
    compute(all, neededNodes(space_, operands[1]), updates * sizeOf(warps.warps), 2, 1);
    all.traffic.read(profile_.bytesRead(added), home_);
    all.traffic.read(8 * updates * extent(1), within(4 * profile_.results));
    launch(all);
  }

  const Profile& profile_;
  const Space& space_;
  const Schedule& schedule_;
  const Target& target_;
  Residence home_;
  Demand demand_;
};

}  // namespace

Demand demandOnGpu(const Profile& profile, const Schedule& schedule, const Target& target) {
  return GpuModel(profile, schedule, target).demand();
}

}  // namespace ingot::passes
