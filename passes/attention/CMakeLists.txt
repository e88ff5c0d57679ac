ingot_library(ingot_attention MLIR SOURCES find_attention.cc grow_caches.cc softmax.cc
  USES ingot_expanders)
ingot_tablegen(ingot_attention passes.td passes.h.inc=-gen-pass-decls)
