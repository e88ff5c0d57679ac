ingot_library(ingot_gpu MLIR
  SOURCES contraction_skeleton.cc grid_entry.cc kernel_emitter.cc loop_skeleton.cc lowering.cc
          merge.cc nest.cc ptx.cc reduction_skeleton.cc scan_skeleton.cc scatter_skeleton.cc
          simulation.cc spots.cc stores.cc team.cc team_sweeps.cc threads.cc transpose_skeleton.cc
  USES ingot_codegen MLIRGPUDialect MLIRGPUToNVVMTransforms MLIRNVVMToLLVMIRTranslation
       LLVMNVPTXCodeGen LLVMNVPTXDesc LLVMNVPTXInfo LLVMScalarOpts LLVMTransformUtils)
