// RUN: ingot-opt %s --split-input-file --verify-diagnostics

func.func @float_op_on_integers(%x: tensor<2xi32>) {
  // expected-error @+1 {{must be gk tensor of floats}}
  %0 = gk.exp %x : tensor<2xi32>
  return
}

// -----

func.func @cast_shape(%x: tensor<4xf32>) {
  // expected-error @+1 {{must keep the shape [4]}}
  %0 = gk.cast %x : tensor<4xf32> -> tensor<2xf16>
  return
}

// -----

func.func @constant_type() {
  // expected-error @+1 {{needs one number of type 'f32'}}
  %0 = gk.constant(1 : i32) : tensor<4xf32>
  return
}

// -----

func.func @iota_axis() {
  // expected-error @+1 {{axis 2 is out of range for rank 1}}
  %0 = gk.iota axis 2 : tensor<4xi64>
  return
}

// -----

func.func @iota_type() {
  // expected-error @+1 {{gives int64, not int32}}
  %0 = gk.iota axis 0 : tensor<2xi32>
  return
}

// -----

func.func @extent_count() {
  // expected-error @+1 {{needs exactly one expression}}
  %0 = gk.extent [n, m] : tensor<i64>
  return
}

// -----

func.func @concat_rank(%x: tensor<4xf32>, %y: tensor<4x6xf32>) {
  // expected-error @+1 {{needs rank 1 for every operand, not shape [4, 6]}}
  %0 = gk.concat %x, %y axis 0 : tensor<4xf32>, tensor<4x6xf32> -> tensor<8xf32>
  return
}

// -----

func.func @concat_operand(%x: tensor<4x6xf32>, %y: tensor<2x2xf32>) {
  // expected-error @+1 {{needs an operand of float32[2, 6], not float32[2, 2]}}
  %0 = gk.concat %x, %y axis 0 : tensor<4x6xf32>, tensor<2x2xf32> -> tensor<6x6xf32>
  return
}

// -----

func.func @concat_total(%x: tensor<4xf32>) {
  // expected-error @+1 {{gives shape [8], not [4]}}
  %0 = gk.concat %x, %x axis 0 : tensor<4xf32>, tensor<4xf32> -> tensor<4xf32>
  return
}

// -----

func.func @concat_of_nothing() {
  // expected-error @+1 {{needs at least one operand}}
  %0 = "gk.concat"() <{axis = 0}> : () -> tensor<4xf32>
  return
}

// -----

func.func @gather_shape(%x: tensor<4x6xf32>, %y: tensor<2xi32>) {
  // expected-error @+1 {{gives shape [4, 2], not [2, 6]}}
  %0 = gk.gather %x[%y] axis 1 : (tensor<4x6xf32>, tensor<2xi32>) -> tensor<2x6xf32>
  return
}

// -----

func.func @scatter_input(%x: tensor<4xf32>, %y: tensor<2xi32>) {
  // expected-error @+1 {{needs rank 2 for the input, not shape [4]}}
  %0 = gk.scatter sum %x[%y], %x : (tensor<4xf32>, tensor<2xi32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @scatter_indices(%x: tensor<2x2xf32>, %y: tensor<i32>) {
  // expected-error @+1 {{needs rank 1 for the indices, not shape []}}
  %0 = gk.scatter sum %x[%y], %x
      : (tensor<2x2xf32>, tensor<i32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @scatter_halves(%x: tensor<2x2xf16>, %y: tensor<2xi32>) {
  // expected-error @+1 {{cannot sum in float16}}
  %0 = gk.scatter sum %x[%y], %x
      : (tensor<2x2xf16>, tensor<2xi32>, tensor<2x2xf16>) -> tensor<2x2xf16>
  return
}

// -----

func.func @scatter_updates(%x: tensor<4x6xf32>, %y: tensor<2xi32>) {
  // expected-error @+1 {{needs an operand of float32[2, 6], not float32[4, 6]}}
  %0 = gk.scatter sum %x[%y], %x
      : (tensor<4x6xf32>, tensor<2xi32>, tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// -----

func.func @reduce_axis(%x: tensor<4xf32>) {
  // expected-error @+1 {{axis -1 is out of range for rank 1}}
  %0 = gk.reduce sum %x over [-1] : tensor<4xf32> -> tensor<1xf32>
  return
}

// -----

func.func @reduce_order(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{needs ascending axes}}
  %0 = gk.reduce sum %x over [1, 0] : tensor<4x6xf32> -> tensor<1x1xf32>
  return
}

// -----

func.func @reduce_bools(%x: tensor<4xi1>) {
  // expected-error @+1 {{combines bools only by max or min}}
  %0 = gk.reduce sum %x over [0] : tensor<4xi1> -> tensor<1xi1>
  return
}

// -----

func.func @scan_shape(%x: tensor<4xf32>) {
  // expected-error @+1 {{gives shape [4], not [1]}}
  %0 = gk.scan sum %x axis 0 : tensor<4xf32> -> tensor<1xf32>
  return
}

// -----

func.func @matmul_rank(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{needs rank 3 for every operand, not shape [2, 2]}}
  %0 = gk.matmul %x, %x : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @matmul_depth(%x: tensor<1x2x3xf32>) {
  // expected-error @+1 {{needs an operand of float32[1, 3, 3], not float32[1, 2, 3]}}
  %0 = gk.matmul %x, %x : (tensor<1x2x3xf32>, tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return
}
