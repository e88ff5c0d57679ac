ingot_test(memory_plan_test MLIR SOURCES memory_plan_test.cc USES ingot_compiler)
ingot_test(cache_test MLIR SOURCES store_test.cc ../runtime/plans.cc USES ingot_cache)
