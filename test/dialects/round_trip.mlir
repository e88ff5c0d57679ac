// Every op prints as it was written, and survives the generic form.
// RUN: ingot-opt %s | ingot-opt | FileCheck %s
// RUN: ingot-opt %s --mlir-print-op-generic | ingot-opt | FileCheck %s

// CHECK-LABEL: @unary(
func.func @unary(%arg0: tensor<4xf32>) {
  // CHECK-NEXT: = gk.neg %arg0 : tensor<4xf32>
  %0 = gk.neg %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.abs %arg0 : tensor<4xf32>
  %1 = gk.abs %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.copy %arg0 : tensor<4xf32>
  %2 = gk.copy %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.floor %arg0 : tensor<4xf32>
  %3 = gk.floor %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.sqrt %arg0 : tensor<4xf32>
  %4 = gk.sqrt %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.rsqrt %arg0 : tensor<4xf32>
  %5 = gk.rsqrt %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.exp %arg0 : tensor<4xf32>
  %6 = gk.exp %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.expm1 %arg0 : tensor<4xf32>
  %7 = gk.expm1 %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.log %arg0 : tensor<4xf32>
  %8 = gk.log %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.log1p %arg0 : tensor<4xf32>
  %9 = gk.log1p %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.tanh %arg0 : tensor<4xf32>
  %10 = gk.tanh %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.sin %arg0 : tensor<4xf32>
  %11 = gk.sin %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.cos %arg0 : tensor<4xf32>
  %12 = gk.cos %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.asin %arg0 : tensor<4xf32>
  %13 = gk.asin %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.acos %arg0 : tensor<4xf32>
  %14 = gk.acos %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.atan %arg0 : tensor<4xf32>
  %15 = gk.atan %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.asinh %arg0 : tensor<4xf32>
  %16 = gk.asinh %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.acosh %arg0 : tensor<4xf32>
  %17 = gk.acosh %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.erf %arg0 : tensor<4xf32>
  %18 = gk.erf %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.erfc %arg0 : tensor<4xf32>
  %19 = gk.erfc %arg0 : tensor<4xf32>
  return
}

// CHECK-LABEL: @binary(
func.func @binary(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) {
  // CHECK-NEXT: = gk.add %arg0, %arg1 : tensor<4xf32>
  %0 = gk.add %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.sub %arg0, %arg1 : tensor<4xf32>
  %1 = gk.sub %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.mul %arg0, %arg1 : tensor<4xf32>
  %2 = gk.mul %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.div %arg0, %arg1 : tensor<4xf32>
  %3 = gk.div %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.rem %arg0, %arg1 : tensor<4xf32>
  %4 = gk.rem %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.max %arg0, %arg1 : tensor<4xf32>
  %5 = gk.max %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.min %arg0, %arg1 : tensor<4xf32>
  %6 = gk.min %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.pow %arg0, %arg1 : tensor<4xf32>
  %7 = gk.pow %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.atan2 %arg0, %arg1 : tensor<4xf32>
  %8 = gk.atan2 %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.eq %arg0, %arg1 : tensor<4xf32>
  %9 = gk.eq %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.ne %arg0, %arg1 : tensor<4xf32>
  %10 = gk.ne %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.lt %arg0, %arg1 : tensor<4xf32>
  %11 = gk.lt %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.le %arg0, %arg1 : tensor<4xf32>
  %12 = gk.le %arg0, %arg1 : tensor<4xf32>
  // CHECK-NEXT: = gk.fma %arg0, %arg1, %arg0 : tensor<4xf32>
  %13 = gk.fma %arg0, %arg1, %arg0 : tensor<4xf32>
  return
}

// CHECK-LABEL: @other_elements(
func.func @other_elements(
    %arg0: tensor<4xf32>,
    %arg1: tensor<4xi1>,
    %arg2: tensor<4xcomplex<f32>>) {
  // CHECK-NEXT: = gk.and %arg1, %arg1 : tensor<4xi1>
  %0 = gk.and %arg1, %arg1 : tensor<4xi1>
  // CHECK-NEXT: = gk.or %arg1, %arg1 : tensor<4xi1>
  %1 = gk.or %arg1, %arg1 : tensor<4xi1>
  // CHECK-NEXT: = gk.not %arg1 : tensor<4xi1>
  %2 = gk.not %arg1 : tensor<4xi1>
  // CHECK-NEXT: = gk.select %arg1, %arg0, %arg0 : tensor<4xf32>
  %3 = gk.select %arg1, %arg0, %arg0 : tensor<4xf32>
  // CHECK-NEXT: = gk.cast %arg0 : tensor<4xf32> -> tensor<4xui16>
  %4 = gk.cast %arg0 : tensor<4xf32> -> tensor<4xui16>
  // CHECK-NEXT: = gk.real %arg2 : tensor<4xcomplex<f32>>
  %5 = gk.real %arg2 : tensor<4xcomplex<f32>>
  // CHECK-NEXT: = gk.imag %arg2 : tensor<4xcomplex<f32>>
  %6 = gk.imag %arg2 : tensor<4xcomplex<f32>>
  // CHECK-NEXT: = gk.complex %arg0, %arg0 : tensor<4xcomplex<f32>>
  %7 = gk.complex %arg0, %arg0 : tensor<4xcomplex<f32>>
  return
}

