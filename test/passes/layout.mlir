// RUN: ingot-opt %s --gk-channels-last --gk-simplify | FileCheck %s
// RUN: ingot-opt %s --gk-lower-precision=element=float16 | FileCheck %s --check-prefix=NARROW

!image = tensor<1x64x28x28xf32>
!filters = tensor<64x64x3x3xf32>

// The image is turned on its way in and on its way out, and not between the convolutions.
// CHECK-LABEL: @two_convolutions
// CHECK: gk.transpose %arg0 [0, 2, 3, 1]
// CHECK: gk.composite "Conv"{{.*}}format = "NHWC"
// CHECK-NOT: gk.transpose
// CHECK: gk.composite "Conv"{{.*}}format = "NHWC"
// CHECK: gk.transpose {{.*}} [0, 3, 1, 2]
func.func @two_convolutions(%x: !image, %w: !filters) -> !image {
  %0 = gk.composite "Conv"(%x, %w) with {pads = [1, 1, 1, 1]} : (!image, !filters) -> !image
  %1 = gk.tanh %0 : !image
  %2 = gk.composite "Conv"(%1, %w) with {pads = [1, 1, 1, 1]} : (!image, !filters) -> !image
  return %2 : !image
}

!square = tensor<1x8x8xf32>

// NARROW-LABEL: @only_products_with_weights
// NARROW: gk.weight
// NARROW: gk.cast %arg0 : {{.*}}xf16>
// NARROW: %[[FIRST:.*]] = gk.matmul {{.*}} -> tensor<1x8x8xf32>
// NARROW-NEXT: gk.matmul %[[FIRST]], %arg0
func.func @only_products_with_weights(%x: !square) -> !square {
  %w = gk.weight(dense_resource<w> : !square) : !square
  %0 = gk.matmul %x, %w : (!square, !square) -> !square
  %1 = gk.matmul %0, %x : (!square, !square) -> !square
  return %1 : !square
}
