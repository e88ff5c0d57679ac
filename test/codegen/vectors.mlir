// A row of any length is computed in the widest vectors, with a masked tail and no library call.
// RUN: ingot compile %s --cpu x86-64-v3 --emit asm \
// RUN:   | FileCheck %s --check-prefix=AVX2 --implicit-check-not=call --implicit-check-not=zmm
// RUN: ingot compile %s --cpu x86-64-v4 --emit asm \
// RUN:   | FileCheck %s --check-prefix=AVX512 --implicit-check-not=call

// AVX2-DAG: vfmadd{{[0-9]+}}ps {{.*}}ymm
// AVX2-DAG: vmaskmovps {{.*}}ymm

// AVX512-DAG: vfmadd{{[0-9]+}}ps {{.*}}zmm
// AVX512-DAG: vmovups {{.*zmm.*k[1-7]}}

!rows = tensor<?x?xf32, #gk.sizes<[n, m]>>
!each = tensor<?x1xf32, #gk.sizes<[n, 1]>>

func.func @softmax_of_tanh(%x: !rows) -> !rows {
  %0 = gk.tanh %x : !rows
  %1 = gk.exp %0 : !rows
  %2 = gk.reduce sum %1 over [1] : !rows -> !each
  %3 = gk.broadcast %2 : !each -> !rows
  %4 = gk.div %1, %3 : !rows
  return %4 : !rows
}
