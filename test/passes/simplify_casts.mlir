// RUN: ingot-opt %s --gk-simplify | FileCheck %s

// CHECK-LABEL: @identity(
// CHECK-NEXT: return %arg0
func.func @identity(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = gk.cast %x : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @wider_and_back(
// CHECK-NEXT: return %arg0
func.func @wider_and_back(%x: tensor<4xf16>) -> tensor<4xf16> {
  %0 = gk.cast %x : tensor<4xf16> -> tensor<4xf32>
  %1 = gk.cast %0 : tensor<4xf32> -> tensor<4xf16>
  return %1 : tensor<4xf16>
}

// CHECK-LABEL: @wider_twice(
// CHECK-NEXT: gk.cast %arg0 : tensor<4xf16> -> tensor<4xf64>
func.func @wider_twice(%x: tensor<4xf16>) -> tensor<4xf64> {
  %0 = gk.cast %x : tensor<4xf16> -> tensor<4xf32>
  %1 = gk.cast %0 : tensor<4xf32> -> tensor<4xf64>
  return %1 : tensor<4xf64>
}

// CHECK-LABEL: @wider_then_narrower(
// CHECK-NEXT: gk.cast %arg0 : tensor<4xi16> -> tensor<4xi8>
func.func @wider_then_narrower(%x: tensor<4xi16>) -> tensor<4xi8> {
  %0 = gk.cast %x : tensor<4xi16> -> tensor<4xi64>
  %1 = gk.cast %0 : tensor<4xi64> -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// CHECK-LABEL: @bool_and_back(
// CHECK-NEXT: return %arg0
func.func @bool_and_back(%x: tensor<4xi1>) -> tensor<4xi1> {
  %0 = gk.cast %x : tensor<4xi1> -> tensor<4xf16>
  %1 = gk.cast %0 : tensor<4xf16> -> tensor<4xi1>
  return %1 : tensor<4xi1>
}

// CHECK-LABEL: @small_integer_through_float(
// CHECK-NEXT: gk.cast %arg0 : tensor<4xi16> -> tensor<4xi32>
func.func @small_integer_through_float(%x: tensor<4xi16>) -> tensor<4xi32> {
  %0 = gk.cast %x : tensor<4xi16> -> tensor<4xf32>
  %1 = gk.cast %0 : tensor<4xf32> -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @narrower_and_back(
// CHECK-NEXT: gk.cast
// CHECK-NEXT: gk.cast
func.func @narrower_and_back(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = gk.cast %x : tensor<4xf32> -> tensor<4xf16>
  %1 = gk.cast %0 : tensor<4xf16> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @other_half(
// CHECK-NEXT: gk.cast
// CHECK-NEXT: gk.cast
func.func @other_half(%x: tensor<4xf16>) -> tensor<4xf32> {
  %0 = gk.cast %x : tensor<4xf16> -> tensor<4xbf16>
  %1 = gk.cast %0 : tensor<4xbf16> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @through_integer(
// CHECK-NEXT: gk.cast
// CHECK-NEXT: gk.cast
func.func @through_integer(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = gk.cast %x : tensor<4xf32> -> tensor<4xi32>
  %1 = gk.cast %0 : tensor<4xi32> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @large_integer_through_float(
// CHECK-NEXT: gk.cast
// CHECK-NEXT: gk.cast
func.func @large_integer_through_float(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = gk.cast %x : tensor<4xi32> -> tensor<4xf32>
  %1 = gk.cast %0 : tensor<4xf32> -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @through_unsigned(
// CHECK-NEXT: gk.cast
// CHECK-NEXT: gk.cast
func.func @through_unsigned(%x: tensor<4xi8>) -> tensor<4xi32> {
  %0 = gk.cast %x : tensor<4xi8> -> tensor<4xui16>
  %1 = gk.cast %0 : tensor<4xui16> -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @through_signed(
// CHECK-NEXT: gk.cast
// CHECK-NEXT: gk.cast
func.func @through_signed(%x: tensor<4xui8>) -> tensor<4xi32> {
  %0 = gk.cast %x : tensor<4xui8> -> tensor<4xi8>
  %1 = gk.cast %0 : tensor<4xi8> -> tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @through_bool(
// CHECK-NEXT: gk.cast
// CHECK-NEXT: gk.cast
func.func @through_bool(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = gk.cast %x : tensor<4xi8> -> tensor<4xi1>
  %1 = gk.cast %0 : tensor<4xi1> -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// One cast would wrap.
// CHECK-LABEL: @saturating(
// CHECK-NEXT: gk.cast
// CHECK-NEXT: gk.cast
func.func @saturating(%x: tensor<4xi16>) -> tensor<4xi8> {
  %0 = gk.cast %x : tensor<4xi16> -> tensor<4xf32>
  %1 = gk.cast %0 : tensor<4xf32> -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// A kernel keeps the exponential in float32, so these casts round it.
// CHECK-LABEL: @rounding_pair(
// CHECK-NEXT: gk.exp
// CHECK-NEXT: gk.cast
// CHECK-NEXT: gk.cast
func.func @rounding_pair(%x: tensor<4xf16>) -> tensor<4xf16> {
  %e = gk.exp %x : tensor<4xf16>
  %0 = gk.cast %e : tensor<4xf16> -> tensor<4xf32>
  %1 = gk.cast %0 : tensor<4xf32> -> tensor<4xf16>
  return %1 : tensor<4xf16>
}

// CHECK-LABEL: @rounding_identity(
// CHECK-NEXT: gk.exp
// CHECK-NEXT: gk.cast
// CHECK-NEXT: gk.cast
func.func @rounding_identity(%x: tensor<4xf16>) -> tensor<4xf32> {
  %e = gk.exp %x : tensor<4xf16>
  %0 = gk.cast %e : tensor<4xf16> -> tensor<4xf16>
  %1 = gk.cast %0 : tensor<4xf16> -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
