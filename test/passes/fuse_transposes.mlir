// RUN: ingot-opt %s --gk-fuse | FileCheck %s

// CHECK-LABEL: @long_rows_are_turned_first
// CHECK: gk.kernel
// CHECK: gk.transpose
// CHECK-NOT: gk.reduce
// CHECK: gk.kernel
// CHECK-NOT: gk.transpose
// CHECK: gk.reduce
// CHECK-NOT: gk.transpose
// CHECK: return
func.func @long_rows_are_turned_first(%x: tensor<2048x3072xf32>) -> tensor<3072x2048xf32> {
  %0 = gk.transpose %x [1, 0] : tensor<2048x3072xf32> -> tensor<3072x2048xf32>
  %1 = gk.reduce max %0 over [1] : tensor<3072x2048xf32> -> tensor<3072x1xf32>
  %2 = gk.broadcast %1 : tensor<3072x1xf32> -> tensor<3072x2048xf32>
  %3 = gk.sub %0, %2 : tensor<3072x2048xf32>
  return %3 : tensor<3072x2048xf32>
}

// CHECK-LABEL: @short_rows_are_read_in_place
// CHECK: gk.kernel
// CHECK-NOT: gk.kernel
func.func @short_rows_are_read_in_place(%x: tensor<3x65536xf32>) -> tensor<65536x3xf32> {
  %0 = gk.transpose %x [1, 0] : tensor<3x65536xf32> -> tensor<65536x3xf32>
  %1 = gk.reduce max %0 over [1] : tensor<65536x3xf32> -> tensor<65536x1xf32>
  %2 = gk.broadcast %1 : tensor<65536x1xf32> -> tensor<65536x3xf32>
  %3 = gk.sub %0, %2 : tensor<65536x3xf32>
  return %3 : tensor<65536x3xf32>
}
