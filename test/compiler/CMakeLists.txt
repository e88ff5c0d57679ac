ingot_test(memory_plan_test MLIR SOURCES memory_plan_test.cc USES ingot_compiler)
