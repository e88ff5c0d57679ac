// Only a result too large for the cache is stored past it, and a fence follows those stores.
// RUN: ingot compile %s --cpu x86-64-v3 --dim n=67108864 --emit asm | FileCheck %s -DVECTOR=ymm
// RUN: ingot compile %s --cpu x86-64-v4 --dim n=67108864 --emit asm | FileCheck %s -DVECTOR=zmm
// RUN: ingot compile %s --cpu x86-64-v4 --dim n=4096 --emit asm \
// RUN:   | FileCheck %s --check-prefix=SMALL --implicit-check-not=vmovnt

// CHECK-DAG: vmovnt{{.*}}[[VECTOR]]
// CHECK-DAG: {{fence|lock}}

// SMALL: vaddps {{.*}}zmm

!t = tensor<?xf32, #gk.sizes<[n]>>

func.func @sum(%x: !t, %y: !t) -> !t {
  %0 = gk.add %x, %y : !t
  return %0 : !t
}
