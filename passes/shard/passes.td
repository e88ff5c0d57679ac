// The pass that splits a graph among ranks.

include "mlir/Pass/PassBase.td"

def ShardPass : Pass<"gk-shard", "mlir::func::FuncOp"> {
  let summary = "Replaces a graph that has a `gk.mesh` by the part of one rank";
  let description = [{
    Runs on simplified primitives. It spreads the splits that `gk.sharding` asks for over all ops,
    and puts a `gk.collective` wherever a rank needs elements that others hold. Afterwards every
    type is that of the rank's own share, and independent all-reduces are in buckets.
  }];
  let options = [
    Option<"rank", "rank", "int64_t", "0", "Whose part to keep">,
    Option<"merge", "merge", "bool", "true", "Lets independent all-reduces share a bucket">
  ];
  let dependentDialects = ["ingot::gk::GKDialect"];
}
