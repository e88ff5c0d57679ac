ingot_library(ingot_measure
  SOURCES arena.cc copy.cc device_workload.cc workload.cc
  USES ingot_runtime ingot_tensors ingot_timer)

ingot_library(ingot_calibration MLIR
  SOURCES calibration.cc probes.cc
  USES ingot_compiler ingot_estimate ingot_import ingot_measure)
