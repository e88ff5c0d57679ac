/*!
 * \file cpu_products.cc
 * \brief What matrix products and attention ask of a CPU.
 */
#include <set>

#include "dialects/kernel/attention.h"
#include "dialects/kernel/product.h"
#include "dialects/kernel/sweeps.h"
#include "passes/estimate/cpu_nest.h"

namespace ingot::passes {
namespace {

using namespace gk;

/*! \brief The time to evaluate a factor into blocks whose rows run along `inner`. */
double packingMicros(const CpuNest& nest, NodeId factor, llvm::SmallVector<unsigned, 4> batch,
                     unsigned outer, unsigned inner) {
  constexpr double kBlockSide = 256;
  constexpr double kAddressCycles = 8;
  // The taps of a filter and their weights come from the second cache, at so many operations each.
  constexpr double kRereading = 6;
  // The loops of a product are not cut where offsets divide, so each row works its addresses out.
  llvm::BitVector needed = neededNodes(nest.space, factor);
  std::set<Expr> steps;
  llvm::SmallDenseSet<mlir::Value> tensors;
  double rereads = 0;
  for (NodeId id : needed.set_bits()) {
    const Node& node = nest.space.nodes[id];
    if (node.kind == Node::Kind::kConcat)
      steps.insert(node.positions.begin(), node.positions.end());
    if (node.kind != Node::Kind::kLoad) continue;
    rereads += tensors.insert(node.value).second ? 0 : 1;
    node.offset.walk([&](const AtomData& atom) {
      if (!atom.invariant && atom.kind != AtomData::Kind::kIndex)
        steps.insert({atom.wrap(), node.offset});
    });
  }
  double addressing = kAddressCycles * nest.cycle * static_cast<double>(steps.size());
  auto along = [&](unsigned first, unsigned second) {
    llvm::SmallVector<unsigned, 4> order = batch;
    order.append({first, second});
    LoopCost cost = nest.loops(order);
    cost.setRun(std::min(nest.extent(second), kBlockSide));
    cost.evaluate(needed);
    cost.add(
        {.operations = 1 + kRereading * rereads, .shuffles = second == inner ? 0 : kTurnShuffles});
    return cost.micros() + nest.profile.countOver(order) / nest.extent(second) * addressing;
  };
  return std::min(along(outer, inner), along(inner, outer));
}

double multiplyingMicros(const CpuNest& nest, mlir::Type element, unsigned rowDim,
                         unsigned columnDim, double depth) {
  RegisterTile tile(nest.space.dims[columnDim].extent, element, nest.target);
  double rows = std::min(nest.extent(rowDim), static_cast<double>(tile.rows));
  auto columns = static_cast<double>(tile.columns());
  // Starting and ending a tile takes as long as eight steps.
  double steps =
      nest.extent(rowDim) / rows * std::ceil(nest.extent(columnDim) / columns) * (depth + 8);
  // Each sum waits for its last multiply-add.
  return steps * std::max(rows * columns * widthOf(element) / nest.target.multiplyAddsPerMicro,
                          4 * nest.cycle);
}

double finishingMicros(const CpuNest& nest, llvm::ArrayRef<unsigned> dims) {
  LoopCost cost = nest.loops(dims);
  cost.evaluate(neededByStores(nest.space, nullptr));
  nest.storeAll(cost);
  return cost.micros();
}

}  // namespace

void priceContraction(CpuNest& nest) {
  using namespace product_dims;
  constexpr double kFewPieces = 4;
  const Node& product = nest.space.nodes[nest.space.anchors.front()];
  ProductTiling tiling(nest.space, nest.target);
  double batch = nest.extent(kBatch);
  double down = std::max(std::ceil(nest.extent(kRow) / static_cast<double>(tiling.mostRows)), 1.0);
  double panels = std::ceil(nest.extent(kColumn) / static_cast<double>(tiling.tile.columns()));
  double tasks = batch * down * panels;
  // The left factor is packed for each group of panels. A thread takes a third of its remaining
  // tasks at a time, and each such piece starts another group.
  double threads = nest.threadsFor(tasks);
  double pieces = threads * std::log(tasks / threads + 1) / std::log(1.5);
  double groups = std::ceil(panels / static_cast<double>(std::max<int64_t>(tiling.mostPanels, 1)));
  // Dynamic rows may be few.
  double bands = nest.space.dims[kRow].extent.asConstant() ? batch * down : pieces / kFewPieces;
  double across = std::max(std::min(panels, groups + pieces / bands), 1.0);
  double micros =
      batch * multiplyingMicros(nest, product.element(), kRow, kColumn, nest.profile.length);
  if (!tiling.left)
    micros += across * packingMicros(nest, product.operands[0], {kBatch}, kRow, kDepth);
  bool isRead = tiling.right && (tiling.right->isPacked ||
                                 nest.extent(kRow) <= static_cast<double>(2 * tiling.tile.rows));
  if (!isRead) micros += down * packingMicros(nest, product.operands[1], {kBatch}, kDepth, kColumn);

  Traffic traffic(nest.target);
  traffic.read(nest.profile.read, nest.home(tasks));
  nest.writeResults(traffic, tasks);
  for (auto [side, times] : {std::pair(kRow, across), std::pair(kColumn, down)}) {
    // The panels of a block share its rows of the left factor, and each block reads all the right.
    double bytes = nest.profile.bytesRead(neededNodes(nest.space, product.operands[side - kRow]));
    traffic.read(bytes * (times - 1),
                 nest.recent(bytes / batch / (side == kRow ? down : 1), tasks));
  }
  nest.addPhase(tasks, finishingMicros(nest, {kBatch, kRow, kColumn}), traffic, micros);
}

void priceAttention(CpuNest& nest) {
  using namespace attention;
  const Space& space = nest.space;
  const Node& attend = space.nodes[space.anchors.front()];
  double heads = nest.extent(kBatch) * nest.extent(kHead);
  double tasks = heads * std::ceil(nest.extent(kQuery) / kStripRows);
  double micros =
      heads * multiplyingMicros(nest, attend.element(), kQuery, kWidth, nest.extent(kKey)) +
      packingMicros(nest, attend.operands[1], {kBatch, kHead}, kKey, kWidth);
  if (space.anchors.size() > 1) {
    const Node& product = space.nodes[space.anchors.back()];
    micros += heads * multiplyingMicros(nest, attend.element(), kQuery, kKey, nest.extent(kDepth)) +
              packingMicros(nest, product.operands[1], {kBatch, kHead}, kDepth, kKey);
    if (!findRuns(space, product.operands[0], kDepth, attend.element()))
      micros += packingMicros(nest, product.operands[0], {kBatch, kHead}, kQuery, kDepth);
  }
  LoopCost softmax = nest.loops({kBatch, kHead, kQuery, kKey});
  softmax.evaluate(neededNodes(space, attend.operands[0]));
  softmax.add({.operations = 8, .exponentials = 1});

  Traffic traffic(nest.target);
  traffic.read(nest.profile.read, nest.home(tasks));
  nest.writeResults(traffic, tasks);
  nest.addPhase(tasks, finishingMicros(nest, {kBatch, kQuery, kHead, kWidth}), traffic,
                micros + softmax.micros());
}

}  // namespace ingot::passes
