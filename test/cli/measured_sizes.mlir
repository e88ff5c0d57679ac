// Every command takes a graph that sorts, and whose output has a size that the data decide.
// RUN: ingot check %s && ingot check %s --target cuda-sim
// RUN: ingot compile %s -o %t.ingot && ingot run %t.ingot --outputs %t && test -s %t/y.npy
// RUN: ingot explain %s | FileCheck %s
// RUN: ingot explain %s --html %t.html
// RUN: ingot bench %s | FileCheck %s --check-prefix=BENCH
// RUN: ingot bench %s --target cuda-sim | FileCheck %s --check-prefix=BENCH
// RUN: ingot run %s --tune

// CHECK: Compress
// CHECK: Sort
// BENCH: whole call
func.func @kept(%x: tensor<800xf32> {gk.name = "x"}, %keep: tensor<800xi1> {gk.name = "keep"})
    -> (tensor<?xf32, #gk.sizes<[kept]>> {gk.name = "y"}) {
  %0 = gk.composite "Compress"(%x, %keep) with {size_names = "kept"}
      : (tensor<800xf32>, tensor<800xi1>) -> tensor<?xf32, #gk.sizes<[kept]>>
  %y = gk.composite "Sort"(%0)
      : (tensor<?xf32, #gk.sizes<[kept]>>) -> tensor<?xf32, #gk.sizes<[kept]>>
  return %y : tensor<?xf32, #gk.sizes<[kept]>>
}
