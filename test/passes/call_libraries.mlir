// RUN: ingot-opt %s --gk-call-libraries | FileCheck %s

// A slice of a wider matrix is read in place, if it starts at a multiple of 16 bytes.
// CHECK-LABEL: @sliced
// CHECK-NOT: gk.copy
// CHECK: gk.kernel(%arg0, %arg1) {geometry = #gk.sizes<[1, 5, 3, 6, 4, 0, 16, 0, 0, 0, 3, 0, 0]>
func.func @sliced(%a: tensor<1x5x16xf32>, %b: tensor<1x6x3xf32>) -> tensor<1x5x3xf32> {
  %0 = gk.slice %a from [0, 0, 4] by [1, 1, 1] : tensor<1x5x16xf32> -> tensor<1x5x6xf32>
  %1 = gk.matmul %0, %b : (tensor<1x5x6xf32>, tensor<1x6x3xf32>) -> tensor<1x5x3xf32>
  return %1 : tensor<1x5x3xf32>
}

// CHECK-LABEL: @misaligned
// CHECK: %[[COPY:.*]] = gk.copy
// CHECK: gk.kernel(%[[COPY]], %arg1) {geometry = #gk.sizes<[1, 5, 3, 6, 0, 30, 6, 0,
func.func @misaligned(%a: tensor<1x5x16xf32>, %b: tensor<1x6x3xf32>) -> tensor<1x5x3xf32> {
  %0 = gk.slice %a from [0, 0, 3] by [1, 1, 1] : tensor<1x5x16xf32> -> tensor<1x5x6xf32>
  %1 = gk.matmul %0, %b : (tensor<1x5x6xf32>, tensor<1x6x3xf32>) -> tensor<1x5x3xf32>
  return %1 : tensor<1x5x3xf32>
}

// The product is a result too, so it must be stored without the sum.
// CHECK-LABEL: @used_twice
// CHECK: gk.kernel(%arg0, %arg0)
// CHECK: gk.yield
// CHECK: gk.add
func.func @used_twice(%a: tensor<1x4x4xf32>) -> (tensor<1x4x4xf32>, tensor<1x4x4xf32>) {
  %0 = gk.matmul %a, %a : (tensor<1x4x4xf32>, tensor<1x4x4xf32>) -> tensor<1x4x4xf32>
  %1 = gk.add %0, %a : tensor<1x4x4xf32>
  return %0, %1 : tensor<1x4x4xf32>, tensor<1x4x4xf32>
}

// Eight windows fit along each axis, and a convolution would take them all.
// CHECK-LABEL: @fewer_windows
// CHECK: gk.copy
// CHECK: routine = 0
func.func @fewer_windows(%x: tensor<1x3x10x10xf32>, %w: tensor<1x4x27xf32>) -> tensor<1x4x36xf32> {
  %0 = gk.window %x axis 2 step 1 dilation 1 : tensor<1x3x10x10xf32> -> tensor<1x3x6x3x10xf32>
  %1 = gk.window %0 axis 4 step 1 dilation 1 : tensor<1x3x6x3x10xf32> -> tensor<1x3x6x3x6x3xf32>
  %2 = gk.transpose %1 [0, 1, 3, 5, 2, 4] : tensor<1x3x6x3x6x3xf32> -> tensor<1x3x3x3x6x6xf32>
  %3 = gk.reshape %2 : tensor<1x3x3x3x6x6xf32> -> tensor<1x27x36xf32>
  %4 = gk.matmul %w, %3 : (tensor<1x4x27xf32>, tensor<1x27x36xf32>) -> tensor<1x4x36xf32>
  return %4 : tensor<1x4x36xf32>
}

// CHECK-LABEL: @integers
// CHECK-NOT: gk.kernel
func.func @integers(%a: tensor<1x4x4xi32>) -> tensor<1x4x4xi32> {
  %0 = gk.matmul %a, %a : (tensor<1x4x4xi32>, tensor<1x4x4xi32>) -> tensor<1x4x4xi32>
  return %0 : tensor<1x4x4xi32>
}
