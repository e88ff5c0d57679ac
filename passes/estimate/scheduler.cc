/*!
 * \file scheduler.cc
 * \brief Proposes a schedule for each skeleton that fits, and picks the one predicted fastest.
 */
#include "passes/estimate/scheduler.h"

#include "dialects/kernel/attention.h"
#include "dialects/kernel/product.h"
#include "dialects/kernel/stencil.h"
#include "dialects/kernel/sweeps.h"
#include "dialects/kernel/transposition.h"
#include "passes/estimate/models.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;

// A split reduction is more code, and gains nothing on fewer threads, so it must win clearly.
constexpr double kSplitMargin = 1.05;
// So must ordinary stores in a large kernel, which rely on a cache that others may be using: by
// this much when they need all of it.
constexpr double kStreamRisk = 0.15;

// A longer body has chains enough of its own, and takes long to compile.
constexpr int64_t kMostInterleaved = 200;
// The columns that a task reads in each row must fill a few cache lines.
constexpr int64_t kFewestColumns = 256;

double streamMargin(const Profile& profile, const Target& target) {
  double share = std::max(profile.wholeBytes, profile.graphBytes) /
                 static_cast<double>(target.sharedCacheBytes);
  return 1 + kStreamRisk * std::min(share * share, 1.0);
}

/*! \brief Whether an operand is read lane by lane, with a branch for each where there is a mask. */
bool readsLaneByLane(const Profile& profile, const Target& target) {
  return !target.hasMasks && llvm::any_of(profile.space.nodes, [&](const Node& node) {
    if (node.kind != Node::Kind::kLoad || bytesOf(node.element()) >= 4) return false;
    Stride stride = profile.strideOf(node, profile.inner, /*lanes=*/16);
    return stride.kind == Stride::Kind::kIrregular || stride.elements > (stride.masked ? 1 : 4);
  });
}

/*! \brief The lanes and grain that suit a skeleton. */
Schedule fitToCpu(const Profile& profile, Skeleton skeleton, bool stream, const Target& target) {
  const Space& space = profile.space;
  int64_t widest = 1;
  int64_t instructions = 0;
  int64_t longest = 0;
  uint64_t reduced = space.reducedDims();
  for (const Node& node : space.nodes) {
    // What is computed outside the inner loop has no say.
    if (!node.variesAlong(space.dims.size() - 1) || (reduced != 0 && (node.dims & reduced) == 0))
      continue;
    widest = std::max<int64_t>({widest, bytesOf(node.element()), isFloat(node.element()) ? 4 : 1});
    instructions += instructionsOf(node);
    longest = std::max(longest, instructionsOf(node));
  }
  for (NodeId anchor : space.anchors)
    widest = std::max(widest, bytesOf(space.nodes[anchor].element()));
  int64_t narrowest = 8;
  for (const Store& store : space.stores) {
    if (!store.perRow) widest = std::max(widest, bytesOf(partOf(elementOf(store.value))));
    if (!store.perRow) narrowest = std::min(narrowest, bytesOf(elementOf(store.value)));
  }

  Schedule schedule{.skeleton = skeleton, .lanes = target.vectorBytes / widest};
  if (skeleton == Skeleton::Contraction || skeleton == Skeleton::Attention) {
    // These are the lanes of all but the register tiles. Two vectors hide each other's chains.
    unsigned columns = space.attends ? +attention::kWidth : +product_dims::kColumn;
    RegisterTile tile(space.dims[columns].extent, space.nodes[space.anchors.front()].element(),
                      target);
    schedule.lanes = tile.lanes * (tile.vectors % 2 == 0 ? 2 : 1);
    schedule.grain = 1 << 18;
    return schedule;
  }
  // A task should outlast the microsecond or so that it takes to hand it to another thread.
  schedule.grain =
      std::clamp<int64_t>(llvm::bit_floor<uint64_t>((1 << 19) / (instructions + 8)), 1024, 32768);
  if (skeleton == Skeleton::Scan || skeleton == Skeleton::Scatter) return schedule;

  if (skeleton == Skeleton::Row && hasTinyRows(space)) {
    schedule.lanes = std::min<int64_t>(schedule.lanes, target.vectorBytes / 4);
    return schedule;
  }

  if (skeleton == Skeleton::Loop && isStencil(space)) {
    if (space.dims.back().extent.asConstant().value_or(0) > schedule.lanes && widest >= 4)
      schedule.lanes *= 2;
    return schedule;
  }

  int64_t row = space.dims.back().extent.asConstant().value_or(INT64_MAX / 2);
  if (skeleton == Skeleton::Transpose &&
      findTransposition(space).value_or(Transposition()).joinsRows)
    row = INT64_MAX / 2;
  schedule.stream = stream;
  // A streaming store should fill a cache line, and a sum or a polynomial is one long chain
  // of dependent steps, so two long vectors or four short ones go through it side by side.
  int64_t wanted = schedule.lanes;
  if (schedule.stream) wanted = std::max(wanted, 64 / narrowest);
  bool alongRows = skeleton == Skeleton::Row || skeleton == Skeleton::RowColumn;
  bool chained = alongRows || instructions >= 16;
  if (chained && row >= 4 * schedule.lanes && instructions < kMostInterleaved) {
    // Without a long chain to hide, four would only run out of registers.
    bool four =
        target.vectorBytes == 32 && (alongRows || longest >= 16) && row >= 16 * schedule.lanes;
    wanted = std::max(wanted, (four ? 4 : 2) * schedule.lanes);
  }
  schedule.lanes = std::min({wanted, 4 * schedule.lanes, int64_t{64}});
  schedule.lanes = std::min<int64_t>(schedule.lanes, llvm::PowerOf2Ceil(std::max<int64_t>(row, 4)));
  // More lanes would gain nothing, and compile time grows with the square of so many branches.
  if (skeleton != Skeleton::Transpose && schedule.lanes > 8 && readsLaneByLane(profile, target))
    schedule.lanes = 8;
  if (alongRows) schedule.grain = std::min(schedule.grain, 1024 * schedule.lanes);
  return schedule;
}

