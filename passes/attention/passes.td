// Passes that prepare attention for a CPU.

include "mlir/Pass/PassBase.td"

def FindAttentionPass : Pass<"gk-find-attention", "mlir::func::FuncOp"> {
  let summary = "Makes a `gk.attend` of each softmax between two matrix products";
  let description = [{
    Runs after `gk-simplify`. It looks only at the softmax and at what follows: casts, a guard
    against NaN, and the second product. The scores may be any elementwise function of the first
    product, so scales, masks and biases need no pattern: `gk-fuse` takes them in as it finds them.
    A softmax that something else reads too stays as it is.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

def GrowCachesPass : Pass<"gk-grow-caches", "mlir::func::FuncOp"> {
  let summary = "Lets the keys and values of attention grow in the caller's buffer";
  let description = [{
    A cache is an input of dynamic length that is only extended, returned and attended to. Its
    concatenation becomes the routine `append`, whose result has `spare rows` more along the axis.
    That size is 0 unless a call passes both as the first rows of one larger buffer.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}
