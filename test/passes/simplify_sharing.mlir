// RUN: ingot-opt %s --gk-simplify | FileCheck %s

// CHECK-LABEL: @shared(
// CHECK-NEXT: %[[E:.*]] = gk.exp %arg0
// CHECK-NEXT: %[[L:.*]] = gk.log %[[E]]
// CHECK-NEXT: return %[[L]], %[[L]]
func.func @shared(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = gk.exp %x : tensor<4xf32>
  %1 = gk.exp %x : tensor<4xf32>
  %2 = gk.log %0 : tensor<4xf32>
  %3 = gk.log %1 : tensor<4xf32>
  return %2, %3 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @other_attributes(
// CHECK-NEXT: gk.reduce max
// CHECK-NEXT: gk.reduce min
// CHECK-NEXT: gk.constant(0.000000e+00 : f32)
// CHECK-NEXT: gk.constant(-0.000000e+00 : f32)
func.func @other_attributes(%x: tensor<4xf32>)
    -> (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) {
  %0 = gk.reduce max %x over [0] : tensor<4xf32> -> tensor<1xf32>
  %1 = gk.reduce min %x over [0] : tensor<4xf32> -> tensor<1xf32>
  %2 = gk.constant(0.0 : f32) : tensor<1xf32>
  %3 = gk.constant(-0.0 : f32) : tensor<1xf32>
  return %0, %1, %2, %3 : tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>
}

// CHECK-LABEL: @copies_stay_apart(
// CHECK-COUNT-2: gk.copy %arg0
func.func @copies_stay_apart(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = gk.copy %x : tensor<4xf32>
  %1 = gk.copy %x : tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @dead(
// CHECK-NEXT: return %arg0
func.func @dead(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = gk.exp %x : tensor<4xf32>
  %1 = gk.log %0 : tensor<4xf32>
  return %x : tensor<4xf32>
}
