// The pass that hands products to a GPU's vendor libraries.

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
