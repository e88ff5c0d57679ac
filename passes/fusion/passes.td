// The passes that turn primitives into scheduled kernels.
include "mlir/Pass/PassBase.td"

def FusePass : Pass<"gk-fuse", "mlir::func::FuncOp"> {
  let summary = "Groups primitives into kernels";
  let description = [{
    Merges neighbouring groups, and groups that read the same tensor, in order of the time that the
    estimator expects each merge to save. Views and constants are copied into every kernel that
    reads them, and so are the ops of a value that is quicker to compute again than to store.
    Afterwards each result of the graph is a result of a kernel.
  }];
  let options = [
    Option<"merge", "merge", "bool", "true", "Without it, each op becomes a kernel of its own">,
    Option<"recompute", "recompute", "bool", "true", "Lets several kernels compute the same op">,
    Option<"explain", "explain", "bool", "false", "Records the `reasons` of each kernel">,
    ];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

def OrderUpdatesPass : Pass<"gk-order-updates", "mlir::func::FuncOp"> {
  let summary = "Makes it safe to store each updating result straight over its input";
  let description = [{
    Runs after `gk-fuse`. Moves the kernels that read an input ahead of the one that overwrites it.
    Where no order will do, as for `x = x + reversed(x)`, a last kernel copies the new value.
  }];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

def SchedulePass : Pass<"gk-schedule", "mlir::func::FuncOp"> {
  let summary = "Gives each kernel a schedule, and the time predicted for it";
  let description = [{ A kernel that has a schedule keeps it, so that a test can force one. }];
  let options = [ListOption<"ranks", "ranks", "int64_t",
                            "Each kernel's place in the estimator's ranking; the last repeats">];
  let dependentDialects = ["ingot::gk::GKDialect"];
}

def FuseParallelPass : Pass<"gk-fuse-parallel", "mlir::func::FuncOp"> {
  let summary = "Packs independent kernels into one launch";
  let description = [{
    Runs after `gk-order-updates` and `gk-schedule`. Each kernel joins the earliest launch that its
    operands allow, unless results that later kernels read would then leave the cache. Members that
    differ only in their outermost extent take the schedule of the costliest, and share its code.
  }];
  let options = [Option<"explain", "explain", "bool", "false", "Records why launches stay `apart`">];
  let dependentDialects = ["ingot::gk::GKDialect"];
}
