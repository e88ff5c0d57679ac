ingot_library(ingot_estimate MLIR
  SOURCES collectives.cc cpu_loops.cc cpu_model.cc cpu_nest.cc cpu_products.cc cpu_reductions.cc
          estimator.cc gpu_model.cc gpu_schedules.cc instructions.cc profile.cc scheduler.cc traffic.cc
  USES ingot_kernel)
