ingot_library(ingot_measure
  SOURCES arena.cc copy.cc timer.cc workload.cc
  USES ingot_runtime ingot_tensors)
