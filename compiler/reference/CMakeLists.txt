ingot_library(ingot_reference MLIR
  SOURCES casts.cc compare.cc elementwise.cc functions.cc interpreter.cc layout.cc matmul.cc
          memory.cc nodes.cc program.cc reductions.cc routines.cc sizes.cc
  USES ingot_dialect ingot_runtime)
