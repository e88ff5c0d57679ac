// RUN: ingot-opt %s --gk-sum-vector-products --gk-simplify | FileCheck %s

!row = tensor<1x1x64xf32>
!column = tensor<1x64x1xf32>
!square = tensor<1x64x64xf32>

// CHECK-LABEL: @linear_layer
// CHECK-NOT: gk.transpose
// CHECK: gk.reduce sum {{.*}} over [2] : tensor<1x48x64xf32>
func.func @linear_layer(%x: tensor<1x1x64xf16>, %w: tensor<48x64xf16>) -> tensor<1x1x48xf16> {
  %0 = gk.transpose %w [1, 0] : tensor<48x64xf16> -> tensor<64x48xf16>
  %1 = gk.reshape %0 : tensor<64x48xf16> -> tensor<1x64x48xf16>
  %2 = gk.matmul %x, %1 : (tensor<1x1x64xf16>, tensor<1x64x48xf16>) -> tensor<1x1x48xf16>
  return %2 : tensor<1x1x48xf16>
}

// CHECK-LABEL: @large_matrix
// CHECK: gk.reduce sum {{.*}} over [1] : tensor<1x64x2000xf32>
func.func @large_matrix(%x: !row, %w: tensor<1x64x2000xf32>) -> tensor<1x1x2000xf32> {
  %0 = gk.matmul %x, %w : (!row, tensor<1x64x2000xf32>) -> tensor<1x1x2000xf32>
  return %0 : tensor<1x1x2000xf32>
}

// CHECK-LABEL: @weight_on_the_left
// CHECK: gk.reduce sum {{.*}} over [2] : tensor<1x64x64xf32>
func.func @weight_on_the_left(%x: !column) -> !column {
  %w = gk.weight(dense_resource<w> : !square) : !square
  %0 = gk.matmul %w, %x : (!square, !column) -> !column
  return %0 : !column
}

// In turn: a small matrix, a weight that will be packed, and a matrix that is computed.
// CHECK-LABEL: @better_in_tiles
// CHECK-COUNT-3: gk.matmul
func.func @better_in_tiles(%x: !row, %m: !square) -> !row {
  %0 = gk.matmul %x, %m : (!row, !square) -> !row
  %w = gk.weight(dense_resource<w> : !square) : !square
  %wt = gk.transpose %w [0, 2, 1] : !square -> !square
  %1 = gk.matmul %0, %wt : (!row, !square) -> !row
  %e = gk.exp %m : !square
  %et = gk.transpose %e [0, 2, 1] : !square -> !square
  %2 = gk.matmul %1, %et : (!row, !square) -> !row
  return %2 : !row
}

// CHECK-LABEL: @scores_of_attention
// CHECK: gk.matmul
func.func @scores_of_attention(%q: !row, %k: !square, %v: tensor<1x1x64x64xf32>)
    -> tensor<1x1x1x64xf32> {
  %0 = gk.transpose %k [0, 2, 1] : !square -> !square
  %1 = gk.matmul %q, %0 : (!row, !square) -> !row
  %2 = gk.reshape %1 : !row -> tensor<1x1x1x64xf32>
  %3 = gk.tanh %2 : tensor<1x1x1x64xf32>
  %4 = gk.attend %3, %v : (tensor<1x1x1x64xf32>, tensor<1x1x64x64xf32>) -> tensor<1x1x1x64xf32>
  return %4 : tensor<1x1x1x64xf32>
}
