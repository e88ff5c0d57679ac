// RUN: ingot-opt %s --gk-multiply-bytes | FileCheck %s

// The depth is padded to whole words.
// CHECK-LABEL: @unsigned_by_signed
// CHECK: %[[A:.*]] = gk.routine reinterpret{{.*}} -> tensor<1x5x2xi32>
// CHECK: %[[B:.*]] = gk.routine reinterpret{{.*}} -> tensor<1x2x3xi32>
// CHECK: gk.matmul %[[A]], %[[B]] {bytewise}
func.func @unsigned_by_signed(%a: tensor<1x5x6xui8>, %b: tensor<1x6x3xi8>) -> tensor<1x5x3xi32> {
  %0 = gk.cast %a : tensor<1x5x6xui8> -> tensor<1x5x6xi32>
  %1 = gk.cast %b : tensor<1x6x3xi8> -> tensor<1x6x3xi32>
  %2 = gk.matmul %0, %1 : (tensor<1x5x6xi32>, tensor<1x6x3xi32>) -> tensor<1x5x3xi32>
  return %2 : tensor<1x5x3xi32>
}

// CHECK-LABEL: @both_signed
// CHECK-NOT: bytewise
func.func @both_signed(%a: tensor<1x5x6xi8>, %b: tensor<1x6x3xi8>) -> tensor<1x5x3xi32> {
  %0 = gk.cast %a : tensor<1x5x6xi8> -> tensor<1x5x6xi32>
  %1 = gk.cast %b : tensor<1x6x3xi8> -> tensor<1x6x3xi32>
  %2 = gk.matmul %0, %1 : (tensor<1x5x6xi32>, tensor<1x6x3xi32>) -> tensor<1x5x3xi32>
  return %2 : tensor<1x5x3xi32>
}
