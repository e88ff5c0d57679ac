ingot_library(ingot_codegen MLIR
  SOURCES elements.cc emitted_kernel.cc evaluator.cc ir.cc loads.cc lowering.cc memory.cc offsets.cc
          placement.cc reductions.cc scalar_ops.cc thread_loads.cc
  USES ingot_kernel ingot_math MLIRLLVMDialect MLIRArithToLLVM MLIRControlFlowToLLVM MLIRMathToLLVM
       MLIRSCFToControlFlow MLIRVectorToLLVM MLIRBuiltinToLLVMIRTranslation
       MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport LLVMFrontendOpenMP LLVMTarget)
# Only for runtime/abi.h: generated code needs nothing else from there.
ingot_expose_folder(ingot_codegen PUBLIC runtime)
