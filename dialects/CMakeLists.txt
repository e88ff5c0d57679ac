ingot_library(ingot_dialect MLIR
  SOURCES dialect.cc expr.cc expr_parser.cc expr_simplify.cc index_map.cc mesh.cc ops.cc requirements.cc
          routines.cc types.cc verifiers.cc weights.cc
  USES MLIRInferTypeOpInterface MLIRSideEffectInterfaces)

ingot_tablegen(ingot_dialect ops.td
  dialect.h.inc=-gen-dialect-decls dialect.cc.inc=-gen-dialect-defs
  ops.h.inc=-gen-op-decls ops.cc.inc=-gen-op-defs)
ingot_tablegen(ingot_dialect base.td
  enums.h.inc=-gen-enum-decls enums.cc.inc=-gen-enum-defs
  attributes.h.inc=-gen-attrdef-decls attributes.cc.inc=-gen-attrdef-defs)
ingot_tablegen(ingot_dialect interfaces.td
  interfaces.h.inc=-gen-op-interface-decls interfaces.cc.inc=-gen-op-interface-defs)

add_subdirectory(kernel)
