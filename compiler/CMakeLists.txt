add_subdirectory(import)
add_subdirectory(reference)
add_subdirectory(tensors)
add_subdirectory(check)
add_subdirectory(requests)
add_subdirectory(explain)
add_subdirectory(tune)
add_subdirectory(cache)
add_subdirectory(api)

ingot_library(ingot_compiler MLIR
  SOURCES code_library.cc grids.cc index_limits.cc launches.cc llvm_code.cc machine_code.cc
          machine_file.cc memory_plan.cc module_parts.cc pipeline.cc progress.cc signature.cc
          size_program.cc target.cc weights.cc
  USES ingot_attention ingot_cpu ingot_expand ingot_fusion ingot_gpu ingot_import ingot_layout
       ingot_library_calls ingot_runtime ingot_shard ingot_simplify ingot_weights)
