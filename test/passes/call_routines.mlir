// RUN: ingot-opt %s --gk-call-routines | FileCheck %s

// A view is stored first, and the reshape of the result needs no kernel.
// CHECK-LABEL: @sorted_columns
// CHECK: %[[COPY:.*]] = gk.copy
// CHECK: %[[Y:.*]] = gk.kernel(%[[COPY]]) {{.*}} -> tensor<15xf32>
// CHECK: gk.routine sort
// CHECK-NEXT: gk.reshape
// CHECK: return %[[Y]]
func.func @sorted_columns(%x: tensor<5x3xf32>) -> tensor<15xf32> {
  %0 = gk.transpose %x [1, 0] : tensor<5x3xf32> -> tensor<3x5xf32>
  %1 = gk.routine sort(%0) : (tensor<3x5xf32>) -> tensor<3x5xf32>
  %2 = gk.reshape %1 : tensor<3x5xf32> -> tensor<15xf32>
  return %2 : tensor<15xf32>
}
