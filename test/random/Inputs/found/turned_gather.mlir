func.func @random(%indices: tensor<24xi32> {gk.name = "x_below_63"}, %table: tensor<52x63x65xf32>) -> tensor<65x24x52xf32> {
  %0 = gk.gather %table[%indices] axis 1 : (tensor<52x63x65xf32>, tensor<24xi32>) -> tensor<52x24x65xf32>
  %1 = gk.transpose %0 [2, 1, 0] : tensor<52x24x65xf32> -> tensor<65x24x52xf32>
  return %1 : tensor<65x24x52xf32>
}
