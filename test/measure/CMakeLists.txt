ingot_test(measure_test SOURCES copy_test.cc USES ingot_measure)
