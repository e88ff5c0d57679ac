/*!
 * \file ir.cc
 * \brief A builder for the arithmetic and control flow of kernels.
 */
#include "codegen/common/ir.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

namespace ingot::codegen {

using namespace mlir;

int64_t lanesOf(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 0;
}

Type withLanes(Type element, int64_t lanes) {
  return lanes == 0 ? element : VectorType::get({lanes}, element);
}

std::optional<int64_t> constantOf(Value value) {
  APInt number;
  if (!matchPattern(value, m_ConstantInt(&number))) return std::nullopt;
  return number.getSExtValue();
}

namespace {

Value filled(Ir& b, Type type, TypedAttr element) {
  auto vector = dyn_cast<VectorType>(type);
  return arith::ConstantOp::create(
      b, vector ? TypedAttr(DenseElementsAttr::get(vector, element)) : element);
}

}  // namespace

Value Ir::integer(Type type, int64_t number) {
  Type element = getElementTypeOrSelf(type);
  APInt bits = APInt(64, number, /*isSigned=*/true).sextOrTrunc(element.getIntOrFloatBitWidth());
  return filled(*this, type, getIntegerAttr(element, bits));
}

Value Ir::real(Type type, double number) {
  return filled(*this, type, getFloatAttr(getElementTypeOrSelf(type), number));
}

Value Ir::iota(Type element, int64_t lanes) {
  SmallVector<APInt> numbers;
  for (int64_t i = 0; i < lanes; ++i) numbers.emplace_back(element.getIntOrFloatBitWidth(), i);
  return arith::ConstantOp::create(
      *this, DenseElementsAttr::get(VectorType::get({lanes}, element), numbers));
}

Value Ir::resize(Value value, Type element, bool isSigned) {
  Type to = withLanes(element, lanesOf(value));
  unsigned from = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  if (from == element.getIntOrFloatBitWidth()) return value;
  if (from > element.getIntOrFloatBitWidth()) return make<arith::TruncIOp>(to, value);
  return isSigned ? make<arith::ExtSIOp>(to, value) : make<arith::ExtUIOp>(to, value);
}

Value Ir::bitcast(Value value, Type element) {
  Type to = withLanes(element, lanesOf(value));
  if (to == value.getType()) return value;
  auto earlier = value.getDefiningOp<arith::BitcastOp>();
  if (earlier && earlier.getIn().getType() == to) return earlier.getIn();
  return make<arith::BitcastOp>(to, value);
}

Value Ir::splat(Value value, int64_t lanes) {
  if (lanes == 0 || lanesOf(value) != 0) return value;
  return make<vector::BroadcastOp>(withLanes(value.getType(), lanes), value);
}

Value Ir::shuffle(Value a, Value b, int64_t lanes, function_ref<int64_t(int64_t)> pick) {
  return vector::ShuffleOp::create(*this, a, b, llvm::map_to_vector(llvm::seq(lanes), pick));
}

Value Ir::lane(Value vector, int64_t position) { return make<vector::ExtractOp>(vector, position); }

Value Ir::fromLanes(ArrayRef<Value> lanes) {
  return vector::FromElementsOp::create(
      *this, withLanes(lanes.front().getType(), std::ssize(lanes)), lanes);
}

Value Ir::any(Value condition) {
  if (lanesOf(condition) == 0) return condition;
  return vector::ReductionOp::create(*this, vector::CombiningKind::OR, condition);
}

Values Ir::loop(Value begin, Value end, int64_t step, ValueRange initial,
                function_ref<Values(Value, ValueRange)> body) {
  std::optional<int64_t> first = constantOf(begin);
  std::optional<int64_t> last = constantOf(end);
  if (first && last && *last - *first <= step) {
    return *last > *first ? body(begin, initial) : Values(initial);
  }
  auto op = scf::ForOp::create(*this, begin, end, index(step), initial,
                               [](OpBuilder&, Location, Value, ValueRange) {});
  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.getBody());
  scf::YieldOp::create(*this, body(op.getInductionVar(), op.getRegionIterArgs()));
  return op.getResults();
}

void Ir::loop(Value begin, Value end, int64_t step, function_ref<void(Value)> body) {
  loop(begin, end, step, {}, [&](Value position, ValueRange) {
    body(position);
    return Values();
  });
}

Values Ir::choose(Value condition, TypeRange types, function_ref<Values()> then,
                  function_ref<Values()> otherwise) {
  if (std::optional<int64_t> known = constantOf(condition)) return *known ? then() : otherwise();
  auto op =
      scf::IfOp::create(*this, types, condition, /*addThenBlock=*/true, /*addElseBlock=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.thenBlock());
  scf::YieldOp::create(*this, then());
  setInsertionPointToEnd(op.elseBlock());
  scf::YieldOp::create(*this, otherwise());
  return op.getResults();
}

void Ir::when(Value condition, function_ref<void()> then, function_ref<void()> otherwise) {
  if (!condition) return then();
  auto run = [](function_ref<void()> branch) {
    if (branch) branch();
    return Values();
  };
  choose(condition, {}, [&] { return run(then); }, [&] { return run(otherwise); });
}

}  // namespace ingot::codegen
