/*!
 * \file merge.cc
 * \brief The phase that merges the partial results of many blocks, in a fixed order.
 */
#include "codegen/gpu/merge.h"

#include "codegen/common/reductions.h"
#include "codegen/gpu/spots.h"
#include "codegen/gpu/team.h"

namespace ingot::codegen::gpu {

using namespace mlir;

void emitMerge(Nest& nest, const Merge& merge, function_ref<void(Block&)> finish) {
  constexpr int64_t kUnroll = 4;
  Ir& b = nest.b;
  gk::TeamShape shape = gk::mergingTeam(merge.results.count, merge.parts);
  nest.phase(ceilDiv(merge.results.count, shape.teams()), [&](Block& block) {
    Team team(block, shape);
    Reductions reductions(block.eval, merge.anchors);
    Value count = block.eval.index(merge.results.count);
    Value parts = block.eval.index(merge.parts);
    Value position = b.add(b.mul(block.index, shape.teams()), team.slot());
    Value column = b.min(position, b.sub(count, 1));
    Values wide =
        b.loop(team.member(), parts, shape.size * kUnroll, reductions.startWide(0),
               [&](Value first, ValueRange carried) {
                 Values sums = carried;
                 for (int64_t i = 0; i < kUnroll; ++i) {
                   Value part = b.add(first, i * shape.size);
                   Value at = b.add(b.mul(b.min(part, b.sub(parts, 1)), count), column);
                   sums = reductions.addWide(sums, reductions.map([&](size_t k, const Reducer& r) {
                     Value term = block.global(merge.partials[k]).at(b, at).load(b, 0);
                     return b.select(b.less(part, parts), term, r.identity(r.type()));
                   }));
                 }
                 return sums;
               });
    Values totals = reductions.narrow(team.combine(reductions.reducers(), wide));

    Value finishes = b.both(team.leads(), b.less(position, count));
    block.eval.restrictTo(finishes);
    b.when(finishes, [&] {
      visit(block, locate(block, merge.results, position), [&] {
        for (auto [id, total] : llvm::zip(merge.anchors, totals))
          block.eval.define(id, b.splat(total, merge.results.lanes));
        finish(block);
      });
    });
  });
}

}  // namespace ingot::codegen::gpu
