ingot_library(ingot_host MLIR SOURCES registration.cc
  USES ingot_attention ingot_expand ingot_fusion ingot_layout ingot_library_calls ingot_shard
       ingot_simplify)

# libingot_mlir.a: the same objects in one archive, which a host links with its own MLIR.
set(parts dialect kernel expanders expand simplify estimate layout shard attention fusion
          library_calls host)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:ingot_\\0>")
add_library(ingot_mlir_archive STATIC ${parts})
set_target_properties(ingot_mlir_archive PROPERTIES OUTPUT_NAME ingot_mlir EXPORT_NAME mlir
                      LINKER_LANGUAGE CXX)
target_include_directories(ingot_mlir_archive INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/passes/include> $<INSTALL_INTERFACE:include>)
add_library(Ingot::mlir ALIAS ingot_mlir_archive)
target_link_libraries(ingot_mlir_archive INTERFACE MLIRIR MLIRPass MLIRFuncDialect MLIRTransforms
                      MLIRInferTypeOpInterface MLIRSideEffectInterfaces)
