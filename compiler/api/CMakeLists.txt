ingot_library(ingot_api MLIR
  SOURCES attributes.cc broadcast_pattern.cc compiler.cc graph.cc graph_state.cc named_ops.cc
          structural_ops.cc
  USES ingot_cache ingot_explain)
