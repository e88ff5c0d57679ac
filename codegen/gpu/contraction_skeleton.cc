/*!
 * \file contraction_skeleton.cc
 * \brief The matrix products that no library takes: those of integers.
 *
 * A block owns a tile of the result. For each slice of the depth it evaluates both operands into
 * shared memory, which is where producers are fused, and each thread multiplies 4 by 4 of them.
 */
#include "codegen/common/elements.h"
#include "codegen/gpu/spots.h"
#include "codegen/gpu/stores.h"
#include "codegen/gpu/threads.h"
#include "dialects/kernel/sweeps.h"

namespace ingot::codegen::gpu {
namespace {

using namespace mlir;
using gk::kProductDepth;
using gk::kProductTile;

enum Dimension : unsigned { kBatch, kRow, kColumn, kDepth };
constexpr int64_t kThreadsAcross = 16;
constexpr int64_t kSide = kProductTile / kThreadsAcross;
constexpr int64_t kPitch = kProductTile + 1;

/*! \brief One element, or the last of a dimension that it is beyond. */
Spot elementAt(Block& block, std::pair<unsigned, Value> outer, std::pair<unsigned, Value> inner) {
  Spot row = locateOrLast(block, gk::Run(block.space, outer.first, 0), outer.second);
  Spot spot = locateOrLast(block, gk::Run(block.space, inner.first, 1), inner.second);
  spot.dims = row.dims;
  spot.live = block.b.both(spot.live, row.live);
  return spot;
}

/*! \brief Evaluates a slice of an operand, with neighbouring threads along its loads. */
void fillSlice(Block& block, gk::NodeId operand, unsigned side, Value start, Value depth,
               Pointer slice) {
  Ir& b = block.b;
  const gk::Space& space = block.space;
  llvm::BitVector needed = neededNodes(space, operand);
  bool alongDepth = llvm::any_of(needed.set_bits(), [&](gk::NodeId id) {
    const gk::Node& node = space.nodes[id];
    if (node.kind != gk::Node::Kind::kLoad) return false;
    std::optional<gk::LaneAccess> access = analyzeLanes(space, node.offset, kDepth);
    return access && access->stride == 1;
  });
  b.loop(block.thread, b.index(kProductTile * kProductDepth), gk::kBlockThreads,
         [&](Value position) {
           Value k = alongDepth ? b.rem(position, kProductDepth) : b.div(position, kProductTile);
           Value i = alongDepth ? b.div(position, kProductDepth) : b.rem(position, kProductTile);
           Spot spot = elementAt(block, {side, b.add(start, i)}, {kDepth, b.add(depth, k)});
           visit(block, spot, [&] {
             Value value = b.lane(block.eval.vector(operand), 0);
             slice.at(b, b.add(b.mul(k, kPitch), i))
                 .store(b, b.select(spot.live, value, b.zero(slice.element)));
           });
         });
}

void multiplyTile(Block& block, Value firstRow, Value firstColumn) {
  Ir& b = block.b;
  const gk::Space& space = block.space;
  const gk::Node& product = space.nodes[space.anchors.front()];
  Type type = registerType(product.element());
  Pointer left = block.shared(type, kProductDepth * kPitch);
  Pointer right = block.shared(type, kProductDepth * kPitch);
  Value row = b.div(block.thread, kThreadsAcross);
  Value column = b.rem(block.thread, kThreadsAcross);
  auto addTerm = [&](Value k, ValueRange carried) {
    Values sums;
    for (int64_t n = 0; n < kSide * kSide; ++n) {
      Value at = b.mul(k, kPitch);
      Value x = left.at(b, b.add(b.add(at, row), n / kSide * kThreadsAcross)).load(b, 0);
      Value y = right.at(b, b.add(b.add(at, column), n % kSide * kThreadsAcross)).load(b, 0);
      sums.push_back(gk::isFloat(type) ? mlir::math::FmaOp::create(b, x, y, carried[n])
                                       : b.add(b.mul(x, y), carried[n]));
    }
    return sums;
  };
  Values sums = b.loop(b.index(0), block.eval.index(space.dims[kDepth].extent), kProductDepth,
                       Values(kSide * kSide, b.zero(type)), [&](Value depth, ValueRange carried) {
                         fillSlice(block, product.operands[0], kRow, firstRow, depth, left);
                         fillSlice(block, product.operands[1], kColumn, firstColumn, depth, right);
                         barrier(b);
                         Values next =
                             b.loop(b.index(0), b.index(kProductDepth), 1, carried, addTerm);
                         barrier(b);
                         return next;
                       });

  // The sums pass through shared memory so that one copy of the consumers serves them all.
  Pointer own = block.shared(type, kProductTile * kProductTile).at(b, block.thread);
  for (auto [n, sum] : llvm::enumerate(sums))
    own.at(b, b.index(static_cast<int64_t>(n) * gk::kBlockThreads)).store(b, sum);
  b.loop(b.index(0), b.index(kSide * kSide), 1, [&](Value n) {
    Value i = b.add(b.add(firstRow, row), b.mul(b.div(n, kSide), kThreadsAcross));
    Value j = b.add(b.add(firstColumn, column), b.mul(b.rem(n, kSide), kThreadsAcross));
    Spot spot = elementAt(block, {kRow, i}, {kColumn, j});
    visit(block, spot, [&] {
      block.eval.define(space.anchors.front(),
                        b.splat(own.at(b, b.mul(n, gk::kBlockThreads)).load(b, 0), 1));
      Stores(block, space.stores).write(spot.live);
    });
  });
}

}  // namespace

void emitContraction(Nest& nest) {
  Ir& b = nest.b;
  const auto& dims = nest.space.dims;
  gk::Expr down = ceilDiv(dims[kRow].extent, kProductTile);
  gk::Expr along = ceilDiv(dims[kColumn].extent, kProductTile);
  nest.phase(dims[kBatch].extent * down * along, [&](Block& block) {
    Evaluator& eval = block.eval;
    Value rest = b.div(block.index, eval.index(along));
    eval.bind(kBatch, b.div(rest, eval.index(down)));
    multiplyTile(block, b.mul(b.rem(rest, eval.index(down)), kProductTile),
                 b.mul(b.rem(block.index, eval.index(along)), kProductTile));
  });
}

}  // namespace ingot::codegen::gpu
