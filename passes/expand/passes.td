// The pass that replaces composites by primitives.
#ifndef INGOT_PASSES_EXPAND_PASSES_TD
#define INGOT_PASSES_EXPAND_PASSES_TD

include "mlir/Pass/PassBase.td"

def ExpandPass : Pass<"gk-expand", "mlir::func::FuncOp"> {
  let summary = "Replaces each composite by its expansion";
  let description = [{
    Runs first, so that every later pass sees primitives only. The expansion is also the shape rule
    of a composite: it is an error if its types are not the declared ones. The new ops inherit the
    location of the composite.

    ```mlir
    %y = gk.composite "Erfc"(%x) : (tensor<8xf16>) -> tensor<8xf16>
    ```
    becomes
    ```mlir
    %0 = gk.cast %x : tensor<8xf16> -> tensor<8xf32>
    %1 = gk.erfc %0 : tensor<8xf32>
    %y = gk.cast %1 : tensor<8xf32> -> tensor<8xf16>
    ```
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

#endif
