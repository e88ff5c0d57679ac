ingot_library(ingot_math MLIR
  SOURCES avx512.cc error_function.cc exponential.cc inverse_trigonometric.cc lane_tables.cc
          logarithm.cc power.cc real.cc remainder.cc special_units.cc threefry.cc trigonometric.cc
  USES MLIRArithDialect MLIRLLVMDialect MLIRMathDialect MLIRSCFDialect MLIRVectorDialect)
