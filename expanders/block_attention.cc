/*!
 * \file block_attention.cc
 * \brief The two halves of MindSpore's fixed block-sparse attention, in row-major layouts.
 *
 * A query sees the 64 tokens of its own block, and one quarter of every block: the global tokens.
 */
#include "expanders/families.h"
#include "expanders/positions.h"

namespace ingot::expanders {
namespace {

constexpr int64_t kBlock = 64;
constexpr int64_t kQuarter = kBlock / 4;

/*! \brief [B, H, T, D] as [B, H, T / 64, 64, D]. */
Tensor byBlocks(const Tensor& x, llvm::StringRef role) {
  requireRank(x, 4, role);
  Expr blocks = floorDiv(x.extent(2), kBlock);
  Tensor whole = conform(x, resized(x, 2, blocks * kBlock), role);
  return reshape(whole, {x.extent(0), x.extent(1), blocks, kBlock, x.extent(3)});
}

/*! \brief [B, H, T / 4, D]: for head h, quarter 3 - h mod 4 of every block. */
Tensor globalTokens(const Tensor& blocks) {
  Scope& scope = blocks.scope();
  Shape shape = resized(blocks, 3, kQuarter);
  Tensor tokens =
      takeAlong(blocks, (3 - scope.iota(shape, 1) % 4) * kQuarter + scope.iota(shape, 3), 3);
  return reshape(
      tokens, {blocks.extent(0), blocks.extent(1), blocks.extent(2) * kQuarter, blocks.extent(4)});
}

Results expandScores(const Call& call) {
  auto [q, k, localMask, globalMask] = call.take<4>();
  Tensor keys = byBlocks(k, "k");
  if (!keys) return {};
  Tensor local = reshape(matmul(byBlocks(q, "q"), swapAxes(keys, 3, 4)), resized(q, 3, kBlock));
  Tensor global = matmul(q, swapAxes(globalTokens(keys), 2, 3));
  local = local + broadcastTo(localMask, local.shape());
  global = global + broadcastTo(globalMask, global.shape());
  Tensor top = maximum(reduceMax(local, 3), reduceMax(global, 3));
  local = exp(local - top);
  global = exp(global - top);
  Tensor total = reduceSum(local, 3) + reduceSum(global, 3);
  return {local / total, global / total};
}

Results expandMixture(const Call& call) {
  auto [local, global, v] = call.take<3>();
  Tensor values = byBlocks(v, "v");
  if (!values) return {};
  Tensor near = matmul(byBlocks(conform(local, resized(v, 3, kBlock), "local"), "local"), values);
  return reshape(near, v.shape()) + matmul(global, globalTokens(values));
}

}  // namespace

Family blockAttention() {
  return {
      {.name = "MatmulDDS",
       .inputs = {{"q"}, like("k", "q"), {"local_mask"}, {"global_mask"}},
       .outputs = {{"local", "q"}, {"global", "q"}},
       .summary = "For q and k of [B, H, T, D], one softmax over the masked scores of a query's "
                  "own block of 64 keys, "
                  "[B, H, T, 64], and of quarter 3 − h mod 4 of every block, [B, H, T, T/4]",
       .formula = expandScores},
      {.name = "DSDMatmul",
       .inputs = {{"local"}, {"global"}, {"v"}},
       .outputs = {{"y", "v"}},
       .summary = "Those probabilities times the same tokens of v",
       .formula = expandMixture},
  };
}

}  // namespace ingot::expanders
