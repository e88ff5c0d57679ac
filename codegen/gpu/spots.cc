/*!
 * \file spots.cc
 * \brief The places where a thread works.
 */
#include "codegen/gpu/spots.h"

#include "dialects/kernel/sweeps.h"

namespace ingot::codegen::gpu {
namespace {

using namespace mlir;
using gk::NodeId;

// Further loads wait until they are needed, so that a body with many operands does not spill.
constexpr int64_t kMaxPreloadedBytes = 256;

}  // namespace

Spot locate(Block& block, const gk::Run& run, Value position) {
  Ir& b = block.b;
  Spot spot;
  for (unsigned dim : llvm::reverse(run.dims)) {
    int64_t lanes = dim == run.dims.back() ? run.lanes : 0;
    Value own = position;
    if (dim != run.dims.front()) {
      Value extent =
          block.eval.index(floorDiv(block.space.dims[dim].extent, std::max<int64_t>(lanes, 1)));
      position = b.div(position, extent);
      own = b.sub(own, b.mul(position, extent));
    }
    if (lanes == 0) {
      spot.dims.emplace_back(dim, own);
    } else {
      spot.lanes = {.dim = dim, .width = lanes, .aligned = true};
      spot.first = b.mul(own, lanes);
    }
  }
  return spot;
}

Spot locateOrLast(Block& block, const gk::Run& run, Value position) {
  Value count = block.eval.index(run.count);
  Spot spot = locate(block, run, block.b.min(position, block.b.sub(count, 1)));
  spot.live = block.b.less(position, count);
  return spot;
}

void visit(Block& block, const Spot& spot, function_ref<void()> body) {
  Evaluator& eval = block.eval;
  auto isInLanes = [&](NodeId id) {
    return spot.lanes.width != 0 && block.space.nodes[id].variesAlong(spot.lanes.dim);
  };
  // A value is defined at the level where it would have been computed, because that decides
  // whether it divides by its reciprocal, and every sweep must round alike.
  auto outer = eval.enter();
  eval.restrictTo(spot.live);
  for (auto [dim, position] : spot.dims) eval.bind(dim, position);
  for (auto [id, value] : spot.known) {
    if (!isInLanes(id)) eval.define(id, value);
  }
  if (spot.lanes.width == 0) return body();
  auto inner = eval.enter();
  eval.bindLanes(spot.first, spot.lanes);
  for (auto [id, value] : spot.known) {
    if (isInLanes(id)) eval.define(id, value);
  }
  body();
}

void preload(Block& block, MutableArrayRef<Spot> spots, ArrayRef<NodeId> roots) {
  const gk::Space& space = block.space;
  const Spot& model = spots.front();
  uint64_t own = model.lanes.width != 0 ? uint64_t{1} << model.lanes.dim : 0;
  for (auto [dim, position] : model.dims) own |= uint64_t{1} << dim;
  auto isSettled = [&](NodeId id) {
    return model.known.contains(id) || (space.nodes[id].dims & own) == 0;
  };
  // Of many concatenated parts, a thread reads only those that it is in.
  llvm::BitVector needed = neededNodes(space, roots, [&](NodeId id) {
    const gk::Node& node = space.nodes[id];
    return isSettled(id) || (node.kind == gk::Node::Kind::kConcat && node.operands.size() > 2);
  });
  int64_t lanes = std::max(model.lanes.width, block.eval.width());
  SmallVector<NodeId> loads;
  int64_t bytes = 0;
  for (NodeId id : needed.set_bits()) {
    const gk::Node& node = space.nodes[id];
    if (node.kind != gk::Node::Kind::kLoad || isSettled(id)) continue;
    bytes += gk::bytesOf(node.element()) * lanes * std::ssize(spots);
    if (bytes <= kMaxPreloadedBytes) loads.push_back(id);
  }
  for (Spot& spot : spots) {
    visit(block, spot, [&] {
      for (NodeId id : loads) spot.known[id] = block.eval.value(id);
    });
  }
}

void forStretch(Block& block, const gk::Run& run, int64_t unroll, ArrayRef<NodeId> roots,
                function_ref<void()> body) {
  Ir& b = block.b;
  int64_t stretch = gk::kBlockThreads * unroll;
  Value first = b.add(b.mul(block.index, stretch), block.thread);
  auto whole = [&] {
    SmallVector<Spot> spots;
    for (int64_t offset = 0; offset < stretch; offset += gk::kBlockThreads)
      spots.push_back(locate(block, run, b.add(first, offset)));
    preload(block, spots, roots);
    for (const Spot& spot : spots) visit(block, spot, body);
  };
  if (run.rest == 0 && exactDiv(run.count, stretch)) return whole();

  Value vectors = block.eval.index(run.count + gk::min(run.rest, 1));
  block.eval.restrictTo(b.less(first, vectors));
  auto ragged = [&] {
    b.loop(first, b.min(b.add(first, stretch), vectors), gk::kBlockThreads, [&](Value position) {
      Spot spot = locate(block, run, position);
      if (run.rest != 0)
        spot.lanes.count =
            b.min(b.sub(block.eval.index(block.space.dims[0].extent), spot.first), run.lanes);
      visit(block, spot, body);
    });
  };
  if (isNonNegative(stretch - gk::kBlockThreads - run.count)) return ragged();
  Value isWhole = b.less(b.add(first, stretch - gk::kBlockThreads), block.eval.index(run.count));
  unroll == 1 && run.rest == 0 ? b.when(isWhole, whole) : b.when(isWhole, whole, ragged);
}

}  // namespace ingot::codegen::gpu
