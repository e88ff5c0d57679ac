/*!
 * \file scalar_ops.cc
 * \brief The elementwise ops and the combiners, on scalars or vectors in register form.
 */
#include "codegen/common/scalar_ops.h"

#include "codegen/common/elements.h"
#include "codegen/math/functions.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

namespace ingot::codegen {
namespace {

using gk::ScalarOp;
using mlir::Type;
using mlir::Value;
using mlir::ValueRange;
using mlir::arith::CmpFPredicate;
namespace arith = mlir::arith;

/*! \brief Shaped so that x86 gets one `max` or `min`, which gives its second operand for NaN. */
Value floatExtremum(Ir& b, CmpFPredicate wins, Value x, Value y) {
  auto isNumber = [](Value value) {
    llvm::APFloat number(0.0);
    return matchPattern(value, mlir::m_ConstantFloat(&number)) && !number.isNaN();
  };
  if (isNumber(y)) std::swap(x, y);
  Value best = b.select(b.compare(wins, x, y), x, y);
  return isNumber(x) ? best : b.select(b.compare(CmpFPredicate::ORD, x, x), best, x);
}

/*! \brief A float32 function that the target's own instructions compute faster, or null. */
Value onSpecialHardware(Ir& b, ScalarOp kind, Value x) {
  if (!getElementTypeOrSelf(x).isF32()) return {};
  if (b.target().isGpu() && kind == ScalarOp::Exp) return math::expOnGpu(b, x);
  if (b.target().isGpu() && kind == ScalarOp::Rsqrt) return math::rsqrtOnGpu(b, x);
  if (!b.target().has("avx512f")) return {};
  switch (kind) {
      // clang-format off
    case ScalarOp::Exp: return math::expOnAvx512(b, x);
    case ScalarOp::Log: return math::logOnAvx512(b, x);
    case ScalarOp::Erf: return math::erfOnAvx512(b, x);
    case ScalarOp::Erfc: return math::erfcOnAvx512(b, x);
    default: return {};
      // clang-format on
  }
}

Value floatOp(Ir& b, ScalarOp kind, ValueRange x) {
  if (Value special = onSpecialHardware(b, kind, x[0])) return special;
  switch (kind) {
      // clang-format off
    case ScalarOp::Add: return b.make<arith::AddFOp>(x[0], x[1]);
    case ScalarOp::Sub: return b.make<arith::SubFOp>(x[0], x[1]);
    case ScalarOp::Mul: return b.make<arith::MulFOp>(x[0], x[1]);
    case ScalarOp::Div: return b.make<arith::DivFOp>(x[0], x[1]);
    case ScalarOp::Rem: return math::fmod(b, x[0], x[1]);
    case ScalarOp::Max: return floatExtremum(b, CmpFPredicate::OGT, x[0], x[1]);
    case ScalarOp::Min: return floatExtremum(b, CmpFPredicate::OLT, x[0], x[1]);
    case ScalarOp::Pow: return math::pow(b, x[0], x[1]);
    case ScalarOp::Atan2: return math::atan2(b, x[0], x[1]);
    case ScalarOp::Fma: return mlir::math::FmaOp::create(b, x[0], x[1], x[2]);
    case ScalarOp::Neg: return b.make<arith::NegFOp>(x[0]);
    case ScalarOp::Abs: return mlir::math::AbsFOp::create(b, x[0]);
    case ScalarOp::Floor: return mlir::math::FloorOp::create(b, x[0]);
    case ScalarOp::Sqrt: return mlir::math::SqrtOp::create(b, x[0]);
    case ScalarOp::Rsqrt: return math::rsqrt(b, x[0]);
    case ScalarOp::Exp: return math::exp(b, x[0]);
    case ScalarOp::Expm1: return math::expm1(b, x[0]);
    case ScalarOp::Log: return math::log(b, x[0]);
    case ScalarOp::Log1p: return math::log1p(b, x[0]);
    case ScalarOp::Tanh: return math::tanh(b, x[0]);
    case ScalarOp::Sin: return math::sin(b, x[0]);
    case ScalarOp::Cos: return math::cos(b, x[0]);
    case ScalarOp::Asin: return math::asin(b, x[0]);
    case ScalarOp::Acos: return math::acos(b, x[0]);
    case ScalarOp::Atan: return math::atan(b, x[0]);
    case ScalarOp::Asinh: return math::asinh(b, x[0]);
    case ScalarOp::Acosh: return math::acosh(b, x[0]);
    case ScalarOp::Erf: return math::erf(b, x[0]);
    case ScalarOp::Erfc: return math::erfc(b, x[0]);
    case ScalarOp::Eq: return b.compare(CmpFPredicate::OEQ, x[0], x[1]);
    case ScalarOp::Ne: return b.compare(CmpFPredicate::UNE, x[0], x[1]);
    case ScalarOp::Lt: return b.compare(CmpFPredicate::OLT, x[0], x[1]);
    case ScalarOp::Le: return b.compare(CmpFPredicate::OLE, x[0], x[1]);
    default: llvm_unreachable("the verifier admits no other op on floats");
      // clang-format on
  }
}

/*! \brief The quotient for a divisor that is neither 0 nor, if signed, -1. */
Value plainQuotient(Ir& b, Value x, Value y, bool isSigned) {
  Type element = getElementTypeOrSelf(x);
  int64_t bytes = gk::bytesOf(element);
  if (bytes == 8 || lanesOf(x) == 0 || constantOf(y) || b.target().isGpu()) {
    return isSigned ? b.make<arith::DivSIOp>(x, y) : b.make<arith::DivUIOp>(x, y);
  }
  // No processor divides integer vectors, but a float with twice the bits gives the same answer.
  Type real = withLanes(bytes == 4 ? Type(b.getF64Type()) : b.getF32Type(), lanesOf(x));
  auto toReal = [&](Value value) {
    return isSigned ? b.make<arith::SIToFPOp>(real, value) : b.make<arith::UIToFPOp>(real, value);
  };
  Value quotient = b.make<arith::DivFOp>(toReal(x), toReal(y));
  return isSigned ? b.make<arith::FPToSIOp>(x.getType(), quotient)
                  : b.make<arith::FPToUIOp>(x.getType(), quotient);
}

Value integerDivision(Ir& b, ScalarOp kind, Value x, Value y, bool isSigned) {
  Value byZero = b.equal(y, 0);
  Value byMinusOne = isSigned ? b.equal(y, -1) : b.zero(byZero.getType());
  Value divisor = b.select(b.bitOr(byZero, byMinusOne), b.integer(y.getType(), 1), y);
  Value quotient = plainQuotient(b, x, divisor, isSigned);
  if (kind == ScalarOp::Rem) return b.sub(x, b.mul(quotient, divisor));
  Value zero = b.zero(x.getType());
  return b.select(byZero, zero, b.select(byMinusOne, b.sub(zero, x), quotient));
}

Value integerOp(Ir& b, ScalarOp kind, ValueRange x, bool isSigned) {
  using Predicate = Ir::Predicate;
  switch (kind) {
      // clang-format off
    case ScalarOp::Add: return b.add(x[0], x[1]);
    case ScalarOp::Sub: return b.sub(x[0], x[1]);
    case ScalarOp::Mul: return b.mul(x[0], x[1]);
    case ScalarOp::Div:
    case ScalarOp::Rem: return integerDivision(b, kind, x[0], x[1], isSigned);
    case ScalarOp::Max: return isSigned ? b.max(x[0], x[1]) : b.make<arith::MaxUIOp>(x[0], x[1]);
    case ScalarOp::Min: return isSigned ? b.min(x[0], x[1]) : b.make<arith::MinUIOp>(x[0], x[1]);
    case ScalarOp::Neg: return b.sub(b.zero(x[0].getType()), x[0]);
    case ScalarOp::Abs: return isSigned ? b.max(x[0], b.sub(b.zero(x[0].getType()), x[0])) : x[0];
    case ScalarOp::Eq: return b.equal(x[0], x[1]);
    case ScalarOp::Ne: return b.compare(Predicate::ne, x[0], x[1]);
    case ScalarOp::Lt: return b.compare(isSigned ? Predicate::slt : Predicate::ult, x[0], x[1]);
    case ScalarOp::Le: return b.compare(isSigned ? Predicate::sle : Predicate::ule, x[0], x[1]);
    case ScalarOp::Bitand:
    case ScalarOp::And: return b.bitAnd(x[0], x[1]);
    case ScalarOp::Or: return b.bitOr(x[0], x[1]);
    case ScalarOp::Not: return b.equal(x[0], 0);
    case ScalarOp::Threefry: return math::threefry(b, x[0], x[1]);
    default: llvm_unreachable("the verifier admits no other op on integers");
      // clang-format on
  }
}

bool isSigned(Type element) { return !element.isUnsignedInteger() && !gk::isBool(element); }

Value realOp(Ir& b, ScalarOp kind, ValueRange operands, Type element) {
  if (gk::isFloat(element)) return floatOp(b, kind, operands);
  return integerOp(b, kind, operands, isSigned(element));
}

}  // namespace

Value emitElementwise(Ir& b, gk::ElementwiseOp op, ValueRange operands) {
  Type element = gk::elementOf(op->getOperand(0));
  ScalarOp kind = op.getScalarOp();
  if (kind == ScalarOp::Select) return b.select(operands[0], operands[1], operands[2]);
  if (kind == ScalarOp::Cast)
    return convert(b, operands[0], element, gk::elementOf(op->getResult(0)));
  return realOp(b, kind, operands, element);
}

std::pair<Value, Value> emitReciprocal(Ir& b, Value divisor) {
  Type type = divisor.getType();
  int range = type.isF64() ? 1000 : 120;
  auto real = [&](double number) { return b.real(type, number); };
  auto exceeds = [&](Value value, double limit) {
    return b.compare(CmpFPredicate::OGT, b.make<mlir::math::AbsFOp>(value), real(limit));
  };
  // A power of two brings a huge or tiny divisor to where its reciprocal is a normal number. It
  // overflows or underflows the dividend only where the quotient does so too.
  Value scale = b.select(exceeds(divisor, std::ldexp(1, -range)), real(1), real(0x1p64));
  scale = b.select(exceeds(divisor, std::ldexp(1, range)), real(0x1p-64), scale);
  Value scaled = b.make<arith::MulFOp>(divisor, scale);
  Value reciprocal = b.make<arith::DivFOp>(real(1), scaled);
  // One that magnifies is rounded toward zero, so that it overflows nothing that division would
  // not.
  Value excess = mlir::math::FmaOp::create(b, reciprocal, scaled, real(-1));
  Value tooLarge = b.bitAnd(exceeds(reciprocal, 1), b.compare(CmpFPredicate::OGT, excess, real(0)));
  Type integer = b.getIntegerType(type.getIntOrFloatBitWidth());
  return {scale,
          b.bitcast(b.add(b.bitcast(reciprocal, integer), b.resize(tooLarge, integer)), type)};
}

Value emitExp(Ir& b, Value x) { return floatOp(b, ScalarOp::Exp, x); }

Reducer::Reducer(Ir& b, mlir::Operation* anchor)
    : b_(b), element_(gk::elementOf(anchor->getResult(0))) {
  if (auto reduce = dyn_cast<gk::ReduceOp>(anchor)) combiner_ = reduce.getCombiner();
  if (auto scan = dyn_cast<gk::ScanOp>(anchor)) combiner_ = scan.getCombiner();
  if (auto scatter = dyn_cast<gk::ScatterOp>(anchor)) combiner_ = scatter.getCombiner();
}

Type Reducer::type() const { return registerType(element_); }

Type Reducer::wideType() const {
  return combiner_ == gk::Combiner::Sum && gk::isFloat(element_) ? b_.getF64Type() : type();
}

Value Reducer::identity(Type type) const {
  bool lowest = combiner_ == gk::Combiner::Max;
  if (combiner_ == gk::Combiner::Sum) return b_.zero(type);
  if (gk::isFloat(element_)) {
    return b_.real(type, combiner_ == gk::Combiner::Prod ? 1 : lowest ? -INFINITY : INFINITY);
  }
  if (combiner_ == gk::Combiner::Prod) return b_.integer(type, 1);
  int64_t highest = isSigned(element_) ? llvm::maxIntN(element_.getIntOrFloatBitWidth()) : -1;
  return b_.integer(type, lowest ? ~highest : highest);
}

Value Reducer::combine(Value total, Value term) const {
  static constexpr std::array kOps = {ScalarOp::Add, ScalarOp::Mul, ScalarOp::Max, ScalarOp::Min};
  // The threads of a team combine in different orders, and must agree on the sign of a zero.
  // On AArch64 it is one instruction in place of four.
  if ((b_.target().isGpu() || b_.target().isAArch64) && gk::isFloat(element_)) {
    if (combiner_ == gk::Combiner::Max) return b_.make<arith::MaximumFOp>(total, term);
    if (combiner_ == gk::Combiner::Min) return b_.make<arith::MinimumFOp>(total, term);
  }
  return realOp(b_, kOps[static_cast<size_t>(combiner_)], {term, total}, element_);
}

Value Reducer::acrossLanes(Value vector) const {
  for (int64_t half = lanesOf(vector) / 2; half > 0; half /= 2) {
    Value low = b_.shuffle(vector, vector, half, [](int64_t i) { return i; });
    vector = combine(low, b_.shuffle(vector, vector, half, [&](int64_t i) { return i + half; }));
  }
  return b_.lane(vector, 0);
}

Value Reducer::widen(Value value) const {
  if (wideType() == type()) return value;
  return b_.make<arith::ExtFOp>(withLanes(wideType(), lanesOf(value)), value);
}

Value Reducer::narrow(Value value) const {
  if (wideType() == type()) return value;
  return b_.make<arith::TruncFOp>(withLanes(type(), lanesOf(value)), value);
}

}  // namespace ingot::codegen
