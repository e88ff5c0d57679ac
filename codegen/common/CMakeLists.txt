ingot_library(ingot_codegen MLIR
  SOURCES elements.cc evaluator.cc ir.cc loads.cc memory.cc offsets.cc placement.cc scalar_ops.cc
  USES ingot_kernel ingot_math MLIRLLVMDialect)
# Only for runtime/abi.h: generated code needs nothing else from there.
ingot_expose_folder(ingot_codegen PUBLIC runtime)
