// RUN: ingot-opt %s --split-input-file --gk-schedule --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @keeps_its_schedule
// CHECK: #gk.schedule<loop, lanes = 2, grain = 7>
func.func @keeps_its_schedule(%x: tensor<64xf32>) -> tensor<64xf32> {
  %y = gk.kernel(%x) {schedules = [#gk.schedule<loop, lanes = 2, grain = 7>]}
      : (tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%a: tensor<64xf32>):
    %0 = gk.neg %a : tensor<64xf32>
    gk.yield %0 : tensor<64xf32>
  }
  return %y : tensor<64xf32>
}

// -----

func.func @no_loops_fit(%x: tensor<8x8xf32>) -> tensor<1x1xf32> {
  // expected-error @+1 {{cannot be one kernel: the reductions run over different axes}}
  %y = gk.kernel(%x) : (tensor<8x8xf32>) -> tensor<1x1xf32> {
  ^bb0(%a: tensor<8x8xf32>):
    %0 = gk.reduce max %a over [1] : tensor<8x8xf32> -> tensor<8x1xf32>
    %1 = gk.reduce sum %0 over [0] : tensor<8x1xf32> -> tensor<1x1xf32>
    gk.yield %1 : tensor<1x1xf32>
  }
  return %y : tensor<1x1xf32>
}
