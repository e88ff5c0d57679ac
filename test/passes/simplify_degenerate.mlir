// RUN: ingot-opt %s --gk-simplify | FileCheck %s

!n = tensor<?xf32, #gk.sizes<[n]>>

// CHECK-LABEL: @no_elements(
// CHECK-NEXT: %[[NONE:.*]] = gk.constant({{.*}}) : tensor<0x3xf32>
// CHECK-NEXT: %[[PAIRS:.*]] = gk.complex %[[NONE]], %[[NONE]]
// CHECK-NEXT: return %[[NONE]], %[[PAIRS]]
func.func @no_elements(%x: tensor<0x3xf32>, %z: tensor<3x0xcomplex<f32>>)
    -> (tensor<0x3xf32>, tensor<0x3xcomplex<f32>>) {
  %0 = gk.exp %x : tensor<0x3xf32>
  %1 = gk.transpose %z [1, 0] : tensor<3x0xcomplex<f32>> -> tensor<0x3xcomplex<f32>>
  return %0, %1 : tensor<0x3xf32>, tensor<0x3xcomplex<f32>>
}

// CHECK-LABEL: @floats_over_nothing(
// CHECK-NEXT: gk.constant(0.000000e+00 : f32)
// CHECK-NEXT: gk.constant(1.000000e+00 : f32)
// CHECK-NEXT: gk.constant(0xFF800000 : f32)
// CHECK-NEXT: gk.constant(0x7F800000 : f32)
func.func @floats_over_nothing(%x: tensor<0xf32>)
    -> (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) {
  %0 = gk.reduce sum %x over [0] : tensor<0xf32> -> tensor<1xf32>
  %1 = gk.reduce prod %x over [0] : tensor<0xf32> -> tensor<1xf32>
  %2 = gk.reduce max %x over [0] : tensor<0xf32> -> tensor<1xf32>
  %3 = gk.reduce min %x over [0] : tensor<0xf32> -> tensor<1xf32>
  return %0, %1, %2, %3 : tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>
}

// CHECK-LABEL: @integers_over_nothing(
// CHECK-NEXT: gk.constant(-128 : i8)
// CHECK-NEXT: gk.constant(255 : ui8)
// CHECK-NEXT: gk.constant(false)
// CHECK-NEXT: gk.constant(true)
func.func @integers_over_nothing(%i: tensor<0xi8>, %u: tensor<0xui8>, %b: tensor<0xi1>)
    -> (tensor<1xi8>, tensor<1xui8>, tensor<1xi1>, tensor<1xi1>) {
  %0 = gk.reduce max %i over [0] : tensor<0xi8> -> tensor<1xi8>
  %1 = gk.reduce min %u over [0] : tensor<0xui8> -> tensor<1xui8>
  %2 = gk.reduce max %b over [0] : tensor<0xi1> -> tensor<1xi1>
  %3 = gk.reduce min %b over [0] : tensor<0xi1> -> tensor<1xi1>
  return %0, %1, %2, %3 : tensor<1xi8>, tensor<1xui8>, tensor<1xi1>, tensor<1xi1>
}

// CHECK-LABEL: @product_over_nothing(
// CHECK-NEXT: gk.constant(0.000000e+00 : f32) : tensor<1x2x2xf32>
func.func @product_over_nothing(%a: tensor<1x2x0xf32>, %b: tensor<1x0x2xf32>) -> tensor<1x2x2xf32> {
  %0 = gk.matmul %a, %b : (tensor<1x2x0xf32>, tensor<1x0x2xf32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// CHECK-LABEL: @over_one_element(
// CHECK-NEXT: return %arg0
func.func @over_one_element(%x: tensor<1x4x1xf32>) -> tensor<1x4x1xf32> {
  %0 = gk.reduce sum %x over [0, 2] : tensor<1x4x1xf32> -> tensor<1x4x1xf32>
  %1 = gk.scan prod %0 axis 2 : tensor<1x4x1xf32> -> tensor<1x4x1xf32>
  return %1 : tensor<1x4x1xf32>
}

// CHECK-LABEL: @over_a_dynamic_extent(
// CHECK-NEXT: gk.scan
// CHECK-NEXT: gk.reduce
func.func @over_a_dynamic_extent(%x: !n) -> tensor<1xf32> {
  %0 = gk.scan sum %x axis 0 : !n -> !n
  %1 = gk.reduce sum %0 over [0] : !n -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// CHECK-LABEL: @concats(
// CHECK-NEXT: gk.concat %arg0, %arg0 axis 0
// CHECK-NEXT: return
func.func @concats(%x: tensor<2xf32>, %none: tensor<0xf32>) -> tensor<4xf32> {
  %0 = gk.concat %x axis 0 : tensor<2xf32> -> tensor<2xf32>
  %1 = gk.concat %none, %x axis 0 : tensor<0xf32>, tensor<2xf32> -> tensor<2xf32>
  %2 = gk.concat %0, %none, %1 axis 0 : tensor<2xf32>, tensor<0xf32>, tensor<2xf32> -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @concats_of_constants(
// CHECK: %[[EQUAL:.*]] = gk.constant(1 : i8) : tensor<4xi8>
// CHECK-NEXT: %[[MIXED:.*]] = gk.concat
// CHECK-NEXT: return %[[EQUAL]], %[[MIXED]]
func.func @concats_of_constants() -> (tensor<4xi8>, tensor<4xi8>) {
  %a = gk.constant(1 : i8) : tensor<2xi8>
  %b = gk.constant(2 : i8) : tensor<2xi8>
  %0 = gk.concat %a, %a axis 0 : tensor<2xi8>, tensor<2xi8> -> tensor<4xi8>
  %1 = gk.concat %a, %b axis 0 : tensor<2xi8>, tensor<2xi8> -> tensor<4xi8>
  return %0, %1 : tensor<4xi8>, tensor<4xi8>
}

// CHECK-LABEL: @known_positions_and_sizes(
// CHECK-NEXT: gk.constant(0 : i64)
// CHECK-NEXT: gk.iota axis 1
// CHECK-NEXT: gk.constant(6 : i64)
// CHECK-NEXT: gk.extent [n]
func.func @known_positions_and_sizes(%x: !n)
    -> (tensor<1x2xi64>, tensor<1x2xi64>, tensor<i64>, tensor<i64>) {
  %0 = gk.iota axis 0 : tensor<1x2xi64>
  %1 = gk.iota axis 1 : tensor<1x2xi64>
  %2 = gk.extent [6] : tensor<i64>
  %3 = gk.extent [n] : tensor<i64>
  return %0, %1, %2, %3 : tensor<1x2xi64>, tensor<1x2xi64>, tensor<i64>, tensor<i64>
}
