ingot_library(ingot_commands MLIR
  SOURCES bench.cc bench_report.cc calibrate.cc check.cc compile.cc explain.cc messages.cc ops.cc
          progress_line.cc requests.cc run.cc sharding.cc source.cc summary.cc
  USES ingot_cache ingot_calibration ingot_check ingot_compiler ingot_dialect ingot_expanders
       ingot_explain ingot_graph_files ingot_import ingot_measure ingot_requests ingot_runtime
       ingot_tensors)
