/*!
 * \file rules.cc
 * \brief Reads the axes that an op maps to each other, and splits along them.
 */
#include "passes/shard/rules.h"

namespace ingot::passes::shard {
namespace {

using namespace mlir;
using namespace gk;

constexpr int64_t kNone = -1;

/*! \brief One loop of an op, as the axis that it runs along in each operand and in the result. */
struct Loop {
  SmallVector<int64_t, 3> operands;
  int64_t result = kNone;
  std::optional<Combiner> combiner;  //!< If the result lacks it.
};
using Loops = SmallVector<Loop, 4>;

int64_t rankOf(Value value) { return cast<ShapedType>(value.getType()).getRank(); }

/*! \brief The axes that all operands and the result have in the same place, where `holds`. */
Loops sameAxes(Operation* op, function_ref<bool(int64_t)> holds) {
  Loops loops;
  for (int64_t axis = 0; axis < rankOf(op->getResult(0)); ++axis) {
    if (holds(axis)) loops.push_back({SmallVector<int64_t, 3>(op->getNumOperands(), axis), axis});
  }
  return loops;
}

Loops allBut(Operation* op, uint64_t special) {
  return sameAxes(op, [&](int64_t axis) { return std::cmp_not_equal(axis, special); });
}

Loops loopsOf(BroadcastOp op) {
  Loops loops;
  for (auto [axis, from, to] : llvm::enumerate(shapeOf(op.getInput()), shapeOf(op.getResult()))) {
    auto own = static_cast<int64_t>(axis);
    if (from == to || from == 1) loops.push_back({{from == to ? own : kNone}, own});
  }
  return loops;
}

Loops loopsOf(TransposeOp op) {
  Loops loops;
  for (int64_t from : op.getPermutation()) loops.push_back({{from}, std::ssize(loops)});
  return loops;
}

Loops loopsOf(SliceOp op) {
  Shape from = shapeOf(op.getInput());
  Shape to = shapeOf(op.getResult());
  return sameAxes(op, [&](int64_t axis) {
    return from[axis] == to[axis] && op.getSteps()[axis] == 1 &&
           op.getStarts().getValues()[axis] == 0;
  });
}

/*! \brief The axes of the first operand around one that `count` axes of the result replace. */
Loops around(Operation* op, uint64_t replaced, int64_t count) {
  Loops loops;
  for (int64_t axis = 0; axis < rankOf(op->getOperand(0)); ++axis) {
    if (std::cmp_equal(axis, replaced)) continue;
    loops.push_back({{axis}, std::cmp_less(axis, replaced) ? axis : axis + count - 1});
    loops.back().operands.resize(op->getNumOperands(), kNone);
  }
  return loops;
}

Loops loopsOf(GatherOp op) {
  Loops loops = around(op, op.getAxis(), rankOf(op.getIndices()));
  for (int64_t axis = 0; axis < rankOf(op.getIndices()); ++axis)
    loops.push_back({{kNone, axis}, static_cast<int64_t>(op.getAxis()) + axis});
  return loops;
}

Loops loopsOf(ReduceOp op) {
  Loops loops = sameAxes(op, [&](int64_t axis) { return !llvm::is_contained(op.getAxes(), axis); });
  for (int64_t axis : op.getAxes()) loops.push_back({{axis}, kNone, op.getCombiner()});
  return loops;
}

Loops loopsOf(RoutineOp op) {
  Routine routine = op.getRoutine();
  if (routine == Routine::SparseProduct) return {{{kNone, kNone, kNone, 1}, 1}};
  if (routine == Routine::Suppress) return {{{0, kNone, kNone}, 0}};
  bool isBatched = routine >= Routine::Sort && routine <= Routine::Eigen;
  return sameAxes(op, [&](int64_t axis) { return isBatched && axis == 0; });
}

Loops loopsOf(Operation* op) {
  return TypeSwitch<Operation*, Loops>(op)
      .Case<BroadcastOp, TransposeOp, SliceOp, GatherOp, ReduceOp, RoutineOp>(
          [](auto known) { return loopsOf(known); })
      .Case<ConcatOp, ScanOp>([](auto known) { return allBut(known, known.getAxis()); })
      .Case([](WindowOp window) { return around(window, window.getAxis(), 2); })
      .Case([](ElementwiseOp plain) { return sameAxes(plain, [](int64_t) { return true; }); })
      .Case([](MatMulOp) {
        return Loops{{{0, 0}, 0}, {{1, kNone}, 1}, {{kNone, 2}, 2}, {{2, 1}, kNone, Combiner::Sum}};
      })
      .Case([](ScatterOp scatter) {
        return Loops{{{1, kNone, 1}, 1}, {{kNone, 0, 0}, kNone, scatter.getCombiner()}};
      })
      .Default([](Operation*) { return Loops(); });
}

/*! \brief Takes a split of a gather's table to its indices, or back, if it is one of a batch. */
Placement acrossBatches(GatherOp op, const Split& split, bool isOfTable) {
  auto batches = op->getAttrOfType<SizesAttr>(kBatchesAttr);
  Shape indices = shapeOf(op.getIndices());
  Shape flat = {product(indices)};
  Placement from = isOfTable ? split : split.reshaped(indices, flat);
  if (!batches || !from || flat[0] == 0 || elementCount(op.getInput()) == 0) return std::nullopt;
  for (ArrayRef<Expr> rest = batches.getValues(); rest.size() >= 3; rest = rest.drop_front(3)) {
    std::optional<Expr> inner = exactDiv(from->inner(), rest[isOfTable ? 1 : 2]);
    if (!inner || !exactDiv(rest[0], *inner * from->units())) continue;
    if (isOfTable) return from->movedTo(0, *inner * rest[2]).reshaped(flat, indices);
    return from->movedTo(static_cast<int64_t>(op.getAxis()), *inner * rest[1]);
  }
  return std::nullopt;
}

Choice splitLoop(Operation* op, const Loop& loop, const Split& split) {
  Choice choice(op);
  for (auto [placement, axis] : llvm::zip(choice.operands, loop.operands)) {
    if (axis != kNone) placement = split.movedTo(axis);
  }
  if (loop.result != kNone) choice.result = split.movedTo(loop.result);
  choice.partial = loop.combiner;
  if (auto gather = dyn_cast<GatherOp>(op); gather && choice.operands[1]) {
    choice.operands[0] = acrossBatches(gather, *choice.operands[1], /*isOfTable=*/false);
    if (choice.operands[0]) choice.kind = Choice::Kind::kBatched;
  }
  return choice;
}

/*! \brief Each rank keeps what the slice takes of its own stretch. */
std::optional<Choice> shiftSlice(SliceOp op, const Split& split, Spans spans) {
  std::optional<int64_t> start = op.getStarts().getValues()[split.axis()].asConstant();
  int64_t count = shapeOf(op.getResult())[split.axis()].asConstant().value_or(0);
  int64_t step = op.getSteps()[split.axis()];
  if (!start || count == 0 || step < 1) return std::nullopt;
  auto taken = [&](int64_t end) {
    return std::clamp<int64_t>(llvm::divideCeilSigned(end - *start, step), 0, count);
  };
  for (Span& span : spans) span = {taken(span.first), taken(span.last)};
  Choice choice(op);
  choice.operands[0] = split;
  choice.result.emplace(split.axis(), count, 1, std::move(spans));
  return choice;
}

/*! \brief The parts before that operand go to the first rank, and those after it to the last. */
std::optional<Choice> shiftConcat(ConcatOp op, unsigned operand, const Split& split, Spans spans) {
  Choice choice(op);
  int64_t total = 0;
  int64_t before = 0;
  for (OpOperand& part : op->getOpOperands()) {
    std::optional<int64_t> extent = shapeOf(part.get())[split.axis()].asConstant();
    if (!extent) return std::nullopt;
    total += *extent;
    bool isBefore = part.getOperandNumber() < operand;
    if (isBefore) before = total;
    if (*extent == 0) continue;
    Spans own(spans.size(), isBefore ? Span{*extent, *extent} : Span{0, 0});
    (isBefore ? own.front() : own.back()) = {0, *extent};
    choice.operands[part.getOperandNumber()].emplace(split.axis(), *extent, 1, std::move(own));
  }
  choice.operands[operand] = split;
  for (Span& span : spans) span = {span.first + before, span.last + before};
  spans.front().first = 0;
  spans.back().last = total;
  choice.result.emplace(split.axis(), total, 1, std::move(spans));
  return choice;
}

/*! \brief The windows are divided evenly, and each rank needs the halo that its own reach into. */
std::optional<Choice> shiftWindow(WindowOp op, int64_t axis, int64_t ranks) {
  Shape result = shapeOf(op.getResult());
  int64_t count = result[axis].asConstant().value_or(0);
  int64_t size = result[axis + 1].asConstant().value_or(0);
  if (count == 0 || size == 0) return std::nullopt;
  auto step = static_cast<int64_t>(op.getStep());
  int64_t reach = (size - 1) * static_cast<int64_t>(op.getDilation()) + 1;
  Spans needed = divide(count, ranks);
  for (Span& span : needed)
    span = span.count() == 0 ? Span() : Span{span.first * step, (span.last - 1) * step + reach};
  Choice choice(op);
  choice.operands[0].emplace(axis, shapeOf(op.getInput())[axis].constantPart(), 1,
                             std::move(needed));
  choice.result.emplace(axis, count, 1, divide(count, ranks));
  return choice;
}

/*! \brief For the one axis of an operand that is no loop of its op. */
std::optional<Choice> followStretches(Operation* op, unsigned operand, const Split& split) {
  std::optional<Spans> spans = split.stretches(shapeOf(op->getOperand(operand)));
  if (!spans) return std::nullopt;
  if (isa<GatherOp, ScatterOp>(op)) {
    if (isComplex(elementOf(op->getResult(0)))) return std::nullopt;
    Choice choice(op);
    choice.kind = Choice::Kind::kMasked;
    choice.operands[0] = split;
    if (isa<GatherOp>(op)) {
      choice.partial = Combiner::Sum;
    } else {
      choice.result = split;
    }
    return choice;
  }
  std::optional<Choice> choice;
  if (auto slice = dyn_cast<SliceOp>(op)) choice = shiftSlice(slice, split, *spans);
  if (auto concat = dyn_cast<ConcatOp>(op)) choice = shiftConcat(concat, operand, split, *spans);
  if (auto window = dyn_cast<WindowOp>(op))
    choice = shiftWindow(window, split.axis(), std::ssize(*spans));
  if (choice) choice->kind = Choice::Kind::kShifted;
  return choice;
}

std::optional<Choice> followReshape(Operation* op, Placement operand, Placement result) {
  if (!operand || !result) return std::nullopt;
  Choice choice(op);
  choice.operands[0] = std::move(operand);
  choice.result = std::move(result);
  return choice;
}

}  // namespace

double Choice::largestShare() const {
  if (result) return result->largestShare();
  const Placement* split =
      llvm::find_if(operands, [](const Placement& x) { return x.has_value(); });
  return split != operands.end() && kind != Kind::kMasked ? (*split)->largestShare() : 1;
}

std::optional<Choice> followOperand(Operation* op, unsigned operand, const Split& split) {
  if (isa<ReshapeOp>(op)) {
    return followReshape(op, split,
                         split.reshaped(shapeOf(op->getOperand(0)), shapeOf(op->getResult(0))));
  }
  for (const Loop& loop : loopsOf(op)) {
    if (loop.operands[operand] == split.axis()) return splitLoop(op, loop, split);
  }
  auto gather = dyn_cast<GatherOp>(op);
  Placement indices = gather ? acrossBatches(gather, split, /*isOfTable=*/true) : std::nullopt;
  return indices ? followOperand(op, 1, *indices) : followStretches(op, operand, split);
}

std::optional<Choice> followResult(Operation* op, const Split& split) {
  if (isa<ReshapeOp>(op)) {
    return followReshape(op, split.reshaped(shapeOf(op->getResult(0)), shapeOf(op->getOperand(0))),
                         split);
  }
  for (const Loop& loop : loopsOf(op)) {
    if (loop.result == split.axis()) return splitLoop(op, loop, split);
  }
  return std::nullopt;
}

}  // namespace ingot::passes::shard
