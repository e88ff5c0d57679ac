// RUN: ingot-opt %s --gk-contract | FileCheck %s

// CHECK-LABEL: @product_plus(
// CHECK-NEXT: gk.fma %arg0, %arg1, %arg2
// CHECK-NEXT: return
func.func @product_plus(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>)
    -> tensor<4xf32> {
  %0 = gk.mul %a, %b : tensor<4xf32>
  %1 = gk.add %0, %c : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @plus_product(
// CHECK-NEXT: gk.fma %arg0, %arg1, %arg2
// CHECK-NEXT: return
func.func @plus_product(%a: tensor<4xf16>, %b: tensor<4xf16>, %c: tensor<4xf16>)
    -> tensor<4xf16> {
  %0 = gk.mul %a, %b : tensor<4xf16>
  %1 = gk.add %c, %0 : tensor<4xf16>
  return %1 : tensor<4xf16>
}

// CHECK-LABEL: @product_minus(
// CHECK-NEXT: %[[NEG:.*]] = gk.neg %arg2
// CHECK-NEXT: gk.fma %arg0, %arg1, %[[NEG]]
func.func @product_minus(%a: tensor<4xf64>, %b: tensor<4xf64>, %c: tensor<4xf64>)
    -> tensor<4xf64> {
  %0 = gk.mul %a, %b : tensor<4xf64>
  %1 = gk.sub %0, %c : tensor<4xf64>
  return %1 : tensor<4xf64>
}

// CHECK-LABEL: @minus_product(
// CHECK-NEXT: %[[NEG:.*]] = gk.neg %arg0
// CHECK-NEXT: gk.fma %[[NEG]], %arg1, %arg2
func.func @minus_product(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>)
    -> tensor<4xf32> {
  %0 = gk.mul %a, %b : tensor<4xf32>
  %1 = gk.sub %c, %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @integers(
// CHECK-NEXT: gk.mul
// CHECK-NEXT: gk.add
func.func @integers(%a: tensor<4xi32>, %b: tensor<4xi32>, %c: tensor<4xi32>)
    -> tensor<4xi32> {
  %0 = gk.mul %a, %b : tensor<4xi32>
  %1 = gk.add %0, %c : tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @used_twice_by_one_op(
// CHECK-NEXT: gk.mul
// CHECK-NEXT: gk.sub
func.func @used_twice_by_one_op(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>)
    -> tensor<4xf32> {
  %0 = gk.mul %a, %b : tensor<4xf32>
  %1 = gk.sub %0, %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// With an unrounded product, the largest element would not come out as zero.
// CHECK-LABEL: @product_minus_its_max(
// CHECK-NOT: gk.fma
// CHECK: gk.sub
func.func @product_minus_its_max(%x: tensor<4xf32>, %s: tensor<4xf32>) -> tensor<4xf32> {
  %0 = gk.mul %x, %s : tensor<4xf32>
  %1 = gk.reduce max %0 over [0] : tensor<4xf32> -> tensor<1xf32>
  %2 = gk.broadcast %1 : tensor<1xf32> -> tensor<4xf32>
  %3 = gk.sub %0, %2 : tensor<4xf32>
  return %3 : tensor<4xf32>
}

// CHECK-LABEL: @minus_quotient(
// CHECK-NEXT: %[[C:.*]] = gk.constant(-2.000000e-01 : f32)
// CHECK-NEXT: gk.fma %arg0, %[[C]], %arg1
func.func @minus_quotient(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %c = gk.constant(5.0 : f32) : tensor<4xf32>
  %0 = gk.div %x, %c : tensor<4xf32>
  %1 = gk.sub %y, %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @reciprocal(
// CHECK-NEXT: %[[C:.*]] = gk.constant(-2.000000e-01 : f64)
// CHECK-NEXT: gk.mul %arg0, %[[C]]
func.func @reciprocal(%x: tensor<4xf64>) -> tensor<4xf64> {
  %c = gk.constant(-5.0 : f64) : tensor<4xf64>
  %0 = gk.div %x, %c : tensor<4xf64>
  return %0 : tensor<4xf64>
}

// CHECK-LABEL: @reciprocal_above_one(
// CHECK: gk.div %
func.func @reciprocal_above_one(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = gk.constant(0.3 : f32) : tensor<4xf32>
  %0 = gk.div %x, %c : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @subnormal_reciprocal(
// CHECK: gk.div %
func.func @subnormal_reciprocal(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = gk.constant(3.0e38 : f32) : tensor<4xf32>
  %0 = gk.div %x, %c : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @infinite_divisor(
// CHECK: gk.div %
func.func @infinite_divisor(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = gk.constant(0x7F800000 : f32) : tensor<4xf32>
  %0 = gk.div %x, %c : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @nan_divisor(
// CHECK: gk.div %
func.func @nan_divisor(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = gk.constant(0x7FC00000 : f32) : tensor<4xf32>
  %0 = gk.div %x, %c : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @half_divisor(
// CHECK: gk.div %
func.func @half_divisor(%x: tensor<4xf16>) -> tensor<4xf16> {
  %c = gk.constant(3.0 : f16) : tensor<4xf16>
  %0 = gk.div %x, %c : tensor<4xf16>
  return %0 : tensor<4xf16>
}

// CHECK-LABEL: @integer_divisor(
// CHECK: gk.div %
func.func @integer_divisor(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c = gk.constant(3 : i32) : tensor<4xi32>
  %0 = gk.div %x, %c : tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @floored_quotient(
// CHECK: gk.div %{{.*}} {gk.exact}
func.func @floored_quotient(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c = gk.constant(41.0 : f32) : tensor<4xf32>
  %0 = gk.div %x, %c : tensor<4xf32>
  %1 = gk.neg %0 : tensor<4xf32>
  %2 = gk.floor %1 : tensor<4xf32>
  return %2 : tensor<4xf32>
}
