// Offsets past 32 bits, in a tensor that is never stored: the last 1,000 of 2.5 billion positions.
// RUN: %on_gpu sh -c 'ingot run %s --target $INGOT_TEST_TARGET --outputs %t'
// RUN: %python -c "import numpy; assert numpy.load('%t/output_0.npy') == 2499999999"

func.func @last() -> tensor<1xi64> {
  %0 = gk.iota axis 0 : tensor<2500000000xi64>
  %1 = gk.reshape %0 : tensor<2500000000xi64> -> tensor<50000x50000xi64>
  %2 = gk.slice %1 from [49999, 49000] by [1, 1] : tensor<50000x50000xi64> -> tensor<1x1000xi64>
  %3 = gk.reduce max %2 over [1] : tensor<1x1000xi64> -> tensor<1x1xi64>
  %4 = gk.reshape %3 : tensor<1x1xi64> -> tensor<1xi64>
  return %4 : tensor<1xi64>
}
