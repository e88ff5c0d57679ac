// RUN: ingot-opt %s --split-input-file --verify-diagnostics

func.func @narrow_keys(%x: tensor<2x4xf16>) {
  // expected-error @+1 {{has the wrong tensors for sort}}
  %0 = gk.routine sort(%x) : (tensor<2x4xf16>) -> tensor<2x4xf16>
  return
}

// -----

func.func @not_square(%x: tensor<1x3x4xf32>) {
  // expected-error @+1 {{has the wrong tensors for invert}}
  %0 = gk.routine invert(%x) : (tensor<1x3x4xf32>) -> tensor<1x3x4xf32>
  return
}

// -----

func.func @more_bytes(%x: tensor<6xi8>) {
  // expected-error @+1 {{has the wrong tensors for reinterpret}}
  %0 = gk.routine reinterpret(%x) : (tensor<6xi8>) -> tensor<2xi32>
  return
}

// -----

func.func @unnamed_size(%x: tensor<2xi64>) {
  // expected-error @+1 {{needs one name for each element}}
  %0 = gk.routine measure(%x) {sizes = #gk.sizes<[n]>} : (tensor<2xi64>) -> tensor<2xi64>
  return
}
