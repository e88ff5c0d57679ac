/*!
 * \file gpu_schedules.cc
 * \brief The few schedules that are worth pricing on a GPU.
 *
 * The rules follow from two needs: enough loads under way in each thread to keep memory busy, and
 * enough blocks to give every multiprocessor some.
 */
#include "dialects/kernel/holding.h"
#include "passes/estimate/models.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;

// Fewer blocks than this on each multiprocessor leave too few loads under way.
constexpr double kBusyBlocks = 4;
// The trips of a thread in a split reduction. Its block's partial result is then a small part of
// what it reads, and the blocks are still short enough to end at about the same time.
constexpr int64_t kMinSplitTrips = 4;
constexpr int64_t kMaxSplitTrips = 32;
constexpr int64_t kTileElements = 4096;
constexpr int64_t kMaxSteadyRegisters = 48;
constexpr int64_t kMaxLiveRegisters = 96;
// A scan's totals are in float64.
constexpr int64_t kMaxScanLanes = 4;

int64_t powerAbove(double size, int64_t most) {
  return static_cast<int64_t>(llvm::PowerOf2Ceil(
      static_cast<uint64_t>(std::ceil(std::clamp(size, 1.0, static_cast<double>(most))))));
}

/*! \brief The most registers that one lane's values take at once, when computed in their order. */
int64_t liveRegisters(const Space& space) {
  llvm::BitVector live(space.nodes.size());
  int64_t registers = 0;
  auto use = [&](NodeId id) {
    if (live[id] || space.nodes[id].dims == 0) return;
    live.set(id);
    registers += registersOf(space.nodes[id]);
  };
  for (const Store& store : space.stores) llvm::for_each(store.parts, use);
  int64_t most = registers;
  for (NodeId id = space.nodes.size(); id-- > 0;) {
    if (live[id]) registers -= registersOf(space.nodes[id]);
    llvm::for_each(space.nodes[id].operands, use);
    most = std::max(most, registers);
  }
  return most;
}

class Proposer {
 public:
  Proposer(const Profile& profile, const Target& target)
      : profile_(profile),
        space_(profile.space),
        busy_(kBusyBlocks * static_cast<double>(target.cores)) {}

  void add(Skeleton skeleton, SmallVector<Schedule>& schedules) const {
    Schedule schedule{.skeleton = skeleton, .lanes = widestLanes(), .grain = kTileElements};
    switch (skeleton) {
      case Skeleton::Loop:
        return schedules.push_back(loop(schedule));
      case Skeleton::Transpose:
        while (schedule.grain > 4 * kBlockThreads && profile_.count / schedule.grain < busy_)
          schedule.grain /= 2;
        if (TileGrid(space_, schedule).fits()) schedules.push_back(schedule);
        return;
      case Skeleton::RowColumn:
        return schedules.push_back(rowsAndColumns(schedule));
      case Skeleton::Row:
      case Skeleton::Column:
      case Skeleton::Scan:
        return addTeams(schedule, schedules);
      default:
        return schedules.push_back(schedule);
    }
  }

 private:
  /*! \brief As many as make the widest tensor's accesses 16 bytes, so that none has gaps. */
  int64_t widestLanes() const {
    int64_t widest = 2;
    for (const Node& node : space_.nodes) {
      // A small operand that repeats comes from the cache, however it is read.
      if (node.kind == Node::Kind::kLoad && node.variesAlong(profile_.inner) &&
          8 * profile_.countOver(node.dims) > profile_.count) {
        widest = std::max(widest, bytesOf(elementOf(node.value)));
      }
    }
    for (const Store& store : space_.stores) {
      if (!store.perRow) widest = std::max(widest, bytesOf(elementOf(store.value)));
    }
    // A long body is bound by arithmetic, and would only take more registers and compile time.
    int64_t instructions = 0;
    for (const Node& node : space_.nodes) instructions += instructionsOf(node);
    return std::min(kAccessBytes / widest, powerAbove(1024.0 / (instructions + 1), 8));
  }

