ingot_library(ingot_layout MLIR
  SOURCES channels_last.cc lower_precision.cc multiply_bytes.cc sum_vector_products.cc
  USES ingot_estimate ingot_expanders)
ingot_tablegen(ingot_layout passes.td passes.h.inc=-gen-pass-decls)
