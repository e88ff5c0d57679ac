/*!
 * \file elements.cc
 * \brief How each real element type is held in memory and in registers, and converted.
 */
#include "codegen/common/elements.h"

#include "codegen/math/avx512.h"
#include "dialects/types.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace ingot::codegen {
namespace {

using namespace mlir;
using arith::CmpFPredicate;

bool isHalf(Type element) { return element.isF16() || element.isBF16(); }

Value truncateToBFloat16(Ir& b, Value value) {
  return b.bitcast(b.make<arith::TruncFOp>(withLanes(b.getBF16Type(), lanesOf(value)), value),
                   b.getI16Type());
}

/*! \brief With integers, where LLVM would call a library. */
Value roundToBFloat16(Ir& b, Value value) {
  Value bits = b.bitcast(value, b.getI32Type());
  Value sixteen = b.integer(bits.getType(), 16);
  Value rounded = b.add(b.add(bits, 0x7fff), b.bitAnd(b.make<arith::ShRUIOp>(bits, sixteen), 1));
  Value isNan = b.compare(CmpFPredicate::UNO, value, value);
  rounded = b.select(isNan, b.bitOr(bits, 0x400000), rounded);
  return b.resize(b.make<arith::ShRSIOp>(rounded, sixteen), b.getI16Type());
}

Value toBFloat16(Ir& b, Value value) {
  Value bits = b.bitcast(value, b.getI32Type());
  auto widened = bits.getDefiningOp<arith::ShLIOp>();
  if (widened && constantOf(widened.getRhs()) == 16)
    return b.resize(widened.getLhs(), b.getI16Type());
  if (b.target().isGpu()) return truncateToBFloat16(b, value);
  if (!b.target().has("avx512bf16") || lanesOf(value) < 16) return roundToBFloat16(b, value);
  // The instruction flushes subnormals to zero.
  return b.choose(
      math::isSubnormal({b, value}).any(), withLanes(b.getI16Type(), lanesOf(value)),
      [&] { return Values{roundToBFloat16(b, value)}; },
      [&] { return Values{truncateToBFloat16(b, value)}; })[0];
}

/*! \brief Narrows `f64` to `f32`, to odd, so that rounding that to 16 bits rounds only once. */
Value narrowToOdd(Ir& b, Value wide) {
  Value near = b.make<arith::TruncFOp>(withLanes(b.getF32Type(), lanesOf(wide)), wide);
  Value back = b.make<arith::ExtFOp>(wide.getType(), near);
  Value over = b.compare(CmpFPredicate::OGT, b.make<mlir::math::AbsFOp>(back),
                         b.make<mlir::math::AbsFOp>(wide));
  Value inexact = b.compare(CmpFPredicate::ONE, back, wide);
  Value bits = b.add(b.bitcast(near, b.getI32Type()), b.resize(over, b.getI32Type()));
  return b.bitcast(b.bitOr(bits, b.resize(inexact, b.getI32Type(), false)), b.getF32Type());
}

Value integerToFloat(Ir& b, Value value, Type from, Type to) {
  bool isSigned = !from.isUnsignedInteger() && !gk::isBool(from);
  auto exactly = [&](Type element) -> Value {
    Type type = withLanes(element, lanesOf(value));
    if (gk::isBool(from)) return b.select(value, b.real(type, 1), b.zero(type));
    return isSigned ? b.make<arith::SIToFPOp>(type, value) : b.make<arith::UIToFPOp>(type, value);
  };
  // Every integer that is finite in float16 is exact in float32; that is not so for bfloat16.
  if (!to.isBF16() || gk::bytesOf(from) <= 2) return exactly(registerType(to));
  if (gk::bytesOf(from) == 8) {
    constexpr int64_t kExact = int64_t{1} << 53;
    Value odd = b.bitAnd(b.bitOr(value, b.add(b.bitAnd(value, 0x7ff), 0x7ff)), ~int64_t{0x7ff});
    Value fits = b.compare(Ir::Predicate::ult, isSigned ? b.add(value, kExact) : value,
                           isSigned ? 2 * kExact : kExact);
    value = b.select(fits, value, odd);
  }
  return narrowToOdd(b, exactly(b.getF64Type()));
}

Value floatToInteger(Ir& b, Value value, Type to) {
  bool isSigned = !to.isUnsignedInteger();
  int bits = static_cast<int>(to.getIntOrFloatBitWidth()) - (isSigned ? 1 : 0);
  Type type = withLanes(registerType(to), lanesOf(value));
  int64_t highest = bits == 64 ? -1 : static_cast<int64_t>((uint64_t{1} << bits) - 1);
  auto is = [&](CmpFPredicate predicate, double limit) {
    return b.compare(predicate, value, b.real(value.getType(), limit));
  };
  // Lanes out of range convert to poison, and every one of them is replaced.
  Value whole =
      isSigned ? b.make<arith::FPToSIOp>(type, value) : b.make<arith::FPToUIOp>(type, value);
  whole = b.select(is(CmpFPredicate::OGE, std::ldexp(1, bits)), b.integer(type, highest), whole);
  if (!isSigned) return b.select(is(CmpFPredicate::OGT, 0), whole, b.zero(type));
  whole = b.select(is(CmpFPredicate::OLE, -std::ldexp(1, bits)), b.integer(type, ~highest), whole);
  return b.select(is(CmpFPredicate::UNO, 0), b.zero(type), whole);
}

Value floatToFloat(Ir& b, Value value, Type from, Type to) {
  if (from.isF64() == to.isF64()) return value;
  if (to.isF64()) return b.make<arith::ExtFOp>(withLanes(to, lanesOf(value)), value);
  if (isHalf(to)) return narrowToOdd(b, value);
  return b.make<arith::TruncFOp>(withLanes(to, lanesOf(value)), value);
}

}  // namespace

