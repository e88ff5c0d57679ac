// What the simulator cannot see: the PTX itself.
// RUN: ingot compile %s --gpu sm_80 --emit ptx | FileCheck %s -DARCH=sm_80 \
// RUN:   --implicit-check-not=call --implicit-check-not=.local --implicit-check-not=atom \
// RUN:   --implicit-check-not='{{(add|sub|mul)\.f32}}' --implicit-check-not='{{(mul.lo|div|rem)\.[su]64}}'
// RUN: ingot compile %s --gpu sm_90 --emit ptx | FileCheck %s -DARCH=sm_90

// A sum or a product without `.rn` would be ptxas's to contract.
// CHECK: .version 8.1
// CHECK: .target [[ARCH]]
// CHECK: .maxntid 256
// CHECK: ld.global.v4.b32
// CHECK: max.NaN.f32
// CHECK: shfl.sync.bfly
// CHECK: ex2.approx.ftz.f32
// CHECK: cvt.rn.bf16
// CHECK: st.global.v4.b32

!rows = tensor<4096x512xbf16>
!each = tensor<4096x1xbf16>

func.func @softmax(%x: !rows) -> !rows {
  %0 = gk.reduce max %x over [1] : !rows -> !each
  %1 = gk.broadcast %0 : !each -> !rows
  %2 = gk.sub %x, %1 : !rows
  %3 = gk.exp %2 : !rows
  %4 = gk.reduce sum %3 over [1] : !rows -> !each
  %5 = gk.broadcast %4 : !each -> !rows
  %6 = gk.div %3, %5 : !rows
  return %6 : !rows
}
