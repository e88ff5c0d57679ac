// Only a loop that computes much on data from memory fetches ahead.
// RUN: split-file %s %t
// RUN: ingot compile %t/heavy.mlir --cpu x86-64-v3 --dim n=67108864 --emit asm | grep prefetcht1
// RUN: ingot compile %t/heavy.mlir --cpu x86-64-v3 --dim n=65536 --emit asm | not grep prefetcht1
// RUN: ingot compile %t/light.mlir --cpu x86-64-v3 --dim n=67108864 --emit asm | not grep prefetcht1

//--- heavy.mlir
!t = tensor<?xf32, #gk.sizes<[n]>>
func.func @heavy(%x: !t) -> !t {
  %0 = gk.tanh %x : !t
  return %0 : !t
}

//--- light.mlir
!t = tensor<?xf32, #gk.sizes<[n]>>
func.func @light(%x: !t) -> !t {
  %0 = gk.neg %x : !t
  return %0 : !t
}
