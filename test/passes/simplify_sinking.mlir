// RUN: ingot-opt %s --gk-simplify | FileCheck %s

!n = tensor<?x1xf32, #gk.sizes<[n, 1]>>
!m = tensor<?x1xf32, #gk.sizes<[m, 1]>>
!both = tensor<?x8xf32, #gk.sizes<[broadcast(m, n), 8]>>

// CHECK-LABEL: @small_work(
// CHECK-NEXT: gk.exp %arg0 : tensor<1x8xf32>
// CHECK-NEXT: gk.constant({{.*}}) : tensor<1x8xf32>
// CHECK-NEXT: gk.lt {{.*}} : tensor<1x8xf32>
// CHECK-NEXT: gk.broadcast {{.*}} : tensor<1x8xi1> -> tensor<4x8xi1>
func.func @small_work(%x: tensor<1x8xf32>) -> tensor<4x8xi1> {
  %c = gk.constant(3.0 : f32) : tensor<4x8xf32>
  %0 = gk.broadcast %x : tensor<1x8xf32> -> tensor<4x8xf32>
  %1 = gk.exp %0 : tensor<4x8xf32>
  %2 = gk.lt %1, %c : tensor<4x8xf32>
  return %2 : tensor<4x8xi1>
}

// CHECK-LABEL: @partly_broadcast(
// CHECK-NEXT: %[[ROW:.*]] = gk.broadcast %arg1 : tensor<1x1xf32> -> tensor<1x8xf32>
// CHECK-NEXT: gk.sub %arg0, %[[ROW]]
func.func @partly_broadcast(%x: tensor<1x8xf32>, %y: tensor<1x1xf32>) -> tensor<4x8xf32> {
  %0 = gk.broadcast %x : tensor<1x8xf32> -> tensor<4x8xf32>
  %1 = gk.broadcast %y : tensor<1x1xf32> -> tensor<4x8xf32>
  %2 = gk.sub %0, %1 : tensor<4x8xf32>
  return %2 : tensor<4x8xf32>
}

// CHECK-LABEL: @either_may_be_one(
// CHECK: gk.add {{.*}} : tensor<?x1xf32, #gk.sizes<[broadcast({{[mn], [mn]}}), 1]>>
func.func @either_may_be_one(%x: !n, %y: !m) -> !both {
  %0 = gk.broadcast %x : !n -> !both
  %1 = gk.broadcast %y : !m -> !both
  %2 = gk.add %0, %1 : !both
  return %2 : !both
}

// CHECK-LABEL: @no_smaller_tensor(
// CHECK: gk.mul {{.*}} : tensor<4x8xf32>
// CHECK-NEXT: gk.add {{.*}} : tensor<4x8xf32>
// CHECK-NEXT: gk.copy {{.*}} : tensor<4x8xf32>
func.func @no_smaller_tensor(%x: tensor<1x8xf32>, %y: tensor<4x1xf32>, %z: tensor<4x8xf32>)
    -> (tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>) {
  %0 = gk.broadcast %x : tensor<1x8xf32> -> tensor<4x8xf32>
  %1 = gk.broadcast %y : tensor<4x1xf32> -> tensor<4x8xf32>
  %2 = gk.mul %0, %1 : tensor<4x8xf32>
  %3 = gk.add %0, %z : tensor<4x8xf32>
  %4 = gk.copy %0 : tensor<4x8xf32>
  return %2, %3, %4 : tensor<4x8xf32>, tensor<4x8xf32>, tensor<4x8xf32>
}

// CHECK-LABEL: @transposes_cancel(
// CHECK-NEXT: %[[SUM:.*]] = gk.add %arg0, %arg1
// CHECK-NEXT: gk.reshape %arg2 : tensor<1x1x3xf32> -> tensor<1x3x1xf32>
// CHECK-NEXT: %[[BIAS:.*]] = gk.broadcast
// CHECK-NEXT: %[[BIASED:.*]] = gk.sub %[[SUM]], %[[BIAS]]
// CHECK-NEXT: gk.constant({{.*}}) : tensor<2x3x4xf32>
// CHECK-NEXT: %[[RESULT:.*]] = gk.max %[[BIASED]]
// CHECK-NEXT: return %[[RESULT]]
func.func @transposes_cancel(%x: tensor<2x3x4xf32>, %y: tensor<2x3x4xf32>, %b: tensor<1x1x3xf32>)
    -> tensor<2x3x4xf32> {
  %c = gk.constant(0.0 : f32) : tensor<4x2x3xf32>
  %0 = gk.transpose %x [2, 0, 1] : tensor<2x3x4xf32> -> tensor<4x2x3xf32>
  %1 = gk.transpose %y [2, 0, 1] : tensor<2x3x4xf32> -> tensor<4x2x3xf32>
  %2 = gk.broadcast %b : tensor<1x1x3xf32> -> tensor<4x2x3xf32>
  %3 = gk.add %0, %1 : tensor<4x2x3xf32>
  %4 = gk.sub %3, %2 : tensor<4x2x3xf32>
  %5 = gk.max %4, %c : tensor<4x2x3xf32>
  %6 = gk.transpose %5 [1, 2, 0] : tensor<4x2x3xf32> -> tensor<2x3x4xf32>
  return %6 : tensor<2x3x4xf32>
}

