ingot_library(ingot_check MLIR
  SOURCES check.cc inputs.cc
  USES ingot_compiler ingot_expand ingot_expanders ingot_reference ingot_tensors)
