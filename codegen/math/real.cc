/*!
 * \file real.cc
 * \brief The operations behind the value wrappers.
 */
#include "codegen/math/real.h"

#include <bit>

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace ingot::codegen::math {
namespace {

namespace arith = mlir::arith;
using arith::CmpFPredicate;

/// Emits an op whose result is the same kind of lanes as its first operand.
template <typename Op, typename Wrapper, typename... Values>
Wrapper apply(Wrapper first, Values... rest) {
  return {first.builder(), Op::create(first.builder(), first.value(), rest...)};
}

template <typename Op>
mlir::Value convert(Lanes from, mlir::Type element) {
  return Op::create(from.builder(), from.typeWith(element), from.value());
}

mlir::Type elementType(Lanes lanes) { return mlir::getElementTypeOrSelf(lanes.value()); }

mlir::Type floatTypeOf(Bits bits) {
  if (elementType(bits).isInteger(32)) return bits.builder().getF32Type();
  return bits.builder().getF64Type();
}

mlir::Value splat(Lanes like, mlir::TypedAttr element) {
  if (auto vector = mlir::dyn_cast<mlir::VectorType>(like.value().getType()))
    element = mlir::DenseElementsAttr::get(vector, mlir::Attribute(element));
  return arith::ConstantOp::create(like.builder(), element);
}

Mask compare(CmpFPredicate predicate, Real a, Operand b) {
  return {a.builder(), arith::CmpFOp::create(a.builder(), predicate, a.value(), b.like(a))};
}

mlir::Value choose(Mask mask, mlir::Value ifSet, mlir::Value ifClear) {
  return arith::SelectOp::create(mask.builder(), mask.value(), ifSet, ifClear);
}

}  // namespace

mlir::Type Lanes::typeWith(mlir::Type element) const {
  if (auto vector = mlir::dyn_cast<mlir::VectorType>(value_.getType()))
    return vector.clone(element);
  return element;
}

mlir::Value Mask::any() const {
  if (!mlir::isa<mlir::VectorType>(value().getType())) return value();
  return mlir::vector::ReductionOp::create(builder(), mlir::vector::CombiningKind::OR, value());
}

Bits Bits::constant(int64_t value) const {
  return {builder(), splat(*this, builder().getIntegerAttr(elementType(*this), value))};
}

Real Bits::asReal() const {
  return {builder(), convert<arith::BitcastOp>(*this, floatTypeOf(*this))};
}

Real Bits::toReal() const {
  // AVX2 converts only 32-bit integers.
  Bits narrow = *this;
  if (!elementType(narrow).isInteger(32))
    narrow = {builder(), convert<arith::TruncIOp>(*this, builder().getI32Type())};
  return {builder(), convert<arith::SIToFPOp>(narrow, floatTypeOf(*this))};
}

Mask Bits::isNegative() const {
  return {builder(), arith::CmpIOp::create(builder(), arith::CmpIPredicate::slt, value(),
                                           constant(0).value())};
}

bool Real::isF32() const { return elementType(*this).isF32(); }

Real Real::constant(double value) const {
  return {builder(), splat(*this, builder().getFloatAttr(elementType(*this), value))};
}

Bits Real::bits() const {
  return {builder(), convert<arith::BitcastOp>(*this, builder().getIntegerType(width()))};
}

int64_t Real::bitsOf(double value) const {
  return isF32() ? std::bit_cast<int32_t>(static_cast<float>(value))
                 : std::bit_cast<int64_t>(value);
}

Real Real::convertTo(mlir::Type element) const {
  if (element == elementType(*this)) return *this;
  return {builder(), isF32() ? convert<arith::ExtFOp>(*this, element)
                             : convert<arith::TruncFOp>(*this, element)};
}

Mask operator&(Mask a, Mask b) { return apply<arith::AndIOp>(a, b.value()); }
Mask operator|(Mask a, Mask b) { return apply<arith::OrIOp>(a, b.value()); }

Bits operator+(Bits a, int64_t b) { return apply<arith::AddIOp>(a, a.constant(b).value()); }
Bits operator-(Bits a, Bits b) { return apply<arith::SubIOp>(a, b.value()); }
Bits operator&(Bits a, int64_t b) { return apply<arith::AndIOp>(a, a.constant(b).value()); }
Bits operator|(Bits a, int64_t b) { return apply<arith::OrIOp>(a, a.constant(b).value()); }
Bits operator^(Bits a, Bits b) { return apply<arith::XOrIOp>(a, b.value()); }
Bits operator<<(Bits a, int count) { return apply<arith::ShLIOp>(a, a.constant(count).value()); }
Bits operator>>(Bits a, int count) { return apply<arith::ShRSIOp>(a, a.constant(count).value()); }

Bits select(Mask mask, Bits ifSet, Bits ifClear) {
  return {mask.builder(), choose(mask, ifSet.value(), ifClear.value())};
}

Real operator-(Real a) { return apply<arith::NegFOp>(a); }
Real operator+(Real a, Operand b) { return apply<arith::AddFOp>(a, b.like(a)); }
Real operator-(Real a, Operand b) { return apply<arith::SubFOp>(a, b.like(a)); }
Real operator*(Real a, Operand b) { return apply<arith::MulFOp>(a, b.like(a)); }
Real operator/(Real a, Operand b) { return apply<arith::DivFOp>(a, b.like(a)); }

Mask operator<(Real a, Operand b) { return compare(CmpFPredicate::OLT, a, b); }
Mask operator>(Real a, Operand b) { return compare(CmpFPredicate::OGT, a, b); }
Mask operator>=(Real a, Operand b) { return compare(CmpFPredicate::OGE, a, b); }
Mask operator==(Real a, Operand b) { return compare(CmpFPredicate::OEQ, a, b); }
Mask operator!=(Real a, Operand b) { return compare(CmpFPredicate::UNE, a, b); }

Real select(Mask mask, Real ifSet, Operand ifClear) {
  return {mask.builder(), choose(mask, ifSet.value(), ifClear.like(ifSet))};
}

Real select(Mask mask, double ifSet, Real ifClear) {
  return select(mask, ifClear.constant(ifSet), ifClear);
}

Real fma(Real a, Operand b, Operand c) { return apply<mlir::math::FmaOp>(a, b.like(a), c.like(a)); }
Real abs(Real x) { return apply<mlir::math::AbsFOp>(x); }
Real sqrt(Real x) { return apply<mlir::math::SqrtOp>(x); }
Real floor(Real x) { return apply<mlir::math::FloorOp>(x); }
Real roundEven(Real x) { return apply<mlir::math::RoundEvenOp>(x); }

// With its own op, LLVM moves roundings across it, and can end up calling a library for them.
Real copySign(Real magnitude, Real sign) {
  Bits difference = (magnitude.bits() ^ sign.bits()) & magnitude.bitsOf(-0.0);
  return (magnitude.bits() ^ difference).asReal();
}

Real atLeast(Real x, Operand low) {
  Real bound(x.builder(), low.like(x));
  return select(x < bound, bound, x);
}

Real atMost(Real x, Operand high) {
  Real bound(x.builder(), high.like(x));
  return select(x > bound, bound, x);
}

Real polynomial(Real x, llvm::ArrayRef<double> coefficients) {
  Real sum = x.constant(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back())) sum = fma(sum, x, coefficient);
  return sum;
}

}  // namespace ingot::codegen::math
