# These see only what an installed Ingot offers.
ingot_test(c_api_test SOURCES calls_test.cc hosts_test.cc loading_test.cc
  USES Ingot::compiler Ingot::runtime Threads::Threads)
ingot_test(cpp_api_test SOURCES composite_test.cc graph_test.cc USES Ingot::compiler Ingot::runtime)
