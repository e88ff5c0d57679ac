// RUN: ingot-opt %s --split-input-file --verify-diagnostics

func.func @kernel_arguments(%x: tensor<4xf32>) {
  // expected-error @+1 {{needs one block argument of the same type for each operand}}
  %0 = gk.kernel(%x) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<2xi32>):
    %1 = gk.constant(1.0 : f32) : tensor<4xf32>
    gk.yield %1 : tensor<4xf32>
  }
  return
}

// -----

func.func @kernel_results(%x: tensor<4xf32>) {
  // expected-error @+1 {{must yield one value of the same type for each result}}
  %0 = gk.kernel(%x) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    gk.yield %a, %a : tensor<4xf32>, tensor<4xf32>
  }
  return
}

// -----

func.func @kernel_body(%x: tensor<4xf32>) {
  // expected-error @+1 {{may hold only primitives, not}}
  %0 = gk.kernel(%x) : (tensor<4xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>):
    %1 = gk.composite "GeLU"(%a) : (tensor<4xf32>) -> tensor<4xf32>
    gk.yield %1 : tensor<4xf32>
  }
  return
}

// -----

// expected-error @+1 {{lanes must be a power of two from 1 to 64, not 12}}
#schedule = #gk.schedule<loop, lanes = 12, grain = 64>

// -----

// expected-error @+1 {{grain must be positive, not 0}}
#schedule = #gk.schedule<loop, lanes = 8, grain = 0>

// -----

// expected-error @+1 {{unexpected attribute "gk.name" = 3}}
func.func private @name(tensor<4xf32> {gk.name = 3})

// -----

// expected-error @+1 {{result 0 updates no argument of its own type}}
func.func private @absent(tensor<4xf32>) -> (tensor<4xf32> {gk.updates = 1})

// -----

// expected-error @+1 {{result 0 updates no argument of its own type}}
func.func private @other_type(tensor<2xi32>) -> (tensor<4xf32> {gk.updates = 0})

// -----

// expected-error @+1 {{unknown size function 'gcd'}}
#sizes = #gk.sizes<[gcd(n, 2)]>

// -----

// expected-error @+2 {{size expression is nested too deeply}}
#sizes = #gk.sizes<[
  (((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((n
  )))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))]>

// -----

func.func @unnamed_extent(%x: tensor<?xf32>) {
  // expected-error @+1 {{must be gk tensor}}
  %0 = gk.exp %x : tensor<?xf32>
  return
}

// -----

func.func @contradicting_sizes(%x: tensor<4xf32, #gk.sizes<[n]>>) {
  // expected-error @+1 {{must be gk tensor}}
  %0 = gk.exp %x : tensor<4xf32, #gk.sizes<[n]>>
  return
}

// -----

func.func @too_many_elements(%x: tensor<16777216x16777216xf32>) {
  // expected-error @+1 {{must be gk tensor}}
  %0 = gk.exp %x : tensor<16777216x16777216xf32>
  return
}
