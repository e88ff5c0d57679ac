/*!
 * \file indexing_ops.cc
 * \brief ONNX's ops that pick elements by position.
 */
#include "compiler/import/onnx/ops.h"
#include "compiler/import/onnx/run_time_shapes.h"
#include "expanders/positions.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

/*! \brief A bound of a slice, counted from the front and kept within [low, high]. */
Expr placeOf(const Expr& bound, const Expr& extent, const Expr& low, const Expr& high) {
  if (std::optional<int64_t> number = bound.asConstant()) {
    if (*number >= gk::kMaxElements) return high;
    if (*number <= -gk::kMaxElements) return gk::min(low, high);
    if (*number == 0 && isNonNegative(high)) return 0;
  }
  Expr place = bound + extent * gk::min(gk::max(0 - bound, 0), 1);
  // As in x[-n:], which takes everything when n is 0.
  if (!bound.asConstant() && isNonNegative(0 - bound))
    place = (bound + extent) * gk::min(0 - bound, 1);
  return gk::min(gk::max(place, low), high);
}

Range rangeOf(const Expr& start, const Expr& end, int64_t step, const Expr& extent) {
  step = std::clamp(step, -gk::kMaxElements, gk::kMaxElements);
  Expr last = step > 0 ? extent : extent - 1;
  Expr first = placeOf(start, extent, 0, last);
  Expr stop = placeOf(end, extent, step > 0 ? 0 : -1, last);
  return {first, gk::max(gk::ceilDiv(step > 0 ? stop - first : first - stop, std::abs(step)), 0),
          step};
}

Results sliceRanges(const Node& node) {
  if (!node.isKnown(1) || !node.isKnown(2) || !node.isFixed(3) || !node.isFixed(4))
    return sliceAtRunTime(node);
  auto bounds = [&](StringRef name, size_t input) {
    return node.opset >= 10 ? node.sizes(input)
                            : llvm::to_vector_of<Expr, 4>(node.options.integers(name));
  };
  Tensor x = node[0];
  Shape starts = bounds("starts", 1);
  Shape ends = bounds("ends", 2);
  Axes axes = node.list("axes", 3, 10).value_or(llvm::to_vector<4>(llvm::seq(std::ssize(starts))));
  Axes steps = node.has(4) ? node.integers(4) : Axes(starts.size(), 1);
  if (!llvm::all_equal({starts.size(), ends.size(), axes.size(), steps.size()}))
    return node.scope.fail("needs as many starts, ends, axes and steps");
  if (llvm::is_contained(steps, 0)) return node.scope.fail("a step is 0");
  x.axes(axes);
  llvm::SmallVector<Range, 4> ranges;
  for (const Expr& extent : x.shape()) ranges.push_back({0, extent});
  for (auto [axis, start, end, step] : llvm::zip(axes, starts, ends, steps)) {
    if (!x) return {};
    Range range = rangeOf(start, end, step, x.extent(axis));
    ranges[x.axis(axis)] = {node.facts.apply(range.start), node.facts.apply(range.count), step};
  }
  return slice(x, ranges);
}

/*! \brief The last element of int64 indices, if it is a sum of products of positions and sizes. */
std::optional<Expr> lastOf(mlir::Value value, int& stepsLeft) {
  mlir::Operation* op = value.getDefiningOp();
  if (!op || --stepsLeft < 0 || !gk::elementOf(value).isSignlessInteger(64)) return std::nullopt;
  if (auto iota = dyn_cast<gk::IotaOp>(op)) return gk::shapeOf(value)[iota.getAxis()] - 1;
  if (auto size = dyn_cast<gk::ExtentOp>(op)) return size.getValue().getValues().front();
  if (auto constant = dyn_cast<gk::ConstantOp>(op)) {
    int64_t number = llvm::cast<mlir::IntegerAttr>(constant.getValue()).getInt();
    return llvm::isInt<16>(number) ? std::optional<Expr>(number) : std::nullopt;
  }
  if (isa<gk::ReshapeOp, gk::BroadcastOp>(op)) return lastOf(op->getOperand(0), stepsLeft);
  if (!isa<gk::AddOp, gk::MulOp>(op)) return std::nullopt;
  std::optional<Expr> a = lastOf(op->getOperand(0), stepsLeft);
  std::optional<Expr> b = lastOf(op->getOperand(1), stepsLeft);
  if (!a || !b) return std::nullopt;
  return isa<gk::AddOp>(op) ? *a + *b : *a * *b;
}

/*!
 * \brief Has each call check its sizes against indices that follow from them, as a mask's do.
 *
 * The gather would fail too, but could not name the sizes. The slice is there for its requirement.
 */
void requireRoom(const Node& node, const Tensor& indices, int64_t axis) {
  int stepsLeft = 40;
  std::optional<Expr> last =
      indices && !node.isTaken ? lastOf(indices.value(), stepsLeft) : std::nullopt;
  if (last && !last->asConstant())
    slice(node[0], axis,
          {gk::max(node.facts.apply(*last), 0), gk::min(gk::product(indices.shape()), 1)});
}

