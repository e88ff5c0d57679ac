// RUN: ingot-opt %s --gk-expand --gk-simplify --gk-find-attention --gk-simplify | FileCheck %s
// RUN: ingot-opt %s --gk-expand --gk-simplify --gk-find-attention --gk-simplify --gk-grow-caches \
// RUN:   | FileCheck %s --check-prefix=CACHE

!square = tensor<2x8x8xf32>

// CHECK-LABEL: @any_scores
// CHECK: gk.matmul
// CHECK: gk.tanh
// CHECK-NOT: gk.exp
// CHECK: gk.attend
func.func @any_scores(%q: !square, %k: !square, %v: !square) -> !square {
  %0 = gk.matmul %q, %k : (!square, !square) -> !square
  %1 = gk.tanh %0 : !square
  %2 = gk.composite "Softmax"(%1) with {axis = [-1]} : (!square) -> !square
  %3 = gk.matmul %2, %v : (!square, !square) -> !square
  return %3 : !square
}

// CHECK-LABEL: @over_the_queries
// CHECK-NOT: gk.attend
func.func @over_the_queries(%q: !square, %k: !square, %v: !square) -> !square {
  %0 = gk.matmul %q, %k : (!square, !square) -> !square
  %1 = gk.composite "Softmax"(%0) with {axis = [1]} : (!square) -> !square
  %2 = gk.matmul %1, %v : (!square, !square) -> !square
  return %2 : !square
}

// CHECK-LABEL: @shares_are_a_result
// CHECK-NOT: gk.attend
func.func @shares_are_a_result(%q: !square, %k: !square, %v: !square) -> (!square, !square) {
  %0 = gk.matmul %q, %k : (!square, !square) -> !square
  %1 = gk.composite "Softmax"(%0) with {axis = [-1]} : (!square) -> !square
  %2 = gk.matmul %1, %v : (!square, !square) -> !square
  return %2, %1 : !square, !square
}

!past = tensor<2x?x8xf32, #gk.sizes<[2, past, 8]>>
!grown = tensor<2x?x8xf32, #gk.sizes<[2, past + 8, 8]>>
!scores = tensor<2x8x?xf32, #gk.sizes<[2, 8, past + 8]>>

// CHECK-LABEL: @cached
// CACHE-LABEL: @cached
// CACHE: gk.kernel(%arg2, {{.*}}spare rows{{.*}}routine
// CACHE: gk.attend
func.func @cached(%q: !square, %k: !scores, %past: !past, %v: !square) -> (!square, !grown) {
  %0 = gk.matmul %q, %k : (!square, !scores) -> !scores
  %1 = gk.composite "Softmax"(%0) with {axis = [-1]} : (!scores) -> !scores
  %2 = gk.concat %past, %v axis 1 : !past, !square -> !grown
  %3 = gk.matmul %1, %2 : (!scores, !grown) -> !square
  return %3, %2 : !square, !grown
}
