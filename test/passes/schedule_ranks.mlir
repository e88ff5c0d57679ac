// The runners-up that tuning times: other grains and lanes, and the other kind of store.
// RUN: ingot-opt %s --gk-fuse --gk-schedule=ranks=0 > %t
// RUN: ingot-opt %s --gk-fuse --gk-schedule=ranks=1 >> %t
// RUN: ingot-opt %s --gk-fuse --gk-schedule=ranks=2 >> %t
// RUN: ingot-opt %s --gk-fuse --gk-schedule=ranks=3 >> %t
// RUN: ingot-opt %s --gk-fuse --gk-schedule=ranks=4 >> %t
// RUN: grep -o '#gk.schedule<[^>]*>' %t | sort -u | count 5
// RUN: ingot-opt %s --gk-fuse --gk-schedule=ranks=99 > %t
// RUN: ingot-opt %s --gk-fuse --gk-schedule | diff - %t

!t = tensor<1024x1024xf32>

func.func @exponential(%x: !t) -> !t {
  %0 = gk.exp %x : !t
  return %0 : !t
}
