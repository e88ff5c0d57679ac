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

// A copy would take 8 GB.
// CHECK-LABEL: @a_broadcast_is_not_stored
// CHECK: gk.kernel
// CHECK-NOT: gk.kernel
func.func @a_broadcast_is_not_stored(%x: tensor<2000x1x512xf32>, %y: tensor<1x2000x512xf32>,
                                     %w: tensor<2000x512x1xf32>) -> tensor<2000x512x1xf32> {
  %0 = gk.broadcast %x : tensor<2000x1x512xf32> -> tensor<2000x2000x512xf32>
  %1 = gk.broadcast %y : tensor<1x2000x512xf32> -> tensor<2000x2000x512xf32>
  %2 = gk.sub %0, %1 : tensor<2000x2000x512xf32>
  %3 = gk.transpose %2 [0, 2, 1] : tensor<2000x2000x512xf32> -> tensor<2000x512x2000xf32>
  %4 = gk.broadcast %w : tensor<2000x512x1xf32> -> tensor<2000x512x2000xf32>
  %5 = gk.mul %3, %4 : tensor<2000x512x2000xf32>
  %6 = gk.reduce max %5 over [2] : tensor<2000x512x2000xf32> -> tensor<2000x512x1xf32>
  return %6 : tensor<2000x512x1xf32>
}
