// RUN: ingot-opt %s --gk-fuse --gk-schedule | FileCheck %s

!large = tensor<4096x4096xf32>
!matrix = tensor<1x64x64xf32>

// CHECK-LABEL: @small_loop
// CHECK: micros = {{.*}}#gk.schedule<loop,
// CHECK-NOT: stream
func.func @small_loop(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %0 = gk.exp %x : tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}

// CHECK-LABEL: @large_loop
// CHECK: #gk.schedule<loop, {{.*}}stream
func.func @large_loop(%x: !large) -> !large {
  %0 = gk.neg %x : !large
  return %0 : !large
}

// CHECK-LABEL: @turned
// CHECK: #gk.schedule<transpose,
func.func @turned(%x: !large) -> !large {
  %0 = gk.transpose %x [1, 0] : !large -> !large
  return %0 : !large
}

// CHECK-LABEL: @many_rows
// CHECK: #gk.schedule<row,
// CHECK-NOT: split
func.func @many_rows(%x: !large) -> tensor<4096x1xf32> {
  %0 = gk.reduce sum %x over [1] : !large -> tensor<4096x1xf32>
  return %0 : tensor<4096x1xf32>
}

// CHECK-LABEL: @one_long_row
// CHECK: #gk.schedule<row, {{.*}}split
func.func @one_long_row(%x: !large) -> tensor<1x1xf32> {
  %0 = gk.reduce sum %x over [0, 1] : !large -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

// CHECK-LABEL: @few_columns
// CHECK: #gk.schedule<column, {{.*}}split
func.func @few_columns(%x: tensor<262144x64xf32>) -> tensor<1x64xf32> {
  %0 = gk.reduce sum %x over [0] : tensor<262144x64xf32> -> tensor<1x64xf32>
  return %0 : tensor<1x64xf32>
}

// CHECK-LABEL: @product
// CHECK: #gk.schedule<contraction,
func.func @product(%x: !matrix) -> !matrix {
  %0 = gk.matmul %x, %x : (!matrix, !matrix) -> !matrix
  return %0 : !matrix
}

// CHECK-LABEL: @running_sum
// CHECK: #gk.schedule<scan,
func.func @running_sum(%x: !matrix) -> !matrix {
  %0 = gk.scan sum %x axis 1 : !matrix -> !matrix
  return %0 : !matrix
}

// CHECK-LABEL: @scattered_sum
// CHECK: #gk.schedule<scatter,
func.func @scattered_sum(%x: tensor<8x4xf32>, %i: tensor<3xi32>, %u: tensor<3x4xf32>)
    -> tensor<8x4xf32> {
  %0 = gk.scatter sum %x[%i], %u
      : (tensor<8x4xf32>, tensor<3xi32>, tensor<3x4xf32>) -> tensor<8x4xf32>
  return %0 : tensor<8x4xf32>
}

// So few rows leave nothing to split, so threads take narrow tiles of the columns.
// CHECK-LABEL: @few_rows
// CHECK: #gk.schedule<column, lanes = {{[0-9]+}}, grain = 256>
func.func @few_rows(%x: tensor<32x4096xf32>) -> tensor<1x4096xf32> {
  %0 = gk.tanh %x : tensor<32x4096xf32>
  %1 = gk.reduce sum %0 over [0] : tensor<32x4096xf32> -> tensor<1x4096xf32>
  return %1 : tensor<1x4096xf32>
}
