/*!
 * \file evaluator.cc
 * \brief Produces the value of a fused body's nodes at the current position of its loops.
 */
#include "codegen/common/evaluator.h"

#include "codegen/common/elements.h"
#include "codegen/common/scalar_ops.h"
#include "runtime/abi.h"

namespace ingot::codegen {

using namespace mlir;
using gk::Node;

void Evaluator::bind(unsigned dim, Value position) {
  placement_.scope(placement_.depth()).dims[dim] = position;
}

void Evaluator::bindAll(ArrayRef<unsigned> dims, Value position) {
  for (unsigned dim : llvm::reverse(dims)) {
    if (dim == dims.front()) return bind(dim, position);
    Value extent = index(space_.dims[dim].extent);
    bind(dim, b_.rem(position, extent));
    position = b_.div(position, extent);
  }
}

void Evaluator::bindLanes(Value first, Lanes lanes) {
  lanes.level = placement_.depth();
  placement_.scope(lanes.level).lanes = lanes;
  bind(lanes.dim, first);
}

Mask Evaluator::tailMask() {
  if (!lanes().skip) return {lanes().count};
  return {lanes().count, b_.equal(Mask{lanes().skip}.toBits(b_, lanes().width), 0)};
}

void Evaluator::define(gk::NodeId id, Value value) {
  // Nothing varies along a dimension of extent 1, and what does not vary must be a scalar.
  if (lanesOf(value) != 0 && !space_.nodes[id].variesAlong(lanes().dim)) value = b_.lane(value, 0);
  placement_.scope(placement_.depth()).nodes[id] = value;
}

void Evaluator::defineFromScratch(gk::NodeId id, Value value) {
  if (lanesOf(value) != 0 && lanes().count && space_.nodes[id].variesAlong(lanes().dim) &&
      gk::isFloat(space_.nodes[id].element()))
    value = b_.select(tailMask().toBits(b_, lanesOf(value)), value, b_.zero(value.getType()));
  define(id, value);
}

void Evaluator::reportBadIndex(Value condition, unsigned level) {
  b_.when(b_.both(b_.any(condition), placement_.live(level)), [&] {
    Value code = b_.integer(b_.getI32Type(), abi::kIndexOutOfRange);
    Pointer{arguments_.errorWord(), code.getType()}.store(b_, code);
  });
}

Placed Evaluator::evaluate(gk::NodeId id) {
  return placement_.memoize(&Scope::nodes, id, [&]() -> Placed {
    const Node& node = space_.nodes[id];
    if (auto table = tables_.find(id); table != tables_.end()) {
      return lookUp(node, table->second.first, table->second.second);
    }
    switch (node.kind) {
      case Node::Kind::kLoad:
        return load(node);
      case Node::Kind::kConstant:
        return constant(node);
      case Node::Kind::kInteger:
        return join({offset(node.positions.front(), true)},
                    [&](ValueRange x) { return b_.resize(x[0], b_.getI64Type()); });
      case Node::Kind::kCompute:
        return compute(node);
      case Node::Kind::kConcat:
        if (placement_.lanes() && node.variesAlong(lanes().dim)) {
          if (auto borders = findBorders(space_, node, uint64_t{1} << lanes().dim))
            return bordered(*borders);
        }
        return node.operands.size() > 2 && placement_.lanes() ? branchingConcat(node)
                                                              : concat(node);
      case Node::Kind::kGather:
        return gather(node);
      case Node::Kind::kAnchor:
        break;
    }
    llvm::report_fatal_error("a skeleton left an anchor undefined");
  });
}

Placed Evaluator::join(ArrayRef<Placed> operands, function_ref<Value(ValueRange)> emit) {
  bool wide = llvm::any_of(operands, [](Placed x) { return lanesOf(x.value) != 0; });
  unsigned level = 0;
  Values values;
  for (Placed operand : operands) {
    if (wide) operand = placement_.splat(operand);
    level = std::max(level, operand.level);
    values.push_back(operand.value);
  }
  return placement_.emitAt(level, [&] { return emit(values); });
}

Placed Evaluator::constant(const Node& node) {
  Attribute value = node.value.getDefiningOp<gk::ConstantOp>().getValue();
  Type type = registerType(node.element());
  return placement_.emitAt(0, [&] {
    if (auto real = dyn_cast<FloatAttr>(value)) return b_.real(type, real.getValueAsDouble());
    return b_.integer(type, cast<IntegerAttr>(value).getValue().getSExtValue());
  });
}

Placed Evaluator::compute(const Node& node) {
  auto op = node.value.getDefiningOp<gk::ElementwiseOp>();
  SmallVector<Placed, 3> operands;
  for (gk::NodeId operand : node.operands) operands.push_back(evaluate(operand));
  if (op.getScalarOp() == gk::ScalarOp::Div && gk::isFloat(node.element()) &&
      !op->hasAttr(gk::kExactAttr) && lanesOf(operands[0].value) != 0 &&
      lanesOf(operands[1].value) == 0 && operands[1].level < lanes().level) {
    return divideByInvariant(operands[0], operands[1]);
  }
  if (Placed compared = compareWithPosition(node, operands); compared.value) return compared;
  return join(operands, [&](ValueRange values) { return emitElementwise(b_, op, values); });
}

Placed Evaluator::divideByInvariant(Placed dividend, Placed divisor) {
  Value scale;
  Placed reciprocal = placement_.emitAt(divisor.level, [&] {
    std::pair<Value, Value> factors = emitReciprocal(b_, divisor.value);
    scale = factors.first;
    return factors.second;
  });
  return join({dividend, {scale, reciprocal.level}, reciprocal}, [&](ValueRange x) {
    return b_.make<arith::MulFOp>(b_.make<arith::MulFOp>(x[0], x[1]), x[2]);
  });
}

/*! \brief Compares positions that fit in 32 bits with a number, in lanes that narrow; or null. */
Placed Evaluator::compareWithPosition(const Node& node, ArrayRef<Placed> operands) {
  auto op = node.value.getDefiningOp<gk::ElementwiseOp>();
  if (!space_.narrow || !isa<gk::EqOp, gk::NeOp, gk::LtOp, gk::LeOp>(op) ||
      lanesOf(operands[0].value) == lanesOf(operands[1].value)) {
    return {};
  }
  SmallVector<Placed, 2> narrow;
  for (auto [id, operand] : llvm::zip(node.operands, operands)) {
    const Node& source = space_.nodes[id];
    if (!source.element().isSignlessInteger(64)) return {};
    if (lanesOf(operand.value) == 0) {
      narrow.push_back(placement_.emitAt(operand.level, [&] {
        return b_.resize(b_.max(b_.min(operand.value, INT32_MAX), INT32_MIN), b_.getI32Type());
      }));
    } else if (source.kind == Node::Kind::kInteger) {
      narrow.push_back(offset(source.positions.front(), true));
    } else {
      return {};
    }
  }
  return join(narrow, [&](ValueRange values) { return emitElementwise(b_, op, values); });
}

Placed Evaluator::isNegative(const gk::Expr& expr) {
  auto belowZero = [&](ValueRange x) { return b_.less(x[0], 0); };
  std::optional<gk::LaneAccess> access =
      variesByLane(expr) && !b_.target().isGpu() ? analyze(expr) : std::nullopt;
  if (access && access->stride == 1 && access->ranges.empty()) {
    if (isWholeVectors(access->first)) return join({scalar(access->first)}, belowZero);
    if (!space_.narrow) return lanesBelowZero(access->first);
  }
  return join({offset(expr, true)}, belowZero);
}

Placed Evaluator::concat(const Node& node) {
  Placed chosen = evaluate(node.operands.back());
  for (size_t i = node.positions.size(); i-- > 0;) {
    Placed condition = isNegative(node.positions[i]);
    Placed operand = evaluate(node.operands[i]);
    // A scalar condition chooses between whole vectors.
    if (lanesOf(condition.value) == 0 && lanesOf(operand.value) != 0) {
      chosen = placement_.splat(chosen);
      chosen = placement_.emitAt(std::max({condition.level, operand.level, chosen.level}), [&] {
        return b_.select(condition.value, operand.value, chosen.value);
      });
      continue;
    }
    chosen = join({condition, operand, chosen},
                  [&](ValueRange x) { return b_.select(x[0], x[1], x[2]); });
  }
  return chosen;
}

/*! \brief One mask, made outside the inner loop, stands for all the borders. */
Placed Evaluator::bordered(const gk::Borders& borders) {
  SmallVector<Placed> bounds =
      llvm::map_to_vector(borders.bounds, [&](const gk::Expr& bound) { return scalar(bound); });
  Placed signs = bounds.front();
  for (Placed bound : llvm::drop_begin(bounds))
    signs = join({signs, bound}, [&](ValueRange x) { return b_.bitOr(x[0], x[1]); });
  Placed isOutside = join({signs}, [&](ValueRange x) { return b_.less(x[0], 0); });
  return join({isOutside, evaluate(borders.filler), evaluate(borders.inside)},
              [&](ValueRange x) { return b_.select(x[0], x[1], x[2]); });
}

/*! \brief Skips the operands that no lane is in, so that the work does not grow with their number.
 */
Placed Evaluator::branchingConcat(const Node& node) {
  if (!node.variesAlong(lanes().dim)) return concat(node);
  Type type = withLanes(registerType(node.element()), lanes().width);
  return placement_.emitAt(placement_.depth(), [&] {
    Value chosen = b_.zero(type);
    Value earlier;
    for (auto [i, operand] : llvm::enumerate(node.operands)) {
      Value upTo = i < node.positions.size() ? placement_.splat(isNegative(node.positions[i])).value
                                             : Value();
      Value here = b_.both(upTo, earlier ? b_.equal(earlier, 0) : Value());
      earlier = upTo;
      chosen = b_.choose(
          b_.any(here), type,
          [&] {
            Placement::Guard branch(placement_, lanes().level);
            return Values{b_.select(here, vector(operand), chosen)};
          },
          [&] { return Values{chosen}; })[0];
    }
    return chosen;
  });
}

Placed Evaluator::gather(const Node& node) {
  Placed bad = join({widenIndex(node.operands[0]), scalar(node.positions[0])}, [&](ValueRange x) {
    return b_.compare(Ir::Predicate::uge, x[0], b_.resize(x[1], b_.getI64Type()));
  });
  Value live = index(node.guard);
  unsigned level = lanesOf(bad.value) == 0 ? bad.level : placement_.depth();
  placement_.emitAt(level, [&] {
    // A lane in which there is no index holds an arbitrary number.
    Value exists = lanesOf(bad.value) == 0
                       ? b_.compare(Ir::Predicate::ne, live, 0)
                       : maskOf(node.guard, analyze(node.positions[1])).toBits(b_, lanes().width);
    reportBadIndex(b_.both(bad.value, exists), level);
    return Value();
  });
  Placed element = evaluate(node.operands[1]);
  return {element.value, std::max(element.level, bad.level)};
}

}  // namespace ingot::codegen
