ingot_library(ingot_shard MLIR
  SOURCES agenda.cc fingerprint.cc layout.cc local_moves.cc local_ops.cc ordering.cc propagation.cc
          route.cc rules.cc shard_pass.cc
  USES ingot_estimate ingot_expanders)
ingot_tablegen(ingot_shard passes.td passes.h.inc=-gen-pass-decls)
