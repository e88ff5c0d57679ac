ingot_test(math_test MLIR
  SOURCES functions_test.cc host_function.cc
  USES ingot_math
       MLIRArithToLLVM MLIRControlFlowToLLVM MLIRMathToLLVM MLIRSCFToControlFlow MLIRVectorToLLVM
       MLIRBuiltinToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation MLIRTargetLLVMIRExport
       LLVMOrcJIT LLVMX86CodeGen LLVMX86Desc LLVMX86Info)
