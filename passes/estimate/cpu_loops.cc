/*!
 * \file cpu_loops.cc
 * \brief The time that one CPU core computes for, in a nest of loops around vectors.
 */
#include "passes/estimate/cpu_loops.h"

#include "dialects/kernel/borders.h"
#include "passes/estimate/traffic.h"

namespace ingot::passes {
namespace {

using namespace gk;

constexpr double kOverlapNorm = 2.7;
constexpr double kVectorCycles = 0.5;
constexpr double kRunCycles = 0.5;
constexpr double kMaskedCycles = 0.5;
// An access in a row that does not start on a cache line often lies across two.
constexpr double kStraddlingCycles = 0.5;
// The core starts on later vectors while a chain waits, but looks only this far ahead.
constexpr double kWindowCycles = 65;

}  // namespace

double overlap(double a, double b) { return norm(a, b, kOverlapNorm); }

double exposedCycles(double chain, double between) {
  return chain * between / (between + kWindowCycles);
}

LoopCost::LoopCost(const Profile& profile, llvm::ArrayRef<unsigned> order, int64_t lanes,
                   const Target& target)
    : profile_(profile),
      order_(order),
      lanes_(lanes),
      target_(target),
      run_(std::max(profile.extents[order.back()], 1.0)) {}

void LoopCost::evaluate(const llvm::BitVector& needed, const llvm::BitVector& stored) {
  const std::vector<Node>& nodes = profile_.space.nodes;
  unsigned dim = order_.back();
  // The share of the vectors that compute each node, and the longest chain from it to a root.
  llvm::SmallVector<std::pair<float, float>, 64> uses(nodes.size());
  for (int id = needed.find_last(); id >= 0; id = needed.find_prev(id)) {
    const Node& node = nodes[id];
    if (node.kind == Node::Kind::kConstant) continue;
    bool waits = (!stored.empty() && stored[id]) || node.kind == Node::Kind::kAnchor;
    Instructions cost = waits ? instructionsToLoad(mlir::Float32Type::get(node.value.getContext()))
                              : instructionsFor(profile_, node, dim, lanes_);
    if (!node.variesAlong(dim)) {
      outer_.add(cost, kFewestLanes * profile_.evaluations(node, order_));
      continue;
    }
    double share = uses[id].first > 0 ? uses[id].first : 1;
    double chain = uses[id].second + cost.latency;
    inner_.add(cost, share);
    depth_ = std::max(depth_, chain);
    if (node.kind == Node::Kind::kLoad) accesses_ += share;
    if (waits) continue;
    if (node.kind == Node::Kind::kConcat && node.operands.size() > 2 &&
        !findBorders(profile_.space, node, uint64_t{1} << dim)) {
      // A vector computes only the parts that it has a lane in: all, if it spans several rows.
      bool across = (profile_.space.dimsOf(node.positions.front()) >> dim & 1) != 0;
      auto parts = static_cast<double>(node.operands.size());
      bool mixes = across && !isPlain(node.positions.front());
      share *= mixes ? 1 : std::min(1.0, 1 / parts + (across ? lanes_ / run_ : 0));
    }
    for (NodeId operand : node.operands) {
      uses[operand].first = std::max<float>(uses[operand].first, share);
      uses[operand].second = std::max<float>(uses[operand].second, chain);
    }
  }
}

void LoopCost::access(const Instructions& eachLane) {
  add(eachLane);
  accesses_ += 1;
}

double LoopCost::micros() const {
  auto lanes = static_cast<double>(lanes_);
  double runs = profile_.countOver(order_) / run_;
  double vectors = runs * std::ceil(run_ / lanes);
  double cycle = 1 / target_.cyclesPerMicro;

  bool ragged = std::fmod(run_, lanes) != 0;
  double slots = std::max(lanes, kFewestLanes);
  double straddling = ragged && runs > 1 ? accesses_ * std::min(run_, lanes) / 16 : 0;
  double issue = slots * inner_.issueMicros(target_) +
                 (kVectorCycles + kStraddlingCycles * straddling) * cycle;
  double waiting = std::max(exposedCycles(depth_, issue / cycle), carried_) * cycle;
  double each = overlap(overlap(issue, slots * inner_.dividerMicros(target_)), waiting);
  double ends = kRunCycles + (ragged ? kMaskedCycles * accesses_ : 0);
  return vectors * each + runs * ends * cycle + outer_.issueMicros(target_) +
         outer_.dividerMicros(target_);
}

}  // namespace ingot::passes
