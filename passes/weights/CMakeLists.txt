ingot_library(ingot_weights MLIR SOURCES separate.cc
  USES ingot_expanders ingot_kernel)
