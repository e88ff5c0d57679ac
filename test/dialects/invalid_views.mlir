// RUN: ingot-opt %s --split-input-file --verify-diagnostics

func.func @other_element(%x: tensor<4xf32>) {
  // expected-error @+1 {{gives float32, not float16}}
  %0 = gk.reshape %x : tensor<4xf32> -> tensor<4xf16>
  return
}

// -----

func.func @reshape_count(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot reshape [4] to [5]}}
  %0 = gk.reshape %x : tensor<4xf32> -> tensor<5xf32>
  return
}

// -----

func.func @broadcast_rank(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs rank 1 for the result, not shape [2, 4]}}
  %0 = gk.broadcast %x : tensor<4xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @broadcast_extent(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot broadcast [4] to [8]}}
  %0 = gk.broadcast %x : tensor<4xf32> -> tensor<8xf32>
  return
}

// -----

func.func @transpose_permutation(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{needs a permutation of 2 axes}}
  %0 = gk.transpose %x [1, 1] : tensor<4x6xf32> -> tensor<6x6xf32>
  return
}

// -----

func.func @transpose_shape(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{gives shape [6, 4], not [4, 6]}}
  %0 = gk.transpose %x [1, 0] : tensor<4x6xf32> -> tensor<4x6xf32>
  return
}

// -----

func.func @slice_step(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs a start and a non-zero step for each of 1 axes}}
  %0 = gk.slice %x from [0] by [0] : tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @slice_rank(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs rank 1 for the result, not shape []}}
  %0 = gk.slice %x from [0] by [1] : tensor<4xf32> -> tensor<f32>
  return
}

// -----

func.func @slice_past_the_end(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot slice [4] to [3]}}
  %0 = gk.slice %x from [1] by [2] : tensor<4xf32> -> tensor<3xf32>
  return
}

// -----

func.func @slice_before_the_start(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot slice [4] to [3]}}
  %0 = gk.slice %x from [1] by [-1] : tensor<4xf32> -> tensor<3xf32>
  return
}

// -----

func.func @window_axis(%x: tensor<4xf32>) {
  // expected-error @+1 {{axis 1 is out of range for rank 1}}
  %0 = gk.window %x axis 1 step 1 dilation 1 : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @window_step(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs a positive step and dilation}}
  %0 = gk.window %x axis 0 step 0 dilation 1 : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @window_past_the_end(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot slide windows over [4] to [2, 2]}}
  %0 = gk.window %x axis 0 step 3 dilation 1 : tensor<4xf32> -> tensor<2x2xf32>
  return
}