SmallVector<Schedule> proposeForCpu(const Profile& profile, const Target& target) {
  SmallVector<Schedule> schedules;
  auto add = [&](const Schedule& whole) {
    schedules.push_back(whole);
    Schedule split = whole;
    split.split = true;
    // A row that fits a task leaves nothing to split.
    bool isLong = profile.length > static_cast<double>(split.grain);
    if ((whole.skeleton == Skeleton::Row && isLong) || whole.skeleton == Skeleton::Column)
      schedules.push_back(split);
    // Too few rows to split leave only the columns to share among threads.
    if (whole.skeleton != Skeleton::Column || profile.isDynamic) return;
    int64_t columns = profile.space.dims.back().extent.constantPart() / (2 * target.cores);
    if (columns >= kFewestColumns && columns < whole.grain &&
        ColumnTiling(profile.space, split).chunks.constantPart() < 2 * target.cores) {
      schedules.emplace_back(whole).grain = columns;
    }
  };
  // With dynamic sizes, code that may stream decides on each call.
  bool large =
      profile.isDynamic || profile.wholeBytes >= static_cast<double>(target.streamingBytes);
  for (Skeleton skeleton : skeletonsFor(profile.space)) {
    Schedule first = fitToCpu(profile, skeleton, large, target);
    add(first);
    if (!first.stream || profile.isDynamic) continue;
    Schedule cached = fitToCpu(profile, skeleton, /*stream=*/false, target);
    add(cached);
  }
  return schedules;
}

/*! \brief Schedules one step from a given one, in ways that the estimator prices only roughly. */
SmallVector<Schedule> neighboursOnCpu(const Profile& profile, const Schedule& centre) {
  using enum Skeleton;
  SmallVector<Schedule> near;
  if (!llvm::is_contained({Loop, Transpose, Row, RowColumn, Column}, centre.skeleton)) return near;
  near.emplace_back(centre).stream = !centre.stream;
  near.emplace_back(centre).grain = std::max<int64_t>(centre.grain / 4, 256);
  if (hasTinyRows(profile.space)) return near;
  if (centre.lanes < 64) near.emplace_back(centre).lanes *= 2;
  if (centre.lanes > 8) near.emplace_back(centre).lanes /= 2;
  return near;
}

struct Candidate {
  Schedule schedule;
  Demand demand;
  double micros = 0;  //!< With the margins by which it must win.
  size_t proposal = 0;
};

Candidate chooseSchedule(const Space& space, const Target& target, size_t rank) {
  Profile profile(space);
  SmallVector<Candidate, 4> candidates;
  auto price = [&](ArrayRef<Schedule> schedules) {
    for (const Schedule& schedule : schedules) {
      if (llvm::any_of(candidates, [&](const Candidate& c) { return c.schedule == schedule; }))
        continue;
      Demand demand = demandOf(profile, schedule, target);
      double micros = launchMicros(demand, target) * (schedule.split ? kSplitMargin : 1) /
                      (schedule.stream ? streamMargin(profile, target) : 1);
      candidates.push_back({schedule, std::move(demand), micros, candidates.size()});
    }
  };
  auto placeOf = [](const Candidate& c) { return std::pair(c.micros, c.proposal); };
  price((target.isGpu() ? proposeForGpu : proposeForCpu)(profile, target));
  std::ranges::sort(candidates, {}, placeOf);
  if (rank > 0 && !target.isGpu()) {
    price(neighboursOnCpu(profile, candidates.front().schedule));
    std::ranges::sort(llvm::drop_begin(candidates), {}, placeOf);
  }
  return std::move(candidates[rank < candidates.size() ? rank : 0]);
}

}  // namespace

Estimate chooseSchedules(ArrayRef<Space> spaces, const Target& target, size_t rank) {
  Estimate estimate;
  for (const Space& space : spaces) {
    Candidate chosen = chooseSchedule(space, target, rank);
    estimate.schedules.push_back(chosen.schedule);
    estimate.demand += chosen.demand;
  }
  estimate.micros = launchMicros(estimate.demand, target);
  return estimate;
}

}  // namespace ingot::passes
