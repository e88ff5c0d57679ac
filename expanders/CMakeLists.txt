ingot_library(ingot_expanders MLIR
  SOURCES arguments.cc arithmetic.cc complex.cc composite.cc movement.cc options.cc reductions.cc
          registry.cc sliding.cc tensor.cc
          activations.cc batch_normalization.cc complex_numbers.cc convolution.cc cumulative.cc
          elementwise.cc indexing.cc layer_normalization.cc layout.cc losses.cc optimizers.cc
          products.cc signs.cc statistics.cc
  USES ingot_dialect)
