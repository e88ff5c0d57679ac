// Three launches, of which the first two differ only in their operands and share their code.
// RUN: ingot compile %s --emit kernels | grep -c gk.kernel | FileCheck %s --check-prefix=LAUNCHES
// RUN: ingot compile %s --emit llvm | FileCheck %s --implicit-check-not='define void'
// RUN: ingot check %s

// LAUNCHES: {{^}}3{{$}}

// CHECK: define void @kernel0_0(
// CHECK: define void @kernel2_0(

!matrix = tensor<1x32x32xf32>

func.func @layers(%x: !matrix, %u: !matrix, %v: !matrix) -> !matrix {
  %0 = gk.matmul %x, %u : (!matrix, !matrix) -> !matrix
  %1 = gk.matmul %0, %v : (!matrix, !matrix) -> !matrix
  %2 = gk.matmul %1, %1 : (!matrix, !matrix) -> !matrix
  return %2 : !matrix
}
