/*!
 * \file tensor.cc
 * \brief The values that formulas are written over, their constants and their checks.
 */
#include "expanders/tensor.h"

#include "dialects/requirements.h"
#include "expanders/arithmetic.h"
#include "llvm/ADT/APSInt.h"

namespace ingot::expanders {
namespace {

using namespace mlir;

llvm::APSInt exactInteger(Number number) {
  const int64_t* value = std::get_if<int64_t>(&number);
  return value ? llvm::APSInt::get(*value) : llvm::APSInt::getUnsigned(std::get<uint64_t>(number));
}

TypedAttr floatAttr(Number number, FloatType type) {
  APFloat value(type.getFloatSemantics());
  if (const double* real = std::get_if<double>(&number)) {
    bool inexact = false;
    value = APFloat(*real);
    value.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven, &inexact);
  } else {
    llvm::APSInt integer = exactInteger(number);
    value.convertFromAPInt(integer, integer.isSigned(), APFloat::rmNearestTiesToEven);
  }
  return FloatAttr::get(type, value);
}

/*! \brief The number rounded toward zero, or null if the type cannot hold that. */
TypedAttr integerAttr(Number number, IntegerType type) {
  if (gk::isBool(type)) {
    return IntegerAttr::get(type, APInt(1, std::visit([](auto x) { return x != 0; }, number)));
  }
  llvm::APSInt value(type.getWidth(), type.isUnsigned());
  if (const double* real = std::get_if<double>(&number)) {
    bool exact = false;
    if (APFloat(*real).convertToInteger(value, APFloat::rmTowardZero, &exact) &
        APFloat::opInvalidOp) {
      return {};
    }
  } else {
    llvm::APSInt integer = exactInteger(number);
    value = llvm::APSInt(integer.extOrTrunc(type.getWidth()), type.isUnsigned());
    if (!llvm::APSInt::isSameValue(value, integer)) return {};
  }
  return IntegerAttr::get(type, static_cast<const APInt&>(value));
}

}  // namespace

Tensor::operator bool() const { return value_ && !scope_->failed(); }

Type Tensor::element() const {
  return value_ ? gk::elementOf(value_) : scope_->builder().getF32Type();
}

int64_t Tensor::rank() const {
  return value_ ? mlir::cast<RankedTensorType>(value_.getType()).getRank() : 0;
}

Expr Tensor::extent(int64_t axis) const {
  if (axis < 0) axis += rank();
  return axis >= 0 && axis < rank() ? shape()[axis] : 1;
}

std::string Tensor::str() const { return gk::dtypeName(element()) + gk::toString(shape()); }

int64_t Tensor::axis(int64_t axis, int64_t added) const {
  int64_t count = rank() + added;
  if (axis >= -count && axis < count) return axis < 0 ? axis + count : axis;
  scope_->fail("axis {0} is out of range for rank {1}", axis, count);
  return 0;
}

Axes Tensor::axes(ArrayRef<int64_t> axes) const {
  if (axes.empty()) return llvm::to_vector<4>(llvm::seq(rank()));
  Axes sorted;
  for (int64_t given : axes) sorted.push_back(axis(given));
  llvm::sort(sorted);
  auto* twice = std::adjacent_find(sorted.begin(), sorted.end());
  if (twice != sorted.end()) scope_->fail("axis {0} is named twice", *twice);
  return *this ? sorted : Axes();
}

bool Scope::requireValid(ArrayRef<Expr> shape) {
  if (gk::isValidShape(shape)) return !failed_;
  if (std::ssize(shape) > gk::kMaxRank) {
    fail("rank {0} is past the limit of {1}", shape.size(), gk::kMaxRank);
  } else if (llvm::any_of(shape, [](const Expr& e) { return e.asConstant().value_or(0) < 0; })) {
    fail("shape {0} has a negative extent", gk::toString(shape));
  } else {
    fail("shape {0} is past the limit of {1} elements", gk::toString(shape), gk::kMaxElements);
  }
  return false;
}

