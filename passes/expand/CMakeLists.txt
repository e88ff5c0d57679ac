ingot_library(ingot_expand MLIR SOURCES expand.cc USES ingot_expanders)
ingot_tablegen(ingot_expand passes.td passes.h.inc=-gen-pass-decls)
