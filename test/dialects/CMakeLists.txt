ingot_test(dialect_test MLIR
  SOURCES expr_test.cc index_map_test.cc
  USES ingot_dialect MLIRParser)