Tensor Scope::fill(Number number, Type element, ArrayRef<Expr> shape) {
  if (gk::isComplex(element)) {
    Tensor real = fill(number, gk::partOf(element), shape);
    return complex(real, 0);
  }
  TypedAttr value = gk::isFloat(element) ? floatAttr(number, mlir::cast<FloatType>(element))
                                         : integerAttr(number, mlir::cast<IntegerType>(element));
  if (value) return create<gk::ConstantOp>(shape, element, value);
  return fail("{0} cannot hold the constant {1}", gk::dtypeName(element),
              std::visit([](auto x) { return llvm::formatv("{0}", x).str(); }, number));
}

void Scope::requireAtMost(const Expr& size, const Expr& limit, const std::string& complaint) {
  if (gk::isNonNegative(limit - size) || !require(!(limit - size).asConstant(), "{0}", complaint))
    return;
  auto attribute = [&](const Expr& x) { return gk::SizesAttr::get(builder_.getContext(), x); };
  auto op = gk::ExtentOp::create(builder_, location_, gk::tensorType({}, builder_.getI64Type()),
                                 attribute(size));
  op->setDiscardableAttr(gk::kLimitAttr, attribute(limit));
  op->setDiscardableAttr(gk::kComplaintAttr, builder_.getStringAttr(complaint));
}

Tensor Scope::size(const Expr& size, Type element) {
  if (std::optional<int64_t> constant = size.asConstant()) return fill(*constant, element);
  if (gk::isInteger(element) && !element.isSignlessInteger(64)) {
    std::string complaint = llvm::formatv("{0} cannot hold {1}", gk::dtypeName(element), size);
    auto asSize = [](Number x) {
      return std::visit([](auto n) { return static_cast<int64_t>(n); }, x);
    };
    if (gk::bytesOf(element) < 8) requireAtMost(size, asSize(highestOf(element)), complaint);
    requireAtMost(asSize(lowestOf(element)), size, complaint);
  }
  auto value = gk::SizesAttr::get(builder_.getContext(), ArrayRef<Expr>(size));
  return cast(create<gk::ExtentOp>({}, builder_.getI64Type(), value), element);
}

Tensor Scope::iota(ArrayRef<Expr> shape, int64_t axis) {
  return create<gk::IotaOp>(shape, builder_.getI64Type(), static_cast<uint64_t>(axis));
}

Tensor Scope::report(const std::string& message) {
  if (!std::exchange(failed_, true)) emitError(location_, message);
  return poison();
}

Tensor Scope::verified(Operation* op) {
  if (succeeded(op->getName().verifyInvariants(op))) return {*this, op->getResult(0)};
  failed_ = true;
  op->erase();
  return poison();
}

bool requireRank(const Tensor& x, int64_t rank, StringRef role) {
  if (x.rank() != rank) x.scope().fail("needs rank {0} for {1}, not {2}", rank, role, x.str());
  return static_cast<bool>(x);
}

bool requireFloat(const Tensor& x, StringRef role) {
  if (!gk::isFloat(x.element())) x.scope().fail("needs floats for {0}, not {1}", role, x.str());
  return static_cast<bool>(x);
}

bool requireInteger(const Tensor& x, StringRef role) {
  if (!gk::isInteger(x.element())) x.scope().fail("needs integers for {0}, not {1}", role, x.str());
  return static_cast<bool>(x);
}

bool requireSameElement(const Tensor& a, const Tensor& b) {
  if (a.element() != b.element()) {
    a.scope().fail("needs operands of one type, not {0} and {1}", a.str(), b.str());
  }
  return static_cast<bool>(a);
}

Number highestOf(Type element) {
  if (gk::isFloat(element)) return std::numeric_limits<double>::infinity();
  if (gk::isBool(element)) return 1;
  if (element.isUnsignedInteger()) return llvm::maxUIntN(8 * gk::bytesOf(element));
  return llvm::maxIntN(8 * gk::bytesOf(element));
}

Number lowestOf(Type element) {
  if (gk::isFloat(element)) return -std::numeric_limits<double>::infinity();
  if (gk::isBool(element) || element.isUnsignedInteger()) return 0;
  return llvm::minIntN(8 * gk::bytesOf(element));
}

}  // namespace ingot::expanders
