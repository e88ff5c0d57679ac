func.func @random(%arg0: tensor<9x7xi32> {gk.name = "x1_below_1000"}, %arg1: tensor<1x1x3x129xf16> {gk.name = "y7"}) -> tensor<1x129x1x7x9xf16> {
  %0 = gk.extent [3] : tensor<9x7xi64>
  %1 = gk.cast %arg0 : tensor<9x7xi32> -> tensor<9x7xi64>
  %2 = gk.rem %1, %0 : tensor<9x7xi64>
  %3 = gk.gather %arg1[%2] axis 2 : (tensor<1x1x3x129xf16>, tensor<9x7xi64>) -> tensor<1x1x9x7x129xf16>
  %4 = gk.transpose %3 [1, 4, 0, 3, 2] : tensor<1x1x9x7x129xf16> -> tensor<1x129x1x7x9xf16>
  return %4 : tensor<1x129x1x7x9xf16>
}
