/*!
 * \file sum_vector_products.cc
 * \brief gk-sum-vector-products: turns products of a vector and a matrix into reductions.
 */
#include "expanders/arithmetic.h"
#include "expanders/movement.h"
#include "expanders/reductions.h"
#include "llvm/ADT/SetVector.h"
#include "passes/layout/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_SUMVECTORPRODUCTSPASS
#include "passes/layout/passes.h.inc"

namespace {

using namespace mlir;
using namespace expanders;

/*! \brief A shorter sum is over before a reduction has filled its vectors. */
constexpr int64_t kLeastDepth = 32;
/*! \brief A smaller matrix stays in the cache, where register tiles read its panels faster. */
constexpr int64_t kLeastStreamed = 1 << 16;

/*! \brief A factor that is an input or a weight, with each of its rows or columns in one piece. */
struct StoredMatrix {
  Value value;  //!< The factor's elements in the order of their memory.
  bool isTransposed = false;
  bool isWeight = false;
};

bool swapsLastTwo(ArrayRef<int64_t> permutation) {
  SmallVector<int64_t> undone(permutation);
  if (undone.size() >= 2) std::swap(undone.end()[-2], undone.back());
  return undone.size() >= 2 && llvm::is_sorted(undone);
}

std::optional<StoredMatrix> findStored(Value factor) {
  StoredMatrix matrix{factor};
  auto reshape = factor.getDefiningOp<gk::ReshapeOp>();
  if (auto turn = (reshape ? reshape.getInput() : factor).getDefiningOp<gk::TransposeOp>()) {
    if (!swapsLastTwo(turn.getPermutation()) ||
        ArrayRef(gk::shapeOf(turn)).take_back(2) != ArrayRef(gk::shapeOf(factor)).take_back(2)) {
      return std::nullopt;
    }
    matrix = {.value = turn.getInput(), .isTransposed = true};
  }
  Operation* source = matrix.value.getDefiningOp();
  while (isa_and_present<gk::ReshapeOp, gk::CastOp>(source))
    source = source->getOperand(0).getDefiningOp();
  matrix.isWeight = isa_and_present<gk::WeightOp>(source);
  return !source || matrix.isWeight ? std::optional(matrix) : std::nullopt;
}

/*! \brief The values that an attention kernel computes on the way to its scores. */
SetVector<Value> findScores(func::FuncOp graph) {
  SetVector<Value> scores;
  for (gk::AttendOp attend : graph.getOps<gk::AttendOp>()) scores.insert(attend.getScores());
  for (size_t i = 0; i < scores.size(); ++i) {
    Operation* op = scores[i].getDefiningOp();
    if (isa_and_present<gk::ElementwiseOp, gk::ReshapeOp>(op))
      scores.insert_range(op->getOperands());
  }
  return scores;
}

void rewriteAsSum(gk::MatMulOp product) {
  Shape result = gk::shapeOf(product);
  Expr depth = gk::shapeOf(product.getLhs())[2];
  bool isOnLeft = result[2] == 1;  // Of the matrix.
  if ((!isOnLeft && result[1] != 1) || !gk::isFloat(gk::elementOf(product)) ||
      depth.asConstant().value_or(kLeastDepth) < kLeastDepth) {
    return;
  }
  std::optional<StoredMatrix> matrix = findStored(isOnLeft ? product.getLhs() : product.getRhs());
  if (!matrix) return;
  bool isSmall = (depth * result[2]).asConstant().value_or(kLeastStreamed) < kLeastStreamed;
  // A weight on the right is packed into panels, which are read in order too.
  if (!isOnLeft && (matrix->isWeight || (isSmall && !matrix->isTransposed))) return;

  OpBuilder builder(product);
  Scope scope(builder, product.getLoc());
  int64_t axis = isOnLeft != matrix->isTransposed ? 2 : 1;
  auto shaped = [&](Value value, const Expr& across) {
    Shape shape = {result[0], across, across};
    shape[axis] = depth;
    return widen(reshape({scope, value}, shape));
  };
  Tensor terms = shaped(matrix->value, result[1] * result[2]) *
                 shaped(isOnLeft ? product.getRhs() : product.getLhs(), 1);
  Tensor sums = cast(reshape(reduceSum(terms, axis), result), gk::elementOf(product));
  product.replaceAllUsesWith(sums.value());
  product.erase();
}

struct SumVectorProductsPass : impl::SumVectorProductsPassBase<SumVectorProductsPass> {
  void runOnOperation() override {
    SetVector<Value> scores = findScores(getOperation());
    for (gk::MatMulOp product : llvm::to_vector(getOperation().getOps<gk::MatMulOp>())) {
      if (!scores.contains(product)) rewriteAsSum(product);
    }
  }
};

}  // namespace
}  // namespace ingot::passes
