/*!
 * \file arithmetic.h
 * \brief Elementwise formulas. Operands broadcast as in NumPy, and types are never promoted.
 */
#pragma once

#include <concepts>

#include "expanders/tensor.h"

namespace ingot::expanders {

/*! \brief A tensor, or a number that takes the element type of the tensor beside it. */
struct Operand {
  // NOLINTBEGIN(google-explicit-constructor)
  Operand(const Tensor& tensor) : tensor(tensor) {}
  Operand(std::signed_integral auto number) : number(static_cast<int64_t>(number)) {}
  Operand(double number) : number(number) {}
  // NOLINTEND(google-explicit-constructor)

  std::optional<Tensor> tensor;
  Number number;
};

/*!
 * \brief Applies any primitive but `Cast` to operands of which at least one is a tensor.
 *
 * It also takes integers for `Pow`, and complex numbers where complex.h says so.
 */
Tensor apply(gk::ScalarOp kind, llvm::ArrayRef<Operand> operands);

/*! \brief As `gk.cast`. A complex number becomes real by losing its imaginary part. */
Tensor cast(const Tensor& x, mlir::Type element);
inline Tensor asInt64(const Tensor& x) { return cast(x, x.scope().builder().getI64Type()); }
inline Tensor asFloat64(const Tensor& x) { return cast(x, x.scope().builder().getF64Type()); }
/*! \brief The type to compute in: float64 if any of the floats is, or else float32. */
mlir::Type workingType(llvm::ArrayRef<Tensor> floats);
/*! \brief Casts a 16-bit float to float32, and leaves any other tensor as it is. */
Tensor widen(const Tensor& x);

using gk::ScalarOp;
using Arg = const Operand&;

inline Tensor operator+(Arg a, Arg b) { return apply(ScalarOp::Add, {a, b}); }
inline Tensor operator-(Arg a, Arg b) { return apply(ScalarOp::Sub, {a, b}); }
inline Tensor operator*(Arg a, Arg b) { return apply(ScalarOp::Mul, {a, b}); }
inline Tensor operator/(Arg a, Arg b) { return apply(ScalarOp::Div, {a, b}); }
inline Tensor operator%(Arg a, Arg b) { return apply(ScalarOp::Rem, {a, b}); }
inline Tensor operator<(Arg a, Arg b) { return apply(ScalarOp::Lt, {a, b}); }
inline Tensor operator>(Arg a, Arg b) { return apply(ScalarOp::Lt, {b, a}); }
inline Tensor operator<=(Arg a, Arg b) { return apply(ScalarOp::Le, {a, b}); }
inline Tensor operator>=(Arg a, Arg b) { return apply(ScalarOp::Le, {b, a}); }
inline Tensor operator&(Arg a, Arg b) { return apply(ScalarOp::And, {a, b}); }
inline Tensor operator|(Arg a, Arg b) { return apply(ScalarOp::Or, {a, b}); }
inline Tensor equal(Arg a, Arg b) { return apply(ScalarOp::Eq, {a, b}); }
inline Tensor notEqual(Arg a, Arg b) { return apply(ScalarOp::Ne, {a, b}); }
inline Tensor maximum(Arg a, Arg b) { return apply(ScalarOp::Max, {a, b}); }
inline Tensor minimum(Arg a, Arg b) { return apply(ScalarOp::Min, {a, b}); }
inline Tensor complex(Arg real, Arg imag) { return apply(ScalarOp::Complex, {real, imag}); }
/*! \brief `a` where the condition holds, else `b`. One of the two must be a tensor. */
inline Tensor where(const Tensor& condition, Arg a, Arg b) {
  return apply(ScalarOp::Select, {condition, a, b});
}

inline Tensor operator-(const Tensor& x) { return apply(ScalarOp::Neg, {x}); }
inline Tensor operator~(const Tensor& x) { return apply(ScalarOp::Not, {x}); }
inline Tensor abs(const Tensor& x) { return apply(ScalarOp::Abs, {x}); }
inline Tensor floor(const Tensor& x) { return apply(ScalarOp::Floor, {x}); }
inline Tensor ceil(const Tensor& x) { return -floor(-x); }
/*! \brief The nearest whole number to a float32 or a float64. Halves go to the even one. */
Tensor rint(const Tensor& x);
inline Tensor clamp(const Tensor& x, Arg low, Arg high) { return minimum(maximum(x, low), high); }
inline Tensor power(Arg a, Arg b) { return apply(ScalarOp::Pow, {a, b}); }
inline Tensor sin(const Tensor& x) { return apply(ScalarOp::Sin, {x}); }
inline Tensor cos(const Tensor& x) { return apply(ScalarOp::Cos, {x}); }
inline Tensor sqrt(const Tensor& x) { return apply(ScalarOp::Sqrt, {x}); }
inline Tensor rsqrt(const Tensor& x) { return apply(ScalarOp::Rsqrt, {x}); }
inline Tensor exp(const Tensor& x) { return apply(ScalarOp::Exp, {x}); }
inline Tensor log(const Tensor& x) { return apply(ScalarOp::Log, {x}); }
inline Tensor expm1(const Tensor& x) { return apply(ScalarOp::Expm1, {x}); }
inline Tensor log1p(const Tensor& x) { return apply(ScalarOp::Log1p, {x}); }
inline Tensor erfc(const Tensor& x) { return apply(ScalarOp::Erfc, {x}); }
inline Tensor real(const Tensor& x) { return apply(ScalarOp::Real, {x}); }
inline Tensor imag(const Tensor& x) { return apply(ScalarOp::Imag, {x}); }
inline Tensor square(const Tensor& x) { return x * x; }
inline Tensor isNan(const Tensor& x) { return notEqual(x, x); }
Tensor isInf(const Tensor& x);
Tensor isFinite(const Tensor& x);

}  // namespace ingot::expanders
