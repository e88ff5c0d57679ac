/*!
 * \file attention.cc
 * \brief The loops of a kernel that holds a `gk.attend`, and perhaps the product of its scores.
 */
#include "dialects/kernel/attention.h"

#include "dialects/kernel/sweeps.h"

namespace ingot::gk::attention {
namespace {

using namespace mlir;

llvm::Error refuse() {
  return llvm::createStringError("attention takes in one other product: that of its own scores");
}

}  // namespace

llvm::Expected<SmallVector<Dim, 4>> dimsOf(ArrayRef<Operation*> anchors) {
  auto attend = cast<AttendOp>(*llvm::find_if(anchors, llvm::IsaPred<AttendOp>));
  Shape scores = shapeOf(attend.getScores());
  Expr depth = 1;
  if (anchors.size() > 1) {
    auto product = dyn_cast<MatMulOp>(anchors[anchors.front() == attend ? 1 : 0]);
    if (anchors.size() > 2 || !product || !isFloat(elementOf(product)) ||
        elementOf(product).isF64() ||
        shapeOf(product.getResult()) != Shape{scores[0] * scores[1], scores[2], scores[3]}) {
      return refuse();
    }
    depth = shapeOf(product.getLhs())[2];
  }
  return SmallVector<Dim, 4>{{scores[0]},       {scores[2]},
                             {scores[1]},       {shapeOf(attend.getValues())[3]},
                             {scores[3], true}, {depth, true}};
}

SmallVector<unsigned, 4> dimsOfOperand(Operation* anchor, unsigned position) {
  if (isa<AttendOp>(anchor))
    return {kBatch, kHead, position == 0 ? kQuery : kKey, position == 0 ? kKey : kWidth};
  return {kBatch, kHead, position == 0 ? kQuery : kDepth, position == 0 ? kDepth : kKey};
}

llvm::Error arrangeAnchors(Space& space) {
  std::ranges::reverse(space.anchors);
  Operation* first = space.anchorOp();
  if (!isa_and_present<AttendOp>(first) || space.anchors.size() > 2) return refuse();
  if (space.anchors.size() == 1) return llvm::Error::success();
  NodeId id = space.anchors.back();
  const Node& product = space.nodes[id];
  bool isOwn = product.value.getDefiningOp<MatMulOp>() && product.guard == 1 &&
               product.offset == space.offsetOver(dimsOfOperand(first, 0));
  NodeId values = space.nodes[space.anchors.front()].operands[1];
  if (!isOwn || neededByStores(space, nullptr)[id] || neededNodes(space, values)[id])
    return refuse();
  return llvm::Error::success();
}

}  // namespace ingot::gk::attention
