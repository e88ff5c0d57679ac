// Passes that make a graph of primitives cheaper.
#ifndef INGOT_PASSES_SIMPLIFY_PASSES_TD
#define INGOT_PASSES_SIMPLIFY_PASSES_TD

include "mlir/Pass/PassBase.td"

def SimplifyPass : Pass<"gk-simplify", "mlir::func::FuncOp"> {
  let summary = "Removes work from a graph and keeps every value";
  let description = [{
    Folds constants, shares common subexpressions, drops dead code, merges views, and moves
    broadcasts and transposes below elementwise ops. A transpose also goes below a reduction, which
    then reads memory in order. NaN, infinities and signed zeros survive, so `x * 1` and `x - 0` go,
    but `x * 0` and `x + 0` stay.

    ```mlir
    %0 = gk.broadcast %x : tensor<1x8xf32> -> tensor<64x8xf32>
    %1 = gk.exp %0 : tensor<64x8xf32>
    // becomes
    %0 = gk.exp %x : tensor<1x8xf32>
    %1 = gk.broadcast %0 : tensor<1x8xf32> -> tensor<64x8xf32>
    ```

    What a removed op required of dynamic sizes is forgotten, so record that first.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

def ContractPass : Pass<"gk-contract", "mlir::func::FuncOp"> {
  let summary = "Trades the last bit of a result for a cheaper instruction";
  let description = [{
    First, `x / c` becomes `x * (1 / c)` for a float32 or float64 constant with `|c| >= 1` and a
    normal reciprocal. A quotient on its way to a floor, a remainder, a comparison, a cast to an
    integer or an inverse sine or cosine is marked `gk.exact` instead, and stays a division in
    kernels too. Then a sum or difference with a float product that has no other use becomes
    `gk.fma`.

    Runs after `gk-simplify` and before fusion. Fusion may compute a product twice, and if one copy
    were contracted and the other not, `x * s - max(x * s)` would miss zero.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

#endif