  Schedule loop(Schedule schedule) const {
    schedule.lanes = std::min(schedule.lanes, powerAbove(profile_.count / kBlockThreads, 8));
    int64_t live = liveRegisters(space_);
    while (schedule.lanes > 1 && schedule.lanes * live > kMaxLiveRegisters) schedule.lanes /= 2;
    int64_t unroll = unrollFor(space_, profile_.inner, schedule.lanes);
    schedule.grain = kBlockThreads * schedule.lanes * unroll;
    while (unroll > 1 && profile_.count / schedule.grain < 2 * busy_) {
      unroll /= 2;
      schedule.grain /= 2;
    }
    return schedule;
  }

  /*! \brief The smallest team whose threads each have one batch of loads to make. */
  int64_t teamFor(const TeamGrid& grid) const {
    return powerAbove(sizeOf(grid.terms.count) / static_cast<double>(grid.unroll), kBlockThreads);
  }

  Schedule rowsAndColumns(Schedule schedule) const {
    TeamGrid grid(space_, schedule);
    schedule.lanes = grid.lanes();
    // Each thread also holds sums for its columns, so it takes few of them.
    schedule.team = powerAbove(profile_.length / 8, kBlockThreads);
    schedule.grain = powerAbove(profile_.count / busy_, 1 << 20);
    return schedule;
  }

  /*! \brief Each lane has totals of its own, so many totals leave room for few lanes. */
  int64_t affordableLanes(Schedule schedule) const {
    if (schedule.skeleton == Skeleton::Scan) return std::min(schedule.lanes, kMaxScanLanes);
    schedule.team = schedule.skeleton == Skeleton::Column ? kWarpThreads : kBlockThreads;
    int64_t each = steadyRegisters(space_, TeamGrid(space_, schedule), planSweeps(space_));
    while (schedule.lanes > 1 && schedule.lanes * each > kMaxSteadyRegisters) schedule.lanes /= 2;
    return schedule.lanes;
  }

  void addTeams(Schedule whole, SmallVector<Schedule>& schedules) const {
    whole.lanes = affordableLanes(whole);
    TeamGrid grid(space_, whole);
    whole.lanes = grid.lanes();
    double terms = sizeOf(grid.terms.count);
    double results = std::max(sizeOf(grid.results.count), 1.0);
    int64_t most = powerAbove(terms, kBlockThreads);
    whole.team = teamFor(grid);
    Schedule split = whole;
    if (!grid.team.adjacent) {
      // A warp reads whole lines while it lies across the results. It gives up half of them for
      // more blocks, since the alternative is a second launch.
      int64_t across = powerAbove(results, kWarpThreads);
      split.team = whole.team = std::min(whole.team, kBlockThreads / across);
      most = std::min(most, std::max(whole.team, kBlockThreads * whole.lanes / 16));
    }
    if (grid.team.adjacent && !grid.terms.count.asConstant()) {
      // A warp suits the widest range of lengths, and has no need of shared memory.
      whole.team = most = kWarpThreads;
    }
    while (whole.team < most && results * whole.team / kBlockThreads < busy_) whole.team *= 2;
    int64_t perTrip = kBlockThreads * whole.lanes;
    whole.grain = perTrip * std::max<int64_t>(std::ceil(std::min(terms / whole.team, 0x1p40)), 1);

    int64_t trips = std::max(powerAbove(profile_.count / perTrip / (2 * busy_), kMaxSplitTrips),
                             kMinSplitTrips);
    split.split = true;
    split.grain = perTrip * trips;
    // Terms of unknown number may be millions, which few results would leave to few blocks.
    bool mayBeLong = !grid.terms.count.asConstant() && grid.results.count.asConstant() &&
                     results * whole.team / kBlockThreads < busy_;
    if (!mayBeLong) schedules.push_back(whole);
    if (mayBeLong && grid.team.adjacent) split.team = kBlockThreads;
    if (mayBeLong || terms > static_cast<double>(trips * split.team)) schedules.push_back(split);
  }

  const Profile& profile_;
  const Space& space_;
  double busy_;
};

}  // namespace

SmallVector<Schedule> proposeForGpu(const Profile& profile, const Target& target) {
  SmallVector<Schedule> schedules;
  Proposer proposer(profile, target);
  for (Skeleton skeleton : skeletonsFor(profile.space)) proposer.add(skeleton, schedules);
  return schedules;
}

}  // namespace ingot::passes
