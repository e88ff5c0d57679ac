/*!
 * \file requirements.cc
 * \brief What an op needs of its sizes.
 */
#include "dialects/requirements.h"

namespace ingot::gk {
namespace {

using namespace mlir;

Expr distance(const Expr& a, const Expr& b) { return max(a - b, b - a); }

class Collector {
 public:
  explicit Collector(Operation* op) : op_(op) {}

  void equal(const Expr& left, const Expr& right, StringRef verb) {
    if (left != right) add(left, right, true, verb);
  }
  void atMost(const Expr& left, const Expr& right, StringRef verb) {
    if (!isNonNegative(right - left)) add(left, right, false, verb);
  }
  /*! \brief Needs `position` in [0, extent), unless the `count` of such positions is 0. */
  void inside(const Expr& position, const Expr& extent, const Expr& count, StringRef verb) {
    atMost(0, position * min(count, 1), verb);
    atMost((position + 1) * min(count, 1), extent, verb);
  }

  SmallVector<Requirement, 0> found;

 private:
  void add(const Expr& left, const Expr& right, bool exact, StringRef verb) {
    std::string from = op_->getNumOperands() ? toString(shapeOf(op_->getOperand(0))) + " to " : "";
    found.push_back({left, right, exact,
                     ("cannot " + verb + " " + from + toString(shapeOf(op_->getResult(0)))).str()});
  }

  Operation* op_;
};

}  // namespace

SmallVector<Requirement, 0> requirementsOf(Operation* op) {
  if (isa<ElementwiseOp>(op) || op->getNumResults() != 1) return {};
  Collector need(op);
  Shape to = shapeOf(op->getResult(0));
  for (const Expr& extent : to) need.atMost(0, extent, "turn");
  if (auto call = dyn_cast<RoutineOp>(op)) {
    Shape from = shapeOf(op->getOperand(0));
    if (call.getRoutine() == Routine::Order) need.atMost(to[1], from[1], "select from");
    if (call.getRoutine() == Routine::Orthogonalize) need.atMost(from[1], from[2], "orthogonalize");
  }
  if (auto extent = dyn_cast<ExtentOp>(op)) {
    auto limit = op->getAttrOfType<SizesAttr>(kLimitAttr);
    auto complaint = op->getAttrOfType<StringAttr>(kComplaintAttr);
    if (!limit || !complaint) return need.found;
    for (auto [size, most] : llvm::zip(extent.getValue().getValues(), limit.getValues())) {
      if (!isNonNegative(most - size)) need.found.push_back({size, most, false, complaint.str()});
    }
  }
  if (!isa<ViewOp>(op)) return need.found;

  Shape from = shapeOf(op->getOperand(0));
  if (isa<ReshapeOp>(op)) {
    need.equal(product(from), product(to), "reshape");
  } else if (isa<BroadcastOp>(op)) {
    for (auto [a, b] : llvm::zip(from, to)) {
      if (a != 1 && a != b) need.equal(min(distance(a, 1), distance(a, b)), 0, "broadcast");
    }
  } else if (auto slice = dyn_cast<SliceOp>(op)) {
    for (auto [a, b, start, step] :
         llvm::zip(from, to, slice.getStarts().getValues(), slice.getSteps())) {
      if (a == b && start == 0 && step == 1) continue;
      need.inside(start, a, b, "slice");
      need.inside(start + (b - 1) * step, a, b, "slice");
    }
  } else if (auto window = dyn_cast<WindowOp>(op)) {
    size_t axis = window.getAxis();
    Expr last = (to[axis] - 1) * static_cast<int64_t>(window.getStep()) +
                (to[axis + 1] - 1) * static_cast<int64_t>(window.getDilation());
    need.inside(last, from[axis], to[axis] * to[axis + 1], "slide windows over");
  }
  return need.found;
}

LogicalResult verifyRequirements(Operation* op) {
  for (const Requirement& need : requirementsOf(op)) {
    // What is left was not proved, so a constant difference means that it is false.
    if ((need.right - need.left).asConstant()) return op->emitOpError(need.message);
  }
  return success();
}

}  // namespace ingot::gk
