ingot_library(ingot_expanders MLIR
  SOURCES arguments.cc arithmetic.cc complex.cc composite.cc control.cc merge_sort.cc movement.cc
          options.cc positions.cc reductions.cc registry.cc sampling.cc sliding.cc tensor.cc
          activations.cc batch_normalization.cc bits.cc block_attention.cc complex_numbers.cc
          contractions.cc convolution.cc cumulative.cc diagonals.cc elementary_functions.cc
          elementwise.cc indexing.cc layer_normalization.cc layout.cc linear_algebra.cc losses.cc
          optimizers.cc ordering.cc products.cc random_numbers.cc resizing.cc scatters.cc
          selection.cc signs.cc sparse_matrices.cc sparse_rows.cc special_functions.cc statistics.cc
  USES ingot_dialect)
