ingot_test(interpreter_test MLIR
  SOURCES bounds_test.cc elementwise_test.cc example.cc movement_test.cc reduction_test.cc
  USES ingot_reference MLIRParser)

ingot_test(check_test MLIR
  SOURCES check_test.cc example.cc
  USES ingot_check MLIRParser)
