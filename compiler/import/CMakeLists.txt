find_package(nlohmann_json 3.11 REQUIRED)

ingot_library(ingot_import MLIR
  SOURCES diagnostics.cc graph_rules.cc
          json_composite_ops.cc json_description.cc json_elementwise_ops.cc
          json_importer.cc json_movement_ops.cc json_ops.cc json_order.cc json_reduction_ops.cc
          json_size_formula.cc json_sizes.cc load.cc mlir_importer.cc named_sizes.cc
          result_names.cc
  USES ingot_expanders MLIRParser)
target_link_libraries(ingot_import PRIVATE nlohmann_json::nlohmann_json)
