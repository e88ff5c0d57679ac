// Code for AArch64 is made of NEON vectors, and calls nothing.
// RUN: ingot compile %s --cpu neoverse-n1 --fusion none --emit asm > %t.s
// RUN: FileCheck %s --input-file %t.s --implicit-check-not='{{[[:space:]]blr?[[:space:]]}}'

// CHECK-DAG: fmla v{{[0-9]+}}.4s, v{{[0-9]+}}.4s, v{{[0-9]+}}.4s
// CHECK-DAG: fmax v{{[0-9]+}}.4s
// CHECK-DAG: zip1 v{{[0-9]+}}.4s
// CHECK-DAG: fmla v{{[0-9]+}}.4s, v{{[0-9]+}}.4s, v{{[0-9]+}}.s[0]
// CHECK-DAG: fdiv v{{[0-9]+}}.2d
// CHECK-DAG: fcvtn v{{[0-9]+}}.4h

!square = tensor<1x512x512xf32>

func.func @kernels(%x: !square, %y: tensor<999xf64>, %z: tensor<999xf64>)
    -> (!square, tensor<1x512x1xf32>, !square, !square, tensor<999xbf16>, tensor<999xf16>) {
  %0 = gk.exp %x : !square
  %1 = gk.reduce max %x over [2] : !square -> tensor<1x512x1xf32>
  %2 = gk.transpose %x [0, 2, 1] : !square -> !square
  %3 = gk.matmul %x, %x : (!square, !square) -> !square
  %4 = gk.rem %y, %z : tensor<999xf64>
  %5 = gk.cast %4 : tensor<999xf64> -> tensor<999xbf16>
  %6 = gk.cast %4 : tensor<999xf64> -> tensor<999xf16>
  return %0, %1, %2, %3, %5, %6
      : !square, tensor<1x512x1xf32>, !square, !square, tensor<999xbf16>, tensor<999xf16>
}
