// RUN: ingot-opt %s --gk-simplify | FileCheck %s

// CHECK-LABEL: @sum(
// CHECK-NEXT: gk.constant(3.500000e+00 : f32)
// CHECK-NEXT: return
func.func @sum() -> tensor<2xf32> {
  %0 = gk.constant(1.5 : f32) : tensor<2xf32>
  %1 = gk.constant(2.0 : f32) : tensor<2xf32>
  %2 = gk.add %0, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

// CHECK-LABEL: @function(
// CHECK-NEXT: gk.constant(2.500000e+00 : f64)
// CHECK-NEXT: return
func.func @function() -> tensor<2xf64> {
  %0 = gk.constant(6.25 : f64) : tensor<2xf64>
  %1 = gk.sqrt %0 : tensor<2xf64>
  return %1 : tensor<2xf64>
}

// CHECK-LABEL: @overflow(
// CHECK-NEXT: gk.constant(0x7F800000 : f32)
// CHECK-NEXT: return
func.func @overflow() -> tensor<2xf32> {
  %0 = gk.constant(1.0e30 : f32) : tensor<2xf32>
  %1 = gk.constant(1.0e30 : f32) : tensor<2xf32>
  %2 = gk.mul %0, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

// CHECK-LABEL: @negated_zero(
// CHECK-NEXT: gk.constant(-0.000000e+00 : f32)
// CHECK-NEXT: return
func.func @negated_zero() -> tensor<2xf32> {
  %0 = gk.constant(0.0 : f32) : tensor<2xf32>
  %1 = gk.neg %0 : tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @max_of_nan(
// CHECK-NEXT: gk.constant(0x7FC00000 : f32)
// CHECK-NEXT: return
func.func @max_of_nan() -> tensor<2xf32> {
  %0 = gk.constant(0x7FC00000 : f32) : tensor<2xf32>
  %1 = gk.constant(1.0 : f32) : tensor<2xf32>
  %2 = gk.max %0, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

// CHECK-LABEL: @min_of_nan(
// CHECK-NEXT: gk.constant(0x7FC00000 : f32)
// CHECK-NEXT: return
func.func @min_of_nan() -> tensor<2xf32> {
  %0 = gk.constant(1.0 : f32) : tensor<2xf32>
  %1 = gk.constant(0x7FC00000 : f32) : tensor<2xf32>
  %2 = gk.min %0, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

// CHECK-LABEL: @nan_differs(
// CHECK-NEXT: gk.constant(true)
// CHECK-NEXT: return
func.func @nan_differs() -> tensor<2xi1> {
  %0 = gk.constant(0x7FC00000 : f32) : tensor<2xf32>
  %1 = gk.constant(0x7FC00000 : f32) : tensor<2xf32>
  %2 = gk.ne %0, %1 : tensor<2xf32>
  return %2 : tensor<2xi1>
}

// CHECK-LABEL: @nan_is_unordered(
// CHECK-NEXT: gk.constant(false)
// CHECK-NEXT: return
func.func @nan_is_unordered() -> tensor<2xi1> {
  %0 = gk.constant(0x7FC00000 : f32) : tensor<2xf32>
  %1 = gk.constant(0x7FC00000 : f32) : tensor<2xf32>
  %2 = gk.le %0, %1 : tensor<2xf32>
  return %2 : tensor<2xi1>
}

// CHECK-LABEL: @negative_base(
// CHECK-NEXT: gk.constant(-8.000000e+00 : f32)
// CHECK-NEXT: return
func.func @negative_base() -> tensor<2xf32> {
  %0 = gk.constant(-2.0 : f32) : tensor<2xf32>
  %1 = gk.constant(3.0 : f32) : tensor<2xf32>
  %2 = gk.pow %0, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

// CHECK-LABEL: @float_remainder(
// CHECK-NEXT: gk.constant(-1.000000e+00 : f32)
// CHECK-NEXT: return
func.func @float_remainder() -> tensor<2xf32> {
  %0 = gk.constant(-7.0 : f32) : tensor<2xf32>
  %1 = gk.constant(2.0 : f32) : tensor<2xf32>
  %2 = gk.rem %0, %1 : tensor<2xf32>
  return %2 : tensor<2xf32>
}

// A rounded product would give 0.
// CHECK-LABEL: @one_rounding(
// CHECK-NEXT: gk.constant(1.000000e+00 : f32)
// CHECK-NEXT: return
func.func @one_rounding() -> tensor<2xf32> {
  %0 = gk.constant(4097.0 : f32) : tensor<2xf32>
  %1 = gk.constant(4097.0 : f32) : tensor<2xf32>
  %2 = gk.constant(-16785408.0 : f32) : tensor<2xf32>
  %3 = gk.fma %0, %1, %2 : tensor<2xf32>
  return %3 : tensor<2xf32>
}

// CHECK-LABEL: @exact_half(
// CHECK-NEXT: gk.constant(2.050000e+03 : f16)
// CHECK-NEXT: return
func.func @exact_half() -> tensor<2xf16> {
  %0 = gk.constant(2048.0 : f16) : tensor<2xf16>
  %1 = gk.constant(2.0 : f16) : tensor<2xf16>
  %2 = gk.add %0, %1 : tensor<2xf16>
  return %2 : tensor<2xf16>
}

// Kernels keep these two in float32, which is better than any 16-bit constant.
// CHECK-LABEL: @inexact_half(
// CHECK: gk.add %
func.func @inexact_half() -> tensor<2xf16> {
  %0 = gk.constant(2048.0 : f16) : tensor<2xf16>
  %1 = gk.constant(1.0 : f16) : tensor<2xf16>
  %2 = gk.add %0, %1 : tensor<2xf16>
  return %2 : tensor<2xf16>
}

// CHECK-LABEL: @overflowing_half(
// CHECK: gk.mul %
func.func @overflowing_half() -> tensor<2xf16> {
  %0 = gk.constant(300.0 : f16) : tensor<2xf16>
  %1 = gk.constant(300.0 : f16) : tensor<2xf16>
  %2 = gk.mul %0, %1 : tensor<2xf16>
  return %2 : tensor<2xf16>
}

// CHECK-LABEL: @wraps(
// CHECK-NEXT: gk.constant(-128 : i8)
// CHECK-NEXT: return
func.func @wraps() -> tensor<2xi8> {
  %0 = gk.constant(127 : i8) : tensor<2xi8>
  %1 = gk.constant(1 : i8) : tensor<2xi8>
  %2 = gk.add %0, %1 : tensor<2xi8>
  return %2 : tensor<2xi8>
}

// CHECK-LABEL: @toward_zero(
// CHECK-NEXT: gk.constant(-3 : i32)
// CHECK-NEXT: return
func.func @toward_zero() -> tensor<2xi32> {
  %0 = gk.constant(-7 : i32) : tensor<2xi32>
  %1 = gk.constant(2 : i32) : tensor<2xi32>
  %2 = gk.div %0, %1 : tensor<2xi32>
  return %2 : tensor<2xi32>
}

// CHECK-LABEL: @by_zero(
// CHECK-NEXT: gk.constant(0 : i32)
// CHECK-NEXT: return
func.func @by_zero() -> tensor<2xi32> {
  %0 = gk.constant(7 : i32) : tensor<2xi32>
  %1 = gk.constant(0 : i32) : tensor<2xi32>
  %2 = gk.div %0, %1 : tensor<2xi32>
  return %2 : tensor<2xi32>
}

// CHECK-LABEL: @lowest_by_minus_one(
// CHECK-NEXT: gk.constant(-128 : i8)
// CHECK-NEXT: return
func.func @lowest_by_minus_one() -> tensor<2xi8> {
  %0 = gk.constant(-128 : i8) : tensor<2xi8>
  %1 = gk.constant(-1 : i8) : tensor<2xi8>
  %2 = gk.div %0, %1 : tensor<2xi8>
  return %2 : tensor<2xi8>
}

// CHECK-LABEL: @remainder_by_zero(
// CHECK-NEXT: gk.constant(0 : i32)
// CHECK-NEXT: return
func.func @remainder_by_zero() -> tensor<2xi32> {
  %0 = gk.constant(7 : i32) : tensor<2xi32>
  %1 = gk.constant(0 : i32) : tensor<2xi32>
  %2 = gk.rem %0, %1 : tensor<2xi32>
  return %2 : tensor<2xi32>
}

// CHECK-LABEL: @unsigned_quotient(
// CHECK-NEXT: gk.constant(66 : ui8)
// CHECK-NEXT: return
func.func @unsigned_quotient() -> tensor<2xui8> {
  %0 = gk.constant(200 : ui8) : tensor<2xui8>
  %1 = gk.constant(3 : ui8) : tensor<2xui8>
  %2 = gk.div %0, %1 : tensor<2xui8>
  return %2 : tensor<2xui8>
}

// CHECK-LABEL: @unsigned_magnitude(
// CHECK-NEXT: gk.constant(200 : ui8)
// CHECK-NEXT: return
func.func @unsigned_magnitude() -> tensor<2xui8> {
  %0 = gk.constant(200 : ui8) : tensor<2xui8>
  %1 = gk.abs %0 : tensor<2xui8>
  return %1 : tensor<2xui8>
}

// CHECK-LABEL: @beyond_floats(
// CHECK-NEXT: gk.constant(9007199254740993 : i64)
// CHECK-NEXT: return
func.func @beyond_floats() -> tensor<2xi64> {
  %0 = gk.constant(9007199254740992 : i64) : tensor<2xi64>
  %1 = gk.constant(1 : i64) : tensor<2xi64>
  %2 = gk.add %0, %1 : tensor<2xi64>
  return %2 : tensor<2xi64>
}

// CHECK-LABEL: @bool_order(
// CHECK-NEXT: gk.constant(true)
// CHECK-NEXT: return
func.func @bool_order() -> tensor<2xi1> {
  %0 = gk.constant(false) : tensor<2xi1>
  %1 = gk.constant(true) : tensor<2xi1>
  %2 = gk.lt %0, %1 : tensor<2xi1>
  return %2 : tensor<2xi1>
}

// CHECK-LABEL: @bool_not(
// CHECK-NEXT: gk.constant(true)
// CHECK-NEXT: return
func.func @bool_not() -> tensor<2xi1> {
  %0 = gk.constant(false) : tensor<2xi1>
  %1 = gk.not %0 : tensor<2xi1>
  return %1 : tensor<2xi1>
}

// CHECK-LABEL: @cast_rounds(
// CHECK-NEXT: gk.constant(2.048000e+03 : f16)
// CHECK-NEXT: return
func.func @cast_rounds() -> tensor<2xf16> {
  %0 = gk.constant(2049.0 : f32) : tensor<2xf32>
  %1 = gk.cast %0 : tensor<2xf32> -> tensor<2xf16>
  return %1 : tensor<2xf16>
}

// CHECK-LABEL: @cast_truncates(
// CHECK-NEXT: gk.constant(-2 : i32)
// CHECK-NEXT: return
func.func @cast_truncates() -> tensor<2xi32> {
  %0 = gk.constant(-2.7 : f32) : tensor<2xf32>
  %1 = gk.cast %0 : tensor<2xf32> -> tensor<2xi32>
  return %1 : tensor<2xi32>
}

// CHECK-LABEL: @cast_saturates(
// CHECK-NEXT: gk.constant(127 : i8)
// CHECK-NEXT: return
func.func @cast_saturates() -> tensor<2xi8> {
  %0 = gk.constant(300.0 : f32) : tensor<2xf32>
  %1 = gk.cast %0 : tensor<2xf32> -> tensor<2xi8>
  return %1 : tensor<2xi8>
}

// CHECK-LABEL: @cast_saturates_unsigned(
// CHECK-NEXT: gk.constant(0 : ui8)
// CHECK-NEXT: return
func.func @cast_saturates_unsigned() -> tensor<2xui8> {
  %0 = gk.constant(-3.0 : f32) : tensor<2xf32>
  %1 = gk.cast %0 : tensor<2xf32> -> tensor<2xui8>
  return %1 : tensor<2xui8>
}

// CHECK-LABEL: @cast_nan(
// CHECK-NEXT: gk.constant(0 : i32)
// CHECK-NEXT: return
func.func @cast_nan() -> tensor<2xi32> {
  %0 = gk.constant(0x7FC00000 : f32) : tensor<2xf32>
  %1 = gk.cast %0 : tensor<2xf32> -> tensor<2xi32>
  return %1 : tensor<2xi32>
}

// CHECK-LABEL: @cast_keeps_low_bits(
// CHECK-NEXT: gk.constant(-56 : i8)
// CHECK-NEXT: return
func.func @cast_keeps_low_bits() -> tensor<2xi8> {
  %0 = gk.constant(200 : i32) : tensor<2xi32>
  %1 = gk.cast %0 : tensor<2xi32> -> tensor<2xi8>
  return %1 : tensor<2xi8>
}

// CHECK-LABEL: @cast_to_bool(
// CHECK-NEXT: gk.constant(true)
// CHECK-NEXT: return
func.func @cast_to_bool() -> tensor<2xi1> {
  %0 = gk.constant(256 : i32) : tensor<2xi32>
  %1 = gk.cast %0 : tensor<2xi32> -> tensor<2xi1>
  return %1 : tensor<2xi1>
}

// CHECK-LABEL: @cast_nan_to_bool(
// CHECK-NEXT: gk.constant(true)
// CHECK-NEXT: return
func.func @cast_nan_to_bool() -> tensor<2xi1> {
  %0 = gk.constant(0x7FC00000 : f32) : tensor<2xf32>
  %1 = gk.cast %0 : tensor<2xf32> -> tensor<2xi1>
  return %1 : tensor<2xi1>
}

// CHECK-LABEL: @cast_from_bool(
// CHECK-NEXT: gk.constant(1.000000e+00 : f32)
// CHECK-NEXT: return
func.func @cast_from_bool() -> tensor<2xf32> {
  %0 = gk.constant(true) : tensor<2xi1>
  %1 = gk.cast %0 : tensor<2xi1> -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @cast_from_unsigned(
// CHECK-NEXT: gk.constant(200 : i32)
// CHECK-NEXT: return
func.func @cast_from_unsigned() -> tensor<2xi32> {
  %0 = gk.constant(200 : ui8) : tensor<2xui8>
  %1 = gk.cast %0 : tensor<2xui8> -> tensor<2xi32>
  return %1 : tensor<2xi32>
}
