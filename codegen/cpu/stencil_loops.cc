/*!
 * \file stencil_loops.cc
 * \brief The loop skeleton for a space that `gk::isStencil`: one vector of channels at a time goes
 * along a stretch of pixels.
 */
#include <set>

#include "codegen/cpu/loops.h"
#include "codegen/cpu/prefetch.h"
#include "codegen/cpu/stores.h"
#include "dialects/kernel/launch.h"
#include "dialects/kernel/stencil.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;

constexpr int64_t kStretch = 64;

/*! \brief The nodes whose borders lie across the pixels, and are the same for all channels. */
SmallVector<std::pair<gk::NodeId, gk::Borders>> paddedNodes(const gk::Space& space) {
  unsigned channels = space.dims.size() - 1;
  SmallVector<std::pair<gk::NodeId, gk::Borders>> found;
  for (auto [id, node] : llvm::enumerate(space.nodes)) {
    std::optional<gk::Borders> borders = findBorders(space, node, uint64_t{1} << channels);
    if (borders && node.variesAlong(channels - 1) &&
        space.nodes[borders->inside].kind == gk::Node::Kind::kLoad)
      found.emplace_back(id, *borders);
  }
  return found;
}

/*! \brief The middle and the last tap, which reach all that the next row adds up to a stride of 2.
 */
SmallVector<gk::NodeId> leadingTaps(const gk::Space& space) {
  SmallVector<std::pair<int64_t, gk::NodeId>> taps;
  for (auto [id, node] : llvm::enumerate(space.nodes)) {
    if (node.kind != gk::Node::Kind::kLoad || !node.variesAlong(space.dims.size() - 2)) continue;
    gk::Expr inMiddle = node.offset.replace([](const gk::AtomData& atom) {
      bool isIndex = atom.kind == gk::AtomData::Kind::kIndex;
      return isIndex ? std::optional(floorDiv(gk::min(atom.rhs, 6), 2)) : std::nullopt;
    });
    taps.emplace_back(inMiddle.assuming(gk::kAssumedSize), id);
  }
  llvm::sort(taps);
  return {taps[taps.size() / 2].second, taps.back().second};
}

void emitPixel(Task& task, Stores& stores, Value position) {
  Ir& b = task.b;
  Evaluator& eval = task.eval;
  unsigned pixels = task.space.dims.size() - 2;
  auto padded = paddedNodes(task.space);
  auto at = [&](function_ref<void()> body) {
    auto scope = eval.enter();
    eval.bind(pixels, position);
    body();
  };
  auto anywhere = [&] { at([&] { stores.emitVector(); }); };
  if (pixels > 0) at([&] { prefetchFurther(task, leadingTaps(task.space), pixels - 1, 1); });
  if (padded.empty()) return anywhere();

  // Most pixels have all their neighbours, and need no masks.
  std::array<Value, 2> signs = {b.index(0), b.index(0)};
  std::set<gk::Expr> bounds;
  for (const auto& [id, borders] : padded)
    bounds.insert(borders.bounds.begin(), borders.bounds.end());
  at([&] {
    for (const gk::Expr& bound : bounds) {
      Value& own = signs[task.space.dimsOf(bound) >> pixels & 1];
      own = b.bitOr(own, eval.index(bound));
    }
  });
  b.when(b.less(b.bitOr(signs[0], signs[1]), 0), anywhere, [&] {
    at([&] {
      for (const auto& [id, borders] : padded) eval.define(id, eval.value(borders.inside));
      stores.emitVector();
    });
  });
}

}  // namespace

void emitStencil(Nest& nest) {
  SmallVector<unsigned> rows = nest.space.allDims();
  unsigned channels = rows.pop_back_val();
  const gk::Expr& length = nest.space.dims[rows.pop_back_val()].extent;
  gk::Expr stretches = ceilDiv(length, kStretch);
  nest.phase(nest.space.countOver(rows) * stretches, nest.elements(), [&](Task& task) {
    Ir& b = task.b;
    Stores stores(task, /*mayStream=*/false);
    llvm::BitVector filter = gk::filterOf(task.space);
    b.loop(task.begin, task.end, 1, [&](Value position) {
      auto scope = task.eval.enter();
      Value count = task.eval.index(stretches);
      task.eval.bindAll(rows, b.div(position, count));
      Span pixels = pieceOf(task, b.rem(position, count), kStretch, length);
      forVectors(task, {channels}, {b.index(0), task.extent(channels)}, [&] {
        for (gk::NodeId id : filter.set_bits()) task.eval.value(id);
        b.loop(pixels.begin, pixels.end, 1, [&](Value pixel) { emitPixel(task, stores, pixel); });
      });
    });
  });
}

}  // namespace ingot::codegen::cpu
