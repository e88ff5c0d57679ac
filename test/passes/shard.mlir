// RUN: ingot-opt %s --split-input-file --gk-shard=rank=2 --gk-simplify | FileCheck %s

// The last of three ranks gets the shorter share, and a sum over the split axis is combined.
// CHECK-LABEL: @uneven(%arg0: tensor<2x5xf32>) -> tensor<1x5xf32>
// CHECK: gk.reduce sum %arg0 over [0]
// CHECK: gk.collective allreduce sum(%{{.*}}) over 0
func.func @uneven(%x: tensor<8x5xf32> {gk.sharding = ["r", unit]}) -> tensor<1x5xf32>
    attributes {gk.mesh = [{r = 3}]} {
  %0 = gk.reduce sum %x over [0] : tensor<8x5xf32> -> tensor<1x5xf32>
  return %0 : tensor<1x5xf32>
}

// -----

// A split survives a reshape that merges its axis into the middle of another.
// CHECK-LABEL: @heads(%arg0: tensor<4x2x5xf32>) -> tensor<4x2x5xf32>
// CHECK-NOT: gk.collective
// CHECK: return
func.func @heads(%x: tensor<4x6x5xf32> {gk.sharding = [unit, "r", unit]})
    -> (tensor<4x6x5xf32> {gk.sharding = [unit, "r", unit]}) attributes {gk.mesh = [{r = 3}]} {
  %0 = gk.reshape %x : tensor<4x6x5xf32> -> tensor<24x5xf32>
  %1 = gk.scan sum %0 axis 1 : tensor<24x5xf32> -> tensor<24x5xf32>
  %2 = gk.reshape %1 : tensor<24x5xf32> -> tensor<4x6x5xf32>
  return %2 : tensor<4x6x5xf32>
}

// -----

// Only the edges travel. The windows of rank 3 start one element before its share.
// CHECK-LABEL: @slide(%arg0: tensor<100xf32>) -> tensor<99x3xf32>
// CHECK: gk.collective halo({{.*}}received = #gk.sizes<[0, 0, 0, 1]>, sent = #gk.sizes<[0, 2, 0, 1]>
func.func @slide(%x: tensor<400xf32> {gk.sharding = ["r"]})
    -> (tensor<398x3xf32> {gk.sharding = ["r", unit]}) attributes {gk.mesh = [{r = 4}]} {
  %0 = gk.window %x axis 0 step 1 dilation 1 : tensor<400xf32> -> tensor<398x3xf32>
  return %0 : tensor<398x3xf32>
}

// -----

// What every rank could compute whole, each computes only for its own share.
// CHECK-LABEL: @backwards(%arg0: tensor<9xf32>) -> tensor<3xf32>
// CHECK: gk.slice %arg0 from [6]
// CHECK-NEXT: gk.exp %{{.*}} : tensor<3xf32>
func.func @backwards(%x: tensor<9xf32>) -> (tensor<9xf32> {gk.sharding = ["r"]})
    attributes {gk.mesh = [{r = 3}]} {
  %0 = gk.exp %x : tensor<9xf32>
  return %0 : tensor<9xf32>
}
