// Passes that choose the layouts and the types of a whole graph.

include "mlir/Pass/PassBase.td"

def ChannelsLastPass : Pass<"gk-channels-last", "mlir::func::FuncOp"> {
  let summary = "Moves the channels of each `Conv` last, if the estimator expects that to be faster";
  let description = [{
    Runs before `gk-expand`. The layout spreads from a convolution through elementwise ops, padding,
    slices, windows and reductions, so tensors are transposed only where they enter or leave all
    that. The choice is one for the graph: the convolutions must save more than those transposes take.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

def MultiplyBytesPass : Pass<"gk-multiply-bytes", "mlir::func::FuncOp"> {
  let summary = "Makes each int32 product of widened uint8 and int8 a `bytewise` one";
  let description = [{
    Four steps of the depth become one word of each factor, which a dot-product instruction takes.
    The depth is padded with zeros to a multiple of four. It is for x86-64 alone.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

def SumVectorProductsPass : Pass<"gk-sum-vector-products", "mlir::func::FuncOp"> {
  let summary = "Makes each product of a vector and an unpacked matrix a sum of elementwise products";
  let description = [{
    Such a product uses each element of the matrix once, so it is bound by memory. A reduction reads
    the matrix in order, where a register tile would read narrow panels or transpose them first. It
    is for a CPU, and leaves the scores of attention alone.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

def LowerPrecisionPass : Pass<"gk-lower-precision", "mlir::func::FuncOp"> {
  let summary = "Rounds both factors of each float32 product with a weight to 16 bits";
  let description = [{
    The rounding goes above views and padding, so that the factors can be stored in 16 bits. The
    sums, and all other ops, stay float32.
  }];
  let options = [Option<"element", "element", "std::string", [{"bfloat16"}], "bfloat16 or float16">];
  let dependentDialects = ["ingot::gk::GKDialect"];
}
