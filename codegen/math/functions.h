/*!
 * \file functions.h
 * \brief Math functions as inline, lane-parallel IR.
 *
 * Operands are f32 or f64, scalars or 1-D vectors; two operands have the same type. The code calls
 * nothing and reads no memory, and a lane's result depends on that lane alone. Special values
 * follow C99. docs/math.md lists the errors.
 *
 * The context must have the arith, math, scf and vector dialects loaded. sin, cos and fmod emit
 * scf regions; the rest are straight-line code.
 */
#pragma once

#include "mlir/IR/Builders.h"
#include "mlir/IR/Value.h"

namespace ingot::codegen::math {

mlir::Value exp(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value expm1(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value tanh(mlir::ImplicitLocOpBuilder& b, mlir::Value x);

mlir::Value log(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value log1p(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value asinh(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value acosh(mlir::ImplicitLocOpBuilder& b, mlir::Value x);

mlir::Value pow(mlir::ImplicitLocOpBuilder& b, mlir::Value x, mlir::Value y);
mlir::Value rsqrt(mlir::ImplicitLocOpBuilder& b, mlir::Value x);

mlir::Value sin(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value cos(mlir::ImplicitLocOpBuilder& b, mlir::Value x);

mlir::Value asin(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value acos(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value atan(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value atan2(mlir::ImplicitLocOpBuilder& b, mlir::Value y, mlir::Value x);

mlir::Value erf(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value erfc(mlir::ImplicitLocOpBuilder& b, mlir::Value x);

/// For f32 on a GPU, whose special-function units are within about 2 ulp of 2^x and of 1 / sqrt(x).
mlir::Value expOnGpu(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value rsqrtOnGpu(mlir::ImplicitLocOpBuilder& b, mlir::Value x);

/// For f32 with AVX-512, which looks up a table of 16 in one instruction.
mlir::Value expOnAvx512(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value logOnAvx512(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value erfOnAvx512(mlir::ImplicitLocOpBuilder& b, mlir::Value x);
mlir::Value erfcOnAvx512(mlir::ImplicitLocOpBuilder& b, mlir::Value x);

/// The exact remainder of x / y, with the sign of x.
mlir::Value fmod(mlir::ImplicitLocOpBuilder& b, mlir::Value x, mlir::Value y);

/// The random bits of `gk.threefry`. Unlike the others, it takes and gives i64.
mlir::Value threefry(mlir::ImplicitLocOpBuilder& b, mlir::Value counter, mlir::Value key);

}  // namespace ingot::codegen::math