// CHECK-LABEL: @sources(
func.func @sources() {
  // CHECK-NEXT: = gk.constant(1.500000e+00 : bf16) : tensor<bf16>
  %0 = gk.constant(1.500000e+00 : bf16) : tensor<bf16>
  // CHECK-NEXT: = gk.constant(true) : tensor<0xi1>
  %1 = gk.constant(true) : tensor<0xi1>
  // CHECK-NEXT: = gk.iota axis 1 : tensor<2x3xi64>
  %2 = gk.iota axis 1 : tensor<2x3xi64>
  // CHECK-NEXT: = gk.extent [n] : tensor<2xi64>
  %3 = gk.extent [n] : tensor<2xi64>
  return
}

// CHECK-LABEL: @views(
func.func @views(%arg0: tensor<4x6xf32>, %arg1: tensor<1x6xf32>) {
  // CHECK-NEXT: = gk.broadcast %arg1 : tensor<1x6xf32> -> tensor<4x6xf32>
  %0 = gk.broadcast %arg1 : tensor<1x6xf32> -> tensor<4x6xf32>
  // CHECK-NEXT: = gk.reshape %arg0 : tensor<4x6xf32> -> tensor<24xf32>
  %1 = gk.reshape %arg0 : tensor<4x6xf32> -> tensor<24xf32>
  // CHECK-NEXT: = gk.transpose %arg0 [1, 0] : tensor<4x6xf32> -> tensor<6x4xf32>
  %2 = gk.transpose %arg0 [1, 0] : tensor<4x6xf32> -> tensor<6x4xf32>
  // CHECK-NEXT: = gk.slice %arg0 from [3, 0] by [-1, 2] : tensor<4x6xf32> -> tensor<4x3xf32>
  %3 = gk.slice %arg0 from [3, 0] by [-1, 2] : tensor<4x6xf32> -> tensor<4x3xf32>
  // CHECK-NEXT: = gk.window %arg0 axis 1 step 2 dilation 3 : tensor<4x6xf32> -> tensor<4x2x2xf32>
  %4 = gk.window %arg0 axis 1 step 2 dilation 3 : tensor<4x6xf32> -> tensor<4x2x2xf32>
  return
}

// CHECK-LABEL: @indexing(
func.func @indexing(%arg0: tensor<4x6xf32>, %arg1: tensor<4xi8>) {
  // CHECK-NEXT: = gk.concat %arg0, %arg0 axis 0 : tensor<4x6xf32>, tensor<4x6xf32> -> tensor<8x6xf32>
  %0 = gk.concat %arg0, %arg0 axis 0 : tensor<4x6xf32>, tensor<4x6xf32> -> tensor<8x6xf32>
  // CHECK-NEXT: = gk.gather %arg0[%arg1] axis 1 : (tensor<4x6xf32>, tensor<4xi8>) -> tensor<4x4xf32>
  %1 = gk.gather %arg0[%arg1] axis 1 : (tensor<4x6xf32>, tensor<4xi8>) -> tensor<4x4xf32>
  // CHECK-NEXT: = gk.scatter sum %arg0[%arg1], %arg0 : (tensor<4x6xf32>, tensor<4xi8>, tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = gk.scatter sum %arg0[%arg1], %arg0 : (tensor<4x6xf32>, tensor<4xi8>, tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @combining(
func.func @combining(%arg0: tensor<4x6xf32>, %arg1: tensor<1x2x2xf16>) {
  // CHECK-NEXT: = gk.reduce sum %arg0 over [0, 1] : tensor<4x6xf32> -> tensor<1x1xf32>
  %0 = gk.reduce sum %arg0 over [0, 1] : tensor<4x6xf32> -> tensor<1x1xf32>
  // CHECK-NEXT: = gk.scan prod %arg0 axis 1 : tensor<4x6xf32> -> tensor<4x6xf32>
  %1 = gk.scan prod %arg0 axis 1 : tensor<4x6xf32> -> tensor<4x6xf32>
  // CHECK-NEXT: = gk.matmul %arg1, %arg1 : (tensor<1x2x2xf16>, tensor<1x2x2xf16>) -> tensor<1x2x2xf16>
  %2 = gk.matmul %arg1, %arg1 : (tensor<1x2x2xf16>, tensor<1x2x2xf16>) -> tensor<1x2x2xf16>
  // CHECK-NEXT: = gk.composite "Softmax"(%arg0) with {axis = 1 : i64} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %3 = gk.composite "Softmax"(%arg0) with {axis = 1 : i64} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// CHECK-LABEL: @kernel(
// CHECK-SAME: {gk.name = "x"}) -> (tensor<4xf32> {gk.name = "y", gk.updates = 0 : i64})
func.func @kernel(%x: tensor<4xf32> {gk.name = "x"})
    -> (tensor<4xf32> {gk.name = "y", gk.updates = 0}) {
  // CHECK-NEXT: gk.kernel(%arg0) {schedule = #gk.schedule<loop, lanes = 8, grain = 64, stream = true>}
  // CHECK: gk.yield %{{.*}} : tensor<4xf32>
  %0 = gk.kernel(%x) {schedule = #gk.schedule<loop, lanes = 8, grain = 64, stream = true>}
      : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    %1 = gk.exp %a : tensor<4xf32>
    gk.yield %1 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}
