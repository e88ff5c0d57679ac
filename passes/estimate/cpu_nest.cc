/*!
 * \file cpu_nest.cc
 * \brief What the prices of all CPU skeletons are made of.
 */
#include "passes/estimate/cpu_nest.h"

namespace ingot::passes {
namespace {

using namespace gk;

// Reads are this much slower until the prefetcher has caught up with a new stretch of memory, which
// costs at most as much as reading so many more bytes.
constexpr double kColdStretch = 1;
constexpr double kSeekBytes = 8000;
// The share of that which remains in the shared cache.
constexpr double kCacheSeek = 0.55;
// Hardware prefetchers follow so many streams, and each further one reads so much more slowly.
constexpr double kFollowedStreams = 10;
constexpr double kLostStream = 1.5;
// Written lines leave the shared cache sooner than others, as if they took this much more room.
constexpr double kDirtyShare = 0.25;

}  // namespace

CpuNest::CpuNest(const Profile& profile, const Schedule& schedule, const Target& target)
    : profile(profile),
      space(profile.space),
      schedule(schedule),
      target(target),
      lanes(static_cast<double>(schedule.lanes)),
      grain(static_cast<double>(schedule.grain)),
      cycle(1 / target.cyclesPerMicro),
      footprint(profile.read) {
  double streamed = 0;
  double dirty = 0;
  for (const Profile::Result& result : profile.written) {
    (streams(result) ? streamed : dirty) += result.bytes;
    if (!streams(result) && !result.inPlace) footprint += result.bytes;
  }
  crowd_ = std::max(footprint, profile.graphBytes - streamed);
  dirt_ = kDirtyShare * dirty;
}

double CpuNest::threadsFor(double tasks) const {
  return std::clamp(tasks, 1.0, static_cast<double>(target.cores));
}

bool CpuNest::streams(const Profile::Result& result) const {
  bool may = schedule.skeleton != Skeleton::Contraction && !result.inPlace && !result.store->perRow;
  // With dynamic sizes the code decides on each call. They are only assumed here, so all kernels of
  // a graph are priced alike, and cutting one in two never seems to keep its results in the cache.
  bool large = std::max(profile.wholeBytes, profile.graphBytes) >=
               static_cast<double>(target.streamingBytes);
  return schedule.stream && may && (large || !profile.isDynamic) &&
         lanes * bytesOf(elementOf(result.store->value)) >= kLineBytes;
}

Residence CpuNest::home(double tasks) const {
  return {std::max(footprint / threadsFor(tasks), crowd_ / target.cores), crowd_ + dirt_, target};
}

Residence CpuNest::recent(double bytes, double tasks) const {
  return {bytes, bytes * threadsFor(tasks), target};
}

/*! \brief How many neighbours a load reads one after another, as far as its offset is plain. */
double CpuNest::runOf(const Node& load, llvm::ArrayRef<unsigned> order) const {
  double run = 1;
  for (unsigned dim : llvm::reverse(order)) {
    std::optional<double> stride = profile.plainStride(load, dim);
    if (!stride || *stride == 0) break;
    if (*stride > run) return run > 1 ? run : INFINITY;
    run *= extent(dim);
  }
  return INFINITY;
}

void CpuNest::seek(Traffic& traffic, double bytes, double stretch, double tasks) const {
  if (std::isinf(stretch)) return;
  Residence where = home(tasks);
  where.inShared *= kCacheSeek;
  traffic.wait(bytes / (1 / kColdStretch + stretch / kSeekBytes), where);
}

void CpuNest::readOperands(Traffic& traffic, const llvm::BitVector& nodes,
                           llvm::ArrayRef<unsigned> order, double tasks, double piece) const {
  double bytes = profile.bytesRead(nodes);
  traffic.read(bytes, home(tasks));
  auto walks = static_cast<double>(space.stores.size());
  for (NodeId id : nodes.set_bits()) {
    const Node& node = space.nodes[id];
    if (node.kind != Node::Kind::kLoad || node.dims == 0) continue;
    double distinct = profile.countOver(node.dims);
    if (distinct >= profile.count) ++walks;
    if (order.size() < 2) continue;
    auto size = static_cast<double>(bytesOf(node.element()));
    seek(traffic, distinct * size, std::min(piece, runOf(node, order)) * size, tasks);
    // An operand is read again by each trip of a loop that it ignores, or as a table or a window.
    if (auto type = llvm::cast<mlir::ShapedType>(node.value.getType()); type.hasStaticShape())
      distinct = std::min(distinct, static_cast<double>(type.getNumElements()));
    double times = profile.evaluations(node, order);
    if (times > distinct)
      traffic.read((times - distinct) * size, recent(2 * distinct * size, tasks));
    // Each lane of a far stride takes a line of its own, which later rows come back to.
    if (schedule.skeleton != Skeleton::Transpose &&
        profile.plainStride(node, order.back()).value_or(0) * size >= kLineBytes) {
      traffic.read(times * kLineBytes, recent(extent(order.back()) * 4 * kLineBytes, tasks));
    }
  }
  if (walks > kFollowedStreams)
    traffic.wait(bytes * kLostStream * (1 - kFollowedStreams / walks), home(tasks));
}

void CpuNest::storeAll(LoopCost& cost) const {
  for (const Store& store : space.stores) cost.access(instructionsToStore(store));
}

void CpuNest::writeResults(Traffic& traffic, double tasks) const {
  Residence where = home(tasks);
  for (const Profile::Result& result : profile.written) {
    if (streams(result)) {
      traffic.stream(result.bytes);
    } else if (result.inPlace) {
      traffic.update(result.bytes, where);
    } else {
      traffic.write(result.bytes, where);
    }
  }
}

void CpuNest::addPhase(double tasks, double computing, const Traffic& traffic, double exposed) {
  double micros = exposed + overlap(computing, overlap(traffic.micros, traffic.streamMicros));
  tasks = std::max(tasks, 1.0);
  demand.tasks = std::max(demand.tasks, std::ceil(tasks));
  demand.phases.push_back({micros, micros / tasks, std::min(micros, traffic.floorMicros())});
}

}  // namespace ingot::passes
