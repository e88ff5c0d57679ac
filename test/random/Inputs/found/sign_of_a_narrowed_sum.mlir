func.func @random(%arg0: tensor<1x1xf16> {gk.name = "x1"}, %arg1: tensor<31x?xf16, #gk.sizes<[31, n]>> {gk.name = "y6"}) -> tensor<1x1xf16> {
  %0 = gk.reduce sum %arg1 over [0, 1] : tensor<31x?xf16, #gk.sizes<[31, n]>> -> tensor<1x1xf16>
  %1 = gk.lt %0, %0 : tensor<1x1xf16>
  %2 = gk.select %1, %arg0, %0 : tensor<1x1xf16>
  %3 = gk.log1p %2 : tensor<1x1xf16>
  return %3 : tensor<1x1xf16>
}
