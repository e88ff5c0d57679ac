// RUN: ingot-opt %s --split-input-file --gk-fuse=remarks --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=gk.kernel

// CHECK-LABEL: @producer_into_consumer
// CHECK: gk.kernel(%arg0) : (tensor<64x512xf32>) -> tensor<64x1xf32>
// CHECK: gk.exp
// CHECK: gk.transpose
// CHECK: gk.reduce
func.func @producer_into_consumer(%x: tensor<64x512xf32>) -> tensor<64x1xf32> {
  %0 = gk.exp %x : tensor<64x512xf32>
  %1 = gk.reshape %0 : tensor<64x512xf32> -> tensor<8x8x512xf32>
  %2 = gk.transpose %1 [1, 0, 2] : tensor<8x8x512xf32> -> tensor<8x8x512xf32>
  %3 = gk.reshape %2 : tensor<8x8x512xf32> -> tensor<64x512xf32>
  %4 = gk.reduce sum %3 over [1] : tensor<64x512xf32> -> tensor<64x1xf32>
  return %4 : tensor<64x1xf32>
}

// -----

// CHECK-LABEL: @siblings
// CHECK: :2 = gk.kernel(%arg0)
func.func @siblings(%x: tensor<4096x512xf32>) -> (tensor<4096x1xf32>, tensor<4096x1xf32>) {
  %0 = gk.reduce sum %x over [1] : tensor<4096x512xf32> -> tensor<4096x1xf32>
  %1 = gk.reduce max %x over [1] : tensor<4096x512xf32> -> tensor<4096x1xf32>
  return %0, %1 : tensor<4096x1xf32>, tensor<4096x1xf32>
}

// -----

// CHECK-LABEL: @several_outputs
// CHECK: %[[K:.*]]:2 = gk.kernel(%arg0)
// CHECK: %[[E:.*]] = gk.exp
// CHECK: %[[S:.*]] = gk.reduce sum %[[E]]
// CHECK: gk.yield %[[E]], %[[S]]
// CHECK: return %[[K]]#1, %[[K]]#0
func.func @several_outputs(%x: tensor<64x512xf32>) -> (tensor<64x1xf32>, tensor<64x512xf32>) {
  %0 = gk.exp %x : tensor<64x512xf32>
  %1 = gk.reduce sum %0 over [1] : tensor<64x512xf32> -> tensor<64x1xf32>
  return %1, %0 : tensor<64x1xf32>, tensor<64x512xf32>
}

// -----

!rows = tensor<?x512xf32, #gk.sizes<[n, 512]>>
!each = tensor<?x1xf32, #gk.sizes<[n, 1]>>

// CHECK-LABEL: @chained_reductions
// CHECK: %0 = gk.kernel(%arg0)
// CHECK: gk.reduce max
// CHECK: gk.reduce sum
// CHECK: gk.div
func.func @chained_reductions(%x: !rows) -> !rows {
  %0 = gk.reduce max %x over [1] : !rows -> !each
  %1 = gk.broadcast %0 : !each -> !rows
  %2 = gk.sub %x, %1 : !rows
  %3 = gk.exp %2 : !rows
  %4 = gk.reduce sum %3 over [1] : !rows -> !each
  %5 = gk.broadcast %4 : !each -> !rows
  %6 = gk.div %3, %5 : !rows
  return %6 : !rows
}

// -----

// CHECK-LABEL: @different_axes
// CHECK-COUNT-2: gk.kernel
func.func @different_axes(%x: tensor<64x512xf32>) -> tensor<1x1xf32> {
  %0 = gk.reduce max %x over [1] : tensor<64x512xf32> -> tensor<64x1xf32>
  // expected-remark @+1 {{the reductions run over different axes}}
  %1 = gk.reduce sum %0 over [0] : tensor<64x1xf32> -> tensor<1x1xf32>
  return %1 : tensor<1x1xf32>
}

// -----

// The shape is square, so only the offsets show that the sums are read along the other axis.
// CHECK-LABEL: @another_order
// CHECK-COUNT-2: gk.kernel
func.func @another_order(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %0 = gk.reduce sum %x over [1] : tensor<64x64xf32> -> tensor<64x1xf32>
  %1 = gk.reshape %0 : tensor<64x1xf32> -> tensor<1x64xf32>
  %2 = gk.broadcast %1 : tensor<1x64xf32> -> tensor<64x64xf32>
  // expected-remark @+1 {{is read in another order}}
  %3 = gk.sub %x, %2 : tensor<64x64xf32>
  return %3 : tensor<64x64xf32>
}

// -----

!matrix = tensor<1x64x64xf32>

// The sum would fit in the scan's kernel, were it not for the product that lies between them.
// CHECK-LABEL: @cycle
// CHECK-COUNT-3: gk.kernel
func.func @cycle(%x: !matrix, %w: !matrix) -> !matrix {
  %a = gk.scan sum %x axis 2 : !matrix -> !matrix
  // expected-remark @+1 {{needs a kernel's loops to itself}}
  %b = gk.matmul %a, %w : (!matrix, !matrix) -> !matrix
  %turned = gk.transpose %b [0, 2, 1] : !matrix -> !matrix
  // expected-remark @+2 {{is read in another order}}
  // expected-remark @+1 {{another kernel has to run between them}}
  %c = gk.add %a, %turned : !matrix
  return %c : !matrix
}

// -----

// CHECK-LABEL: @view_in_each_consumer
// CHECK: gk.kernel(%arg0)
// CHECK: gk.slice
// CHECK: gk.kernel(%arg0)
// CHECK: gk.slice
func.func @view_in_each_consumer(%x: tensor<64x512xf32>) -> (tensor<32x1xf32>, tensor<1x512xf32>) {
  %0 = gk.slice %x from [0, 0] by [2, 1] : tensor<64x512xf32> -> tensor<32x512xf32>
  %1 = gk.reduce sum %0 over [1] : tensor<32x512xf32> -> tensor<32x1xf32>
  %2 = gk.reduce sum %0 over [0] : tensor<32x512xf32> -> tensor<1x512xf32>
  return %1, %2 : tensor<32x1xf32>, tensor<1x512xf32>
}

// -----

// CHECK-LABEL: @each_output_has_a_buffer
// CHECK: %[[K:.*]]:3 = gk.kernel(%arg0)
// CHECK: return %[[K]]#0, %[[K]]#1, %[[K]]#2
func.func @each_output_has_a_buffer(%x: tensor<8xf32>)
    -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %0 = gk.neg %x : tensor<8xf32>
  return %0, %0, %x : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}

// -----

func.func @not_expanded(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @+1 {{is not a primitive, and cannot be fused}}
  %0 = gk.composite "GeLU"(%x) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