Type registerType(Type element) {
  if (isHalf(element)) return Float32Type::get(element.getContext());
  if (gk::isFloat(element)) return element;
  return IntegerType::get(element.getContext(), element.getIntOrFloatBitWidth());
}

Type storageType(Type element) {
  if (element.isF32() || element.isF64()) return element;
  return IntegerType::get(element.getContext(), 8 * gk::bytesOf(element));
}

Value decode(Ir& b, Value stored, Type element) {
  if (gk::isBool(element)) return b.compare(Ir::Predicate::ne, stored, 0);
  if (element.isF16()) {
    return b.make<arith::ExtFOp>(withLanes(b.getF32Type(), lanesOf(stored)),
                                 b.bitcast(stored, element));
  }
  if (!element.isBF16()) return stored;
  Value wide = b.resize(stored, b.getI32Type(), false);
  return b.bitcast(b.make<arith::ShLIOp>(wide, b.integer(wide.getType(), 16)), b.getF32Type());
}

Value encode(Ir& b, Value value, Type element) {
  if (gk::isBool(element)) return b.resize(value, b.getI8Type(), false);
  if (element.isBF16()) return toBFloat16(b, value);
  if (!element.isF16()) return value;
  Type half = withLanes(element, lanesOf(value));
  auto widened = value.getDefiningOp<arith::ExtFOp>();
  bool exact = widened && widened.getIn().getType() == half;
  return b.bitcast(exact ? widened.getIn() : b.make<arith::TruncFOp>(half, value), b.getI16Type());
}

Value convert(Ir& b, Value value, Type from, Type to) {
  if (gk::isBool(to)) {
    if (gk::isFloat(from)) return b.compare(CmpFPredicate::UNE, value, b.zero(value.getType()));
    return b.compare(Ir::Predicate::ne, value, 0);
  }
  if (!gk::isFloat(to)) {
    if (gk::isFloat(from)) return floatToInteger(b, value, to);
    return b.resize(value, registerType(to), !from.isUnsignedInteger() && !gk::isBool(from));
  }
  value = gk::isFloat(from) ? floatToFloat(b, value, from, to) : integerToFloat(b, value, from, to);
  return isHalf(to) && !gk::isBool(from) ? decode(b, encode(b, value, to), to) : value;
}

}  // namespace ingot::codegen
