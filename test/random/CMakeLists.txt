ingot_test(random_test MLIR
  SOURCES generator.cc minimise.cc motifs.cc random_test.cc sharded_test.cc sketch.cc trial.cc
  USES ingot_check)
target_compile_definitions(random_test PRIVATE INGOT_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/Inputs")
