// Symbolic sizes print in canonical form, which parses again.
// RUN: ingot-opt %s | ingot-opt | FileCheck %s

!rows = tensor<?x?x8xf32, #gk.sizes<[batch, seq, 8]>>
!flat = tensor<?x8xf32, #gk.sizes<[seq * batch, 8]>>

// CHECK-LABEL: @types(
func.func @types(%x: !rows) -> tensor<?x8xf32, #gk.sizes<[batch * seq, 8]>> {
  // CHECK-NEXT: #gk.sizes<[batch, seq, 8]>> -> tensor<?x8xf32, #gk.sizes<[batch * seq, 8]>>
  %0 = gk.reshape %x : !rows -> !flat
  return %0 : !flat
}

// CHECK-LABEL: @expressions(
func.func @expressions() {
  // CHECK-NEXT: gk.extent [n * n - 1]
  %0 = gk.extent [(n + 1) * (n - 1)] : tensor<i64>
  // CHECK-NEXT: gk.extent [floordiv(n, 2)]
  %1 = gk.extent [floordiv(n, 2)] : tensor<i64>
  // CHECK-NEXT: gk.extent [mod(n, m)]
  %2 = gk.extent [mod(n, m)] : tensor<i64>
  // CHECK-NEXT: gk.extent [min({{m, n|n, m}})]
  %3 = gk.extent [min(m, n)] : tensor<i64>
  // CHECK-NEXT: gk.extent [max({{m, n|n, m}})]
  %4 = gk.extent [max(m, n)] : tensor<i64>
  // CHECK-NEXT: gk.extent [broadcast({{m, n|n, m}})]
  %5 = gk.extent [broadcast(m, n)] : tensor<i64>
  // CHECK-NEXT: gk.extent [n]
  %6 = gk.extent [floordiv(4 * n + 3, 4)] : tensor<i64>
  // CHECK-NEXT: gk.extent [n]
  %7 = gk.extent [broadcast(1, n)] : tensor<i64>
  // CHECK-NEXT: gk.extent ["input 0:1"]
  %8 = gk.extent ["input 0:1"] : tensor<i64>
  return
}
