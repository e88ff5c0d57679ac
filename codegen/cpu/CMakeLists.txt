ingot_library(ingot_cpu MLIR
  SOURCES aarch64.cc attention_skeleton.cc column_skeleton.cc contraction_skeleton.cc
          cross_reductions.cc factors.cc full_masks.cc image.cc kernel_emitter.cc line_joiner.cc
          loop_skeleton.cc loops.cc machine.cc nest.cc prefetch.cc register_tile.cc row_skeleton.cc
          row_sweeps.cc scan_skeleton.cc scatter_skeleton.cc stencil_loops.cc stores.cc tile.cc tiny_rows.cc
          transpose_skeleton.cc
  USES ingot_codegen LLVMX86CodeGen LLVMX86Desc LLVMX86Info LLVMAArch64CodeGen LLVMAArch64Desc
       LLVMAArch64Info LLVMJITLink LLVMScalarOpts LLVMTransformUtils)
