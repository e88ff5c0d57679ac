// What passes and emitters ask of an op, in place of a list of ops.
#ifndef INGOT_DIALECTS_INTERFACES_TD
#define INGOT_DIALECTS_INTERFACES_TD

include "mlir/IR/OpBase.td"

def GK_ElementwiseOp : OpInterface<"ElementwiseOp"> {
  let cppNamespace = "::ingot::gk";
  let description = [{
    Operands and the result have one shape: broadcasting is explicit. Integer arithmetic wraps.
    A 16-bit float result may be kept in float32, except that of `gk.cast`.
  }];
  let methods = [InterfaceMethod<"What it computes.", "::ingot::gk::ScalarOp", "getScalarOp">];
}

def GK_ViewOp : OpInterface<"ViewOp"> {
  let cppNamespace = "::ingot::gk";
  let description = [{ Each element of the result is one element of the only operand. }];
  let methods = [InterfaceMethod<
    "The row-major offset in the operand of the element at `offset` in the result.",
    "::ingot::gk::Expr", "sourceOffset", (ins "const ::ingot::gk::Expr&":$offset)>];
}

#endif
