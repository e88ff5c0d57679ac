ingot_test(dag_test SOURCES dag_test.cc USES ingot_fusion)
