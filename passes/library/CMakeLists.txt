ingot_library(ingot_library_calls MLIR
  SOURCES call_attention.cc call_libraries.cc call_routines.cc convolutions.cc factors.cc
  USES ingot_attention ingot_kernel)
ingot_tablegen(ingot_library_calls passes.td "passes.h.inc=-gen-pass-decls")