// CHECK-LABEL: @transposes_merge(
// CHECK-NEXT: %[[CAST:.*]] = gk.cast %arg0
// CHECK-NEXT: gk.transpose %[[CAST]] [2, 1, 0]
// CHECK-NEXT: return
func.func @transposes_merge(%x: tensor<2x3x4xf32>) -> tensor<4x3x2xf16> {
  %0 = gk.transpose %x [2, 0, 1] : tensor<2x3x4xf32> -> tensor<4x2x3xf32>
  %1 = gk.cast %0 : tensor<4x2x3xf32> -> tensor<4x2x3xf16>
  %2 = gk.transpose %1 [0, 2, 1] : tensor<4x2x3xf16> -> tensor<4x3x2xf16>
  return %2 : tensor<4x3x2xf16>
}

// CHECK-LABEL: @unequal_transposes(
// CHECK-COUNT-2: gk.transpose
// CHECK-NEXT: gk.add
// CHECK-NEXT: gk.transpose
func.func @unequal_transposes(%x: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %0 = gk.transpose %x [2, 0, 1] : tensor<2x2x2xf32> -> tensor<2x2x2xf32>
  %1 = gk.transpose %x [1, 2, 0] : tensor<2x2x2xf32> -> tensor<2x2x2xf32>
  %2 = gk.add %0, %1 : tensor<2x2x2xf32>
  %3 = gk.transpose %2 [1, 2, 0] : tensor<2x2x2xf32> -> tensor<2x2x2xf32>
  return %3 : tensor<2x2x2xf32>
}

// CHECK-LABEL: @also_needed_as_it_is(
// CHECK-NEXT: gk.transpose
// CHECK-NEXT: gk.exp
// CHECK-NEXT: gk.add {{.*}} : tensor<3x2xf32>
// CHECK-NEXT: gk.transpose
func.func @also_needed_as_it_is(%x: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<2x3xf32>) {
  %0 = gk.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %1 = gk.exp %0 : tensor<3x2xf32>
  %2 = gk.add %0, %1 : tensor<3x2xf32>
  %3 = gk.transpose %2 [1, 0] : tensor<3x2xf32> -> tensor<2x3xf32>
  return %1, %3 : tensor<3x2xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @reduces_in_the_order_of_memory(
// CHECK-NEXT: gk.exp %arg0
// CHECK-NEXT: gk.reduce sum {{.*}} over [1] : tensor<2x3x4xf32> -> tensor<2x1x4xf32>
// CHECK-NEXT: gk.transpose {{.*}} [2, 0, 1]
// CHECK-NEXT: return
func.func @reduces_in_the_order_of_memory(%x: tensor<2x3x4xf32>) -> tensor<4x2x1xf32> {
  %0 = gk.transpose %x [2, 0, 1] : tensor<2x3x4xf32> -> tensor<4x2x3xf32>
  %1 = gk.exp %0 : tensor<4x2x3xf32>
  %2 = gk.reduce sum %1 over [2] : tensor<4x2x3xf32> -> tensor<4x2x1xf32>
  return %2 : tensor<4x2x1xf32>
}

// CHECK-LABEL: @rows_stay_whole(
// CHECK-NEXT: gk.transpose
// CHECK-NEXT: gk.reduce
func.func @rows_stay_whole(%x: tensor<2x3x4xf32>) -> tensor<3x2x1xf32> {
  %0 = gk.transpose %x [1, 0, 2] : tensor<2x3x4xf32> -> tensor<3x2x4xf32>
  %1 = gk.reduce max %0 over [2] : tensor<3x2x4xf32> -> tensor<3x2x1xf32>
  return %1 : tensor<3x2x1xf32>
}

// CHECK-LABEL: @reduces_beside_another_reader(
// CHECK-NEXT: %[[TURNED:.*]] = gk.transpose
// CHECK-NEXT: gk.reduce max %[[TURNED]]
func.func @reduces_beside_another_reader(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = gk.transpose %x [1, 0] : tensor<2x3xf32> -> tensor<3x2xf32>
  %1 = gk.reduce max %0 over [1] : tensor<3x2xf32> -> tensor<3x1xf32>
  %2 = gk.broadcast %1 : tensor<3x1xf32> -> tensor<3x2xf32>
  %3 = gk.sub %0, %2 : tensor<3x2xf32>
  return %3 : tensor<3x2xf32>
}
