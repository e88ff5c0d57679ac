ingot_library(ingot_simplify MLIR
  SOURCES arithmetic.cc broadcasts.cc casts.cc constants.cc contract.cc degenerate.cc rewriter.cc
          simplify.cc transposes.cc views.cc
  USES ingot_dialect)

ingot_tablegen(ingot_simplify passes.td passes.h.inc=-gen-pass-decls)
