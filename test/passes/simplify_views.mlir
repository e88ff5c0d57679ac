// RUN: ingot-opt %s --gk-simplify | FileCheck %s

!n = tensor<?xf32, #gk.sizes<[n]>>
!m = tensor<?xf32, #gk.sizes<[m]>>

// CHECK-LABEL: @identities(
// CHECK-NEXT: return %arg0
func.func @identities(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = gk.reshape %x : tensor<2x3xf32> -> tensor<2x3xf32>
  %1 = gk.broadcast %0 : tensor<2x3xf32> -> tensor<2x3xf32>
  %2 = gk.transpose %1 [0, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  %3 = gk.slice %2 from [0, 0] by [1, 1] : tensor<2x3xf32> -> tensor<2x3xf32>
  return %3 : tensor<2x3xf32>
}

// CHECK-LABEL: @same_type_but_no_identity(
// CHECK-NEXT: gk.transpose
// CHECK-NEXT: gk.slice
func.func @same_type_but_no_identity(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = gk.transpose %x [1, 0] : tensor<3x3xf32> -> tensor<3x3xf32>
  %1 = gk.slice %0 from [2, 0] by [-1, 1] : tensor<3x3xf32> -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// CHECK-LABEL: @other_name_is_no_identity(
// CHECK-NEXT: gk.broadcast
func.func @other_name_is_no_identity(%x: !n, %y: !m) -> !m {
  %0 = gk.broadcast %x : !n -> !m
  return %0 : !m
}

// CHECK-LABEL: @views_of_a_constant(
// CHECK-NEXT: gk.constant(7 : i32) : tensor<2x3x4xi32>
// CHECK-NEXT: return
func.func @views_of_a_constant() -> tensor<2x3x4xi32> {
  %0 = gk.constant(7 : i32) : tensor<1x1xi32>
  %1 = gk.broadcast %0 : tensor<1x1xi32> -> tensor<4x4xi32>
  %2 = gk.window %1 axis 0 step 1 dilation 1 : tensor<4x4xi32> -> tensor<2x3x4xi32>
  return %2 : tensor<2x3x4xi32>
}

// An index may be out of range, and that must fail the call.
// CHECK-LABEL: @gather_of_a_constant(
// CHECK: gk.gather
func.func @gather_of_a_constant(%i: tensor<2xi32>) -> tensor<2xf32> {
  %0 = gk.constant(7.0 : f32) : tensor<5xf32>
  %1 = gk.gather %0[%i] axis 0 : (tensor<5xf32>, tensor<2xi32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @reshapes(
// CHECK-NEXT: gk.reshape %arg0 : tensor<2x6xf32> -> tensor<3x4xf32>
// CHECK-NEXT: return
func.func @reshapes(%x: tensor<2x6xf32>) -> tensor<3x4xf32> {
  %0 = gk.reshape %x : tensor<2x6xf32> -> tensor<12xf32>
  %1 = gk.reshape %0 : tensor<12xf32> -> tensor<3x4xf32>
  return %1 : tensor<3x4xf32>
}

// CHECK-LABEL: @dynamic_reshapes(
// CHECK-NEXT: return %arg0
func.func @dynamic_reshapes(%x: !n, %y: !m) -> !n {
  %0 = gk.reshape %x : !n -> !m
  %1 = gk.reshape %0 : !m -> !n
  return %1 : !n
}

// CHECK-LABEL: @broadcasts(
// CHECK-NEXT: gk.broadcast %arg0 : tensor<1x1xf32> -> tensor<3x4xf32>
// CHECK-NEXT: return
func.func @broadcasts(%x: tensor<1x1xf32>) -> tensor<3x4xf32> {
  %0 = gk.broadcast %x : tensor<1x1xf32> -> tensor<1x4xf32>
  %1 = gk.broadcast %0 : tensor<1x4xf32> -> tensor<3x4xf32>
  return %1 : tensor<3x4xf32>
}

// CHECK-LABEL: @transposes(
// CHECK-NEXT: gk.transpose %arg0 [2, 1, 0]
// CHECK-NEXT: return
func.func @transposes(%x: tensor<2x3x4xf32>) -> tensor<4x3x2xf32> {
  %0 = gk.transpose %x [2, 0, 1] : tensor<2x3x4xf32> -> tensor<4x2x3xf32>
  %1 = gk.transpose %0 [0, 2, 1] : tensor<4x2x3xf32> -> tensor<4x3x2xf32>
  return %1 : tensor<4x3x2xf32>
}

// CHECK-LABEL: @transpose_of_unit_axes(
// CHECK-NEXT: gk.reshape %arg0
// CHECK-NEXT: gk.transpose %arg0 [2, 1, 0]
func.func @transpose_of_unit_axes(%x: tensor<2x1x4xf32>) -> (tensor<1x2x4xf32>, tensor<4x1x2xf32>) {
  %0 = gk.transpose %x [1, 0, 2] : tensor<2x1x4xf32> -> tensor<1x2x4xf32>
  %1 = gk.transpose %x [2, 1, 0] : tensor<2x1x4xf32> -> tensor<4x1x2xf32>
  return %0, %1 : tensor<1x2x4xf32>, tensor<4x1x2xf32>
}

// CHECK-LABEL: @slices(
// CHECK-NEXT: gk.slice %arg0 from [17] by [-6]
// CHECK-NEXT: return
func.func @slices(%x: tensor<20xf32>) -> tensor<3xf32> {
  %0 = gk.slice %x from [19] by [-2] : tensor<20xf32> -> tensor<10xf32>
  %1 = gk.slice %0 from [1] by [3] : tensor<10xf32> -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: @reversed_twice(
// CHECK-NEXT: return %arg0
func.func @reversed_twice(%x: !n) -> !n {
  %0 = gk.slice %x from [n - 1] by [-1] : !n -> !n
  %1 = gk.slice %0 from [n - 1] by [-1] : !n -> !n
  return %1 : !n
}

// CHECK-LABEL: @steps_too_large_to_merge(
// CHECK-COUNT-2: gk.slice
func.func @steps_too_large_to_merge(%x: tensor<4xf32>) -> tensor<1xf32> {
  %0 = gk.slice %x from [1] by [10000000000] : tensor<4xf32> -> tensor<1xf32>
  %1 = gk.slice %0 from [0] by [10000000000] : tensor<1xf32> -> tensor<1xf32>
  return %1 : tensor<1xf32>
}
