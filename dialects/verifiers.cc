/*!
 * \file verifiers.cc
 * \brief The shape and type rules of the gk primitives.
 */
#include "dialects/gk.h"
#include "dialects/requirements.h"
#include "dialects/weights.h"

namespace ingot::gk {
namespace {

using namespace mlir;

/*! \brief Checks that the result has `shape`, and the element of the first operand. */
LogicalResult expectResult(Operation* op, ArrayRef<Expr> shape) {
  Value result = op->getResult(0);
  Type element = elementOf(op->getOperand(0));
  if (elementOf(result) != element) {
    return op->emitOpError("gives ")
           << dtypeName(element) << ", not " << dtypeName(elementOf(result));
  }
  if (ArrayRef<Expr>(shapeOf(result)) != shape) {
    return op->emitOpError("gives shape ")
           << toString(shape) << ", not " << toString(shapeOf(result));
  }
  return verifyRequirements(op);
}

LogicalResult expectRank(Operation* op, Value value, size_t rank, StringRef role) {
  if (shapeOf(value).size() == rank) return success();
  return op->emitOpError("needs rank ")
         << rank << " for " << role << ", not shape " << toString(shapeOf(value));
}

LogicalResult expectAxis(Operation* op, Value value, uint64_t axis) {
  size_t rank = shapeOf(value).size();
  if (axis < rank) return success();
  return op->emitOpError("axis ") << static_cast<int64_t>(axis) << " is out of range for rank "
                                  << rank;
}

LogicalResult expectOperand(Operation* op, Value value, ArrayRef<Expr> shape) {
  Type element = elementOf(op->getOperand(0));
  if (value.getType() == tensorType(shape, element)) return success();
  return op->emitOpError("needs an operand of ")
         << dtypeName(element) << toString(shape) << ", not " << dtypeName(elementOf(value))
         << toString(shapeOf(value));
}

LogicalResult expectInt64(Operation* op) {
  if (elementOf(op->getResult(0)).isSignlessInteger(64)) return success();
  return op->emitOpError("gives int64, not ") << dtypeName(elementOf(op->getResult(0)));
}

bool isStep(int64_t step) { return step != 0 && step >= -kMaxElements && step <= kMaxElements; }

}  // namespace

LogicalResult CastOp::verify() {
  if (getType() == withElement(getInput().getType(), elementOf(*this))) return success();
  return emitOpError("must keep the shape ") << toString(shapeOf(getInput()));
}

LogicalResult ConstantOp::verify() {
  if (isa<FloatAttr, IntegerAttr>(getValue()) && getValue().getType() == elementOf(*this)) {
    return success();
  }
  return emitOpError("needs one number of type ") << elementOf(*this);
}

LogicalResult WeightOp::verify() {
  if (getValue().getType() != getType() || !getType().hasStaticShape() || !isReal(elementOf(*this)))
    return emitOpError("needs real elements of its own static type");
  size_t bytes = bytesOf(*this).size();
  if (bytes == 0 || std::cmp_equal(bytes, byteCount(*this).constantPart())) return success();
  return emitOpError("needs ") << byteCount(*this).constantPart() << " bytes, not " << bytes;
}

LogicalResult IotaOp::verify() {
  return success(succeeded(expectAxis(*this, *this, getAxis())) && succeeded(expectInt64(*this)));
}

LogicalResult ExtentOp::verify() {
  if (getValue().getValues().size() != 1) return emitOpError("needs exactly one expression");
  return success(succeeded(expectInt64(*this)) && succeeded(verifyRequirements(*this)));
}

LogicalResult BroadcastOp::verify() {
  if (failed(expectRank(*this, *this, shapeOf(getInput()).size(), "the result"))) return failure();
  return expectResult(*this, shapeOf(getResult()));
}

LogicalResult ReshapeOp::verify() { return expectResult(*this, shapeOf(getResult())); }

LogicalResult TransposeOp::verify() {
  Shape from = shapeOf(getInput());
  SmallVector<int64_t> sorted(getPermutation());
  llvm::sort(sorted);
  if (!llvm::equal(sorted, llvm::seq<int64_t>(std::ssize(from)))) {
    return emitOpError("needs a permutation of ") << from.size() << " axes";
  }
  Shape to;
  for (int64_t axis : getPermutation()) to.push_back(from[axis]);
  return expectResult(*this, to);
}

LogicalResult SliceOp::verify() {
  size_t rank = shapeOf(getInput()).size();
  if (getStarts().getValues().size() != rank || getSteps().size() != rank ||
      !llvm::all_of(getSteps(), isStep)) {
    return emitOpError("needs a start and a non-zero step for each of ") << rank << " axes";
  }
  if (failed(expectRank(*this, *this, rank, "the result"))) return failure();
  return expectResult(*this, shapeOf(getResult()));
}

LogicalResult WindowOp::verify() {
  Shape shape = shapeOf(getInput());
  if (failed(expectAxis(*this, getInput(), getAxis())) ||
      failed(expectRank(*this, *this, shape.size() + 1, "the result"))) {
    return failure();
  }
  for (uint64_t step : {getStep(), getDilation()}) {
    if (step == 0 || step > kMaxElements) return emitOpError("needs a positive step and dilation");
  }
  Shape result = shapeOf(getResult());
  shape[getAxis()] = result[getAxis() + 1];
  shape.insert(shape.begin() + getAxis(), result[getAxis()]);
  return expectResult(*this, shape);
}

LogicalResult ConcatOp::verify() {
  if (getInputs().empty()) return emitOpError("needs at least one operand");
  if (failed(expectAxis(*this, getInputs().front(), getAxis()))) return failure();
  Shape shape = shapeOf(getInputs().front());
  Expr total;
  for (Value input : getInputs()) {
    if (failed(expectRank(*this, input, shape.size(), "every operand"))) return failure();
    shape[getAxis()] = shapeOf(input)[getAxis()];
    if (failed(expectOperand(*this, input, shape))) return failure();
    total = total + shape[getAxis()];
  }
  shape[getAxis()] = total;
  return expectResult(*this, shape);
}

LogicalResult GatherOp::verify() {
  if (failed(expectAxis(*this, getInput(), getAxis()))) return failure();
  Shape shape = shapeOf(getInput());
  Shape indices = shapeOf(getIndices());
  shape.insert(shape.erase(shape.begin() + getAxis()), indices.begin(), indices.end());
  return expectResult(*this, shape);
}

LogicalResult ScatterOp::verify() {
  if (failed(expectRank(*this, getInput(), 2, "the input")) ||
      failed(expectRank(*this, getIndices(), 1, "the indices"))) {
    return failure();
  }
  if (isFloat(elementOf(getInput())) && bytesOf(elementOf(getInput())) == 2) {
    return emitOpError("cannot sum in ") << dtypeName(elementOf(getInput()));
  }
  Shape shape = shapeOf(getInput());
  if (failed(expectOperand(*this, getUpdates(), {shapeOf(getIndices())[0], shape[1]}))) {
    return failure();
  }
  return expectResult(*this, shape);
}

LogicalResult ReduceOp::verify() {
  Shape shape = shapeOf(getInput());
  int64_t previous = -1;
  for (int64_t axis : getAxes()) {
    if (failed(expectAxis(*this, getInput(), axis))) return failure();
    if (axis <= std::exchange(previous, axis)) return emitOpError("needs ascending axes");
    shape[axis] = 1;
  }
  if (isBool(elementOf(getInput())) && getCombiner() != Combiner::Max &&
      getCombiner() != Combiner::Min) {
    return emitOpError("combines bools only by max or min");
  }
  return expectResult(*this, shape);
}

LogicalResult ScanOp::verify() {
  if (failed(expectAxis(*this, getInput(), getAxis()))) return failure();
  return expectResult(*this, shapeOf(getInput()));
}

LogicalResult MatMulOp::verify() {
  if (failed(expectRank(*this, getLhs(), 3, "every operand")) ||
      failed(expectRank(*this, getRhs(), 3, "every operand"))) {
    return failure();
  }
  if (getBytewise() && !elementOf(getLhs()).isSignlessInteger(32))
    return emitOpError("takes bytes only in words of int32");
  Shape lhs = shapeOf(getLhs());
  Expr columns = shapeOf(getRhs())[2];
  if (failed(expectOperand(*this, getRhs(), {lhs[0], lhs[2], columns}))) return failure();
  return expectResult(*this, {lhs[0], lhs[1], columns});
}

LogicalResult AttendOp::verify() {
  if (failed(expectRank(*this, getScores(), 4, "every operand")) ||
      failed(expectRank(*this, getValues(), 4, "every operand"))) {
    return failure();
  }
  if (!elementOf(getScores()).isF32() ||
      (getRounding() && !getRounding()->isF16() && !getRounding()->isBF16()))
    return emitOpError("works on float32, and rounds only to 16-bit floats");
  Shape scores = shapeOf(getScores());
  Expr width = shapeOf(getValues())[3];
  if (failed(expectOperand(*this, getValues(), {scores[0], scores[1], scores[3], width})))
    return failure();
  return expectResult(*this, {scores[0], scores[2], scores[1], width});
}

LogicalResult KernelOp::verifyRegions() {
  Block* body = getBody();
  if (getRoutine().has_value() != getGeometry().has_value()) {
    return emitOpError("needs both a routine and its geometry, or neither");
  }
  if (!llvm::equal(body->getArgumentTypes(), getOperandTypes())) {
    return emitOpError("needs one block argument of the same type for each operand");
  }
  if (!isa<YieldOp>(body->back()) || !llvm::equal(getStoredValues().getTypes(), getResultTypes())) {
    return emitOpError("must yield one value of the same type for each result");
  }
  for (Operation& op : *body) {
    if (op.getDialect() != (*this)->getDialect() || isa<CompositeOp, KernelOp, WeightOp>(op)) {
      return emitOpError("may hold only primitives, not ") << op.getName();
    }
  }
  return success();
}

}  // namespace ingot::gk
