ingot_library(ingot_expanders MLIR
  SOURCES arithmetic.cc complex.cc movement.cc options.cc reductions.cc registry.cc tensor.cc
          activations.cc convolution.cc cumulative.cc indexing.cc layout.cc normalization.cc
          optimizers.cc signs.cc
  USES ingot_dialect)
