/*!
 * \file tracer.cc
 * \brief Follows an element of a fused value back to the elements that it is computed from.
 */
#include "dialects/kernel/tracer.h"

#include "dialects/index_map.h"
#include "dialects/kernel/attention.h"

namespace ingot::gk {
namespace {

using namespace mlir;
using Kind = Node::Kind;

// Reshapes and transposes that disagree on factors double an offset's length at each step.
constexpr int kMaxOffsetAtoms = 400;

constexpr int64_t kNarrowLimit = int64_t{1} << 30;

int countAtoms(const Expr& expr) {
  int count = 0;
  expr.walk([&](const AtomData& atom) { count += atom.invariant ? 0 : 1; });
  return count;
}

}  // namespace

bool isAnchor(Operation* op) {
  if (auto reduce = dyn_cast<ReduceOp>(op)) return reduce.getType() != reduce.getInput().getType();
  return isa<MatMulOp, AttendOp, ScanOp, ScatterOp>(op);
}

NodeId Tracer::trace(Value value, const Expr& offset, unsigned part, const Expr& guard) {
  if (body_.maxNodes != SIZE_MAX && !space_.nodes.empty() &&
      (overflowed_ || space_.nodes.size() > body_.maxNodes)) {
    overflowed_ = true;
    return 0;
  }
  Key key{value, offset, part, guard};
  if (auto found = known_.find(key); found != known_.end()) return found->second;
  Key source = key;
  skipViews(source);
  NodeId id = source.value == value ? build(key) : trace(source.value, source.offset, part, guard);
  known_.emplace(std::move(key), id);
  return id;
}

void Tracer::skipViews(Key& key) {
  for (;;) {
    auto type = cast<RankedTensorType>(key.value.getType());
    if (!type.hasStaticShape() || type.getNumElements() > kNarrowLimit) space_.narrow = false;
    auto view = key.value.getDefiningOp<ViewOp>();
    if (!view || !body_.contains(view)) return;
    key.value = view->getOperand(0);
    // A constant is the same everywhere, so its offset is never worked out.
    key.offset =
        key.value.getDefiningOp<ConstantOp>() ? 0 : offsets_.sourceOffset(view, key.offset);
    if (body_.maxNodes != SIZE_MAX && countAtoms(key.offset) > kMaxOffsetAtoms) {
      overflowed_ = true;
      key.offset = 0;
    }
  }
}

NodeId Tracer::build(const Key& key) {
  Node node{.value = key.value, .offset = key.offset, .guard = key.guard, .part = key.part};
  Operation* op = key.value.getDefiningOp();
  if (!op || !body_.contains(op)) return add(Kind::kLoad, std::move(node));
  if (isa<ConstantOp>(op)) return add(Kind::kConstant, std::move(node));
  if (auto elementwise = dyn_cast<ElementwiseOp>(op)) {
    return traceElementwise(elementwise, std::move(node));
  }
  if (auto iota = dyn_cast<IotaOp>(op)) {
    Shape shape = collapseAround(shapeOf(key.value), iota.getAxis(), iota.getAxis() + 1);
    node.positions.push_back(delinearize(key.offset, shape)[1]);
    return add(Kind::kInteger, std::move(node));
  }
  if (auto extent = dyn_cast<ExtentOp>(op)) {
    node.positions.push_back(extent.getValue().getValues().front());
    return add(Kind::kInteger, std::move(node));
  }
  if (auto concat = dyn_cast<ConcatOp>(op)) return traceConcat(concat, std::move(node));
  if (auto gather = dyn_cast<GatherOp>(op)) return traceGather(gather, std::move(node));
  if (isAnchor(op)) return traceAnchor(op, std::move(node));
  return trace(cast<ReduceOp>(op).getInput(), key.offset, key.part, key.guard);
}

NodeId Tracer::traceElementwise(ElementwiseOp op, Node node) {
  auto operand = [&](unsigned position, unsigned part) {
    return trace(op->getOperand(position), node.offset, part, node.guard);
  };
  switch (op.getScalarOp()) {
    case ScalarOp::Copy:
      return operand(0, node.part);
    case ScalarOp::Real:
      return operand(0, 0);
    case ScalarOp::Imag:
      return operand(0, 1);
    case ScalarOp::Complex:
      return operand(node.part, 0);
    default:
      for (auto [position, type] : llvm::enumerate(op->getOperandTypes())) {
        bool complex = isComplex(getElementTypeOrSelf(type));
        node.operands.push_back(operand(position, complex ? node.part : 0));
      }
      return add(Kind::kCompute, std::move(node));
  }
}

NodeId Tracer::traceConcat(ConcatOp op, Node node) {
  for (const OffsetCache::Part& part : offsets_.parts(op, node.offset)) {
    node.operands.push_back(trace(part.input, part.offset, node.part, node.guard * part.exists));
    node.positions.push_back(part.beyond);
  }
  if (node.operands.size() == 1) return node.operands.front();
  node.positions.pop_back();
  return add(Kind::kConcat, std::move(node));
}

NodeId Tracer::traceGather(GatherOp op, Node node) {
  size_t axis = op.getAxis();
  size_t indexRank = shapeOf(op.getIndices()).size();
  Shape at = delinearize(node.offset, collapseAround(shapeOf(node.value), axis, axis + indexRank));
  Shape table = collapseAround(shapeOf(op.getInput()), axis, axis + 1);
  NodeId index = trace(op.getIndices(), at[1], 0, node.guard);
  Expr offset = linearize({at[0], Expr::index(kDataIndex + index, table[1]), at[2]}, table);
  node.operands = {index, trace(op.getInput(), offset, node.part, node.guard * min(table[1], 1))};
  node.positions = {table[1], at[1]};
  return add(Kind::kGather, std::move(node));
}

NodeId Tracer::traceAnchor(Operation* op, Node node) {
  auto operand = [&](unsigned position, ArrayRef<unsigned> dims) {
    node.operands.push_back(trace(op->getOperand(position), space_.offsetOver(dims)));
  };
  if (space_.attends) {
    for (unsigned position : {0, 1}) operand(position, attention::dimsOfOperand(op, position));
  } else if (isa<MatMulOp>(op)) {
    operand(0, {0, 1, 3});
    operand(1, {0, 3, 2});
  } else if (isa<ScatterOp>(op)) {
    operand(0, {0, 1});
    operand(1, {2});
    operand(2, {2, 1});
  } else {
    operand(0, space_.allDims());
  }
  space_.anchors.push_back(add(Kind::kAnchor, std::move(node)));
  return space_.anchors.back();
}

NodeId Tracer::add(Kind kind, Node node) {
  node.kind = kind;
  auto dependOn = [&](NodeId id) {
    node.dims |= space_.nodes[id].dims;
    node.stage = std::max(node.stage, space_.nodes[id].stage);
  };
  auto dependOnIndices = [&](const Expr& expr) {
    expr.walk([&](const AtomData& atom) {
      if (atom.kind != AtomData::Kind::kIndex) return;
      if (atom.id >= kDataIndex) return dependOn(atom.id - kDataIndex);
      node.dims |= uint64_t{1} << atom.id;
    });
  };
  llvm::for_each(node.operands, dependOn);
  llvm::for_each(node.positions, dependOnIndices);
  if (kind == Kind::kAnchor) {
    node.dims = 0;
    ++node.stage;
  }
  if (kind == Kind::kAnchor || kind == Kind::kLoad) dependOnIndices(node.offset);
  space_.nodes.push_back(std::move(node));
  return space_.nodes.size() - 1;
}

}  // namespace ingot::gk
