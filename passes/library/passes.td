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

def CallRoutinesPass : Pass<"gk-call-routines", "mlir::func::FuncOp"> {
  let summary = "Makes each `gk.routine` a kernel that the runtime runs";
  let description = [{
    Runs before `gk-fuse`, which leaves such kernels as they are. An operand that is a view is first
    copied into a dense tensor, and so is one state of a loop that becomes another.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}