Results gatherAlong(const Node& node) {
  Tensor x = node[0];
  int64_t axis = x.axis(node.options.integer("axis", 0));
  if (!requireInteger(node[1], "the indices")) return {};
  const KnownElements* known = node.known.find(node.inputs[1]);
  if (node.isTaken || !known || known->size() != 1 || !get<Expr>(known->front()).asConstant()) {
    requireRoom(node, node[1], axis);
    return node.lookUp(x, fromFront(node[1], x.extent(axis)), axis);
  }
  Expr index = get<Expr>(known->front());
  Shape shape = x.shape();
  shape.insert(shape.erase(shape.begin() + axis), node[1].rank(), 1);
  if (index.constantPart() < 0) index = index + x.extent(axis);
  if (x.extent(axis).asConstant() && (!isWithin(index, x.extent(axis)) || x.extent(axis) == 0))
    return node.scope.fail("index {0} is out of range for axis {1} of {2}",
                           get<Expr>(known->front()), axis, x.str());
  return reshape(slice(x, axis, {index, 1}), shape);
}

Results gatherTuples(const Node& node) {
  Tensor x = node[0];
  Tensor tuples = node[1];
  int64_t batched = node.options.integer("batch_dims", 0);
  int64_t depth = tuples.extent(-1).asConstant().value_or(0);
  if (batched < 0 || batched >= tuples.rank() || depth < 1 || depth > x.rank() - batched)
    return node.scope.fail("cannot index {0} by {1} with {2} batch axes", x.str(), tuples.str(),
                           batched);
  Shape leading = tuples.shape();
  leading.pop_back();
  Position position(node.scope);
  for (int64_t axis : llvm::seq(batched))
    position.descend(node.scope.iota(leading, axis), x.extent(axis));
  auto parts = tuples ? tuples.value().getDefiningOp<gk::ConcatOp>() : nullptr;
  bool isJoined = parts && parts.getAxis() == leading.size() && parts.getNumOperands() == depth;
  for (int64_t part : llvm::seq(depth)) {
    if (isJoined && gk::shapeOf(parts.getOperand(part)).back() == 1)
      requireRoom(node, {node.scope, parts.getOperand(part)}, batched + part);
    Expr extent = x.extent(batched + part);
    position.descend(fromFront(reshape(slice(tuples, -1, {part, 1}), leading), extent), extent);
  }
  Shape rows =
      joined(gk::product(extentsBefore(x, batched + depth)), extentsFrom(x, batched + depth));
  return withBatches(node.lookUp(reshape(x, rows), position.checked(), 0),
                     extentsBefore(x, batched + depth), batched);
}

Results gatherElements(const Node& node) {
  Tensor x = node[0];
  int64_t along = x.axis(node.options.integer("axis", 0));
  return node.lookUpAlong(x, fromFront(node[1], x.extent(along)), along);
}

Results oneHot(const Node& node) {
  Expr depth = node.size(1);
  Tensor indices = fromFront(asInt64(node[0]), depth);
  int64_t axis = indices.axis(node.options.integer("axis", -1), 1);
  Tensor values = conform(node[2], {2}, "the values");
  Tensor isOn =
      equal(insertAxis(indices, axis), along(node.scope.iota(depth, 0), axis, indices.rank() + 1));
  return where(isOn, pick(values, 0, 1), pick(values, 0, 0));
}

Results reverseSequence(const Node& node) {
  Tensor x = node[0];
  int64_t time = x.axis(node.options.integer("time_axis", 0));
  int64_t batch = x.axis(node.options.integer("batch_axis", 1));
  Tensor lengths =
      along(conform(asInt64(node[1]), x.extent(batch), "the lengths"), batch, x.rank());
  Tensor steps = node.scope.iota(x.shape(), time);
  return node.lookUpAlong(x, where(steps < lengths, lengths - 1 - steps, steps), time);
}

Results triangle(const Node& node) {
  Tensor x = node[0];
  if (x.rank() < 2) return node.scope.fail("needs at least rank 2, not {0}", x.str());
  Tensor diagonal = diagonalNumbers(node.scope, x.extent(-2), x.extent(-1));
  Operand k = node.has(1) ? Operand(scalar(node[1], "k")) : Operand(0);
  return where(node.options.flag("upper", true) ? diagonal >= k : diagonal <= k, x, 0);
}

}  // namespace

Family indexingOps() {
  return {
      {"Slice", sliceRanges, "starts ends axes"},
      {"Gather", gatherAlong, "axis"},
      {"GatherND", gatherTuples, "batch_dims"},
      {"GatherElements", gatherElements, "axis"},
      {"OneHot", oneHot, "axis"},
      {"ReverseSequence", reverseSequence, "batch_axis time_axis"},
      {"Trilu", triangle, "upper"},
  };
}

}  // namespace ingot::onnx
