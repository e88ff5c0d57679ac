/*!
 * \file variants.cc
 * \brief The few schedules among which a GPU kernel with dynamic sizes picks on each call.
 */
#include "dialects/kernel/variants.h"

#include "dialects/kernel/grid.h"

namespace ingot::gk {
namespace {

// Up to this many trips, a small team does no worse than a large one whose members are mostly idle.
constexpr int64_t kShortTrips = 16;
constexpr int64_t kShortRowTeam = 4;
// So few blocks leave a large GPU partly idle, and so many trips take longer than two more
// launches.
constexpr int64_t kFewBlocks = 512;
constexpr int64_t kLongTrips = 128;
constexpr int64_t kSplitTrips = 16;

Expr isAtMost(const Expr& size, int64_t limit) { return min(max(limit + 1 - size, 0), 1); }

}  // namespace

llvm::SmallVector<Variant, 3> variantsOf(const Space& space, const Schedule& schedule) {
  llvm::SmallVector<Variant, 3> variants = {{schedule}};
  // The extent that a shared body takes is static in each of its users, whose space is narrow.
  if (space.narrow || schedule.split ||
      !llvm::is_contained({Skeleton::Row, Skeleton::Column, Skeleton::Scan}, schedule.skeleton)) {
    return variants;
  }
  auto add = [&](const Schedule& other, const Expr& runs) {
    if (runs.asConstant()) return;
    variants.front().runs = variants.front().runs - runs;
    variants.push_back({other, runs});
  };
  TeamGrid grid(space, schedule);
  Schedule small = schedule;
  small.team = grid.team.adjacent ? kShortRowTeam : 1;
  if (small.team < grid.team.size) add(small, isAtMost(grid.terms.count, kShortTrips * small.team));

  Schedule split = schedule;
  split.split = true;
  split.grain = kBlockThreads * grid.lanes() * kSplitTrips;
  if (grid.team.adjacent) split.team = kBlockThreads;
  add(split, isAtMost(grid.blocks(), kFewBlocks) * (1 - isAtMost(grid.trips, kLongTrips)));
  return variants;
}

}  // namespace ingot::gk
