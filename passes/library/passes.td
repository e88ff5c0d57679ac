// The passes that hand ops to a GPU's vendor libraries, or to the runtime.

include "mlir/Pass/PassBase.td"

def CallLibrariesPass : Pass<"gk-call-libraries", "mlir::func::FuncOp"> {
  let summary = "Makes each matrix product of floats a kernel that cuBLASLt or cuDNN runs";
  let description = [{
    Runs before `gk-fuse`, which leaves such kernels as they are. The call takes in the views that
    strides can express, casts that only widen its factors, one bias or added matrix, and a last
    cast back to the type of the factors. Any other factor is first copied into a dense tensor.
    A product of sliding windows is a convolution, whose zero padding the call takes in too.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

def CallAttentionPass : Pass<"gk-call-attention", "mlir::func::FuncOp"> {
  let summary = "Makes each attention that cuDNN can fuse a `gk.routine`";
  let description = [{
    Runs after `gk-simplify`. The queries, keys, values and probabilities must be of one 16-bit
    type, and all sizes static, because cuDNN compiles a kernel for each. The scores may be scaled by
    constants, and then have masks and one bias added that the type holds exactly. Views that strides
    can express are not copied, and neither are grouped heads.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

def CallRoutinesPass : Pass<"gk-call-routines", "mlir::func::FuncOp"> {
  let summary = "Makes each `gk.routine` and `gk.collective` a kernel that the runtime runs";
  let description = [{
    Runs before `gk-fuse`, which leaves such kernels as they are. An operand that is a view is first
    copied into a dense tensor, and so is one state of a loop that becomes another. An
    all-reduce works in place, so it gets a copy of an operand that has other readers.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}
