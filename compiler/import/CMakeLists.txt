find_package(nlohmann_json 3.11 REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

ingot_library(ingot_import MLIR
  SOURCES diagnostics.cc graph_rules.cc
          json_composite_ops.cc json_description.cc json_elementwise_ops.cc
          json_importer.cc json_movement_ops.cc json_ops.cc json_order.cc json_reduction_ops.cc
          json_size_formula.cc json_sizes.cc load.cc mlir_importer.cc named_sizes.cc
          result_names.cc sharding.cc
          onnx/attention_ops.cc onnx/control_ops.cc onnx/elementwise_ops.cc onnx/image_ops.cc
          onnx/importer.cc onnx/indexing_ops.cc onnx/known_values.cc onnx/loss_ops.cc
          onnx/messages.cc onnx/node.cc onnx/normalization_ops.cc onnx/order.cc onnx/ordering_ops.cc
          onnx/product_ops.cc onnx/quantized_ops.cc onnx/recurrent_ops.cc onnx/reduction_ops.cc
          onnx/resize_ops.cc onnx/run_time_shapes.cc onnx/scatter_ops.cc onnx/shape_ops.cc
          onnx/signal_ops.cc onnx/size_facts.cc onnx/size_samples.cc onnx/streaming_ops.cc
          onnx/support.cc onnx/training_ops.cc onnx/walker.cc onnx/weights.cc onnx/window_ops.cc
  USES ingot_expanders MLIRParser)
target_include_directories(ingot_import SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(ingot_import PRIVATE nlohmann_json::nlohmann_json)
