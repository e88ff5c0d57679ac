ingot_library(ingot_math MLIR
  SOURCES error_function.cc exponential.cc inverse_trigonometric.cc logarithm.cc power.cc real.cc
          remainder.cc special_units.cc trigonometric.cc
  USES MLIRArithDialect MLIRLLVMDialect MLIRMathDialect MLIRSCFDialect MLIRVectorDialect)
