// The gk dialect, its attributes and its type constraints.
#ifndef INGOT_DIALECTS_BASE_TD
#define INGOT_DIALECTS_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def GK_Dialect : Dialect {
  let name = "gk";
  let cppNamespace = "::ingot::gk";
  let summary = "Tensor graphs of primitives, composites and fused kernels";
  let description = [{
    A graph is one `func.func` of pure ops on dense, row-major tensors. Arguments and results
    carry their names in `gk.name`. A result with `gk.updates = N` is written over argument N.
    Signless integers are signed, and `i1` is bool. `gk.mesh` and `gk.sharding` split a graph
    among ranks, as dialects/mesh.h describes.
  }];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
}

class GK_Enum<string name, string summary, list<string> cases>
    : I32EnumAttr<name, summary,
                  !foreach(i, !range(cases), I32EnumAttrCase<cases[i], i, !tolower(cases[i])>)> {
  let cppNamespace = "::ingot::gk";
}

// Each case is the mnemonic of its op.
def GK_ScalarOp : GK_Enum<"ScalarOp", "what an elementwise op computes", [
  "Add", "Sub", "Mul", "Div", "Rem", "Max", "Min", "Pow", "Atan2", "Fma", "Neg", "Abs", "Floor",
  "Sqrt", "Rsqrt", "Exp", "Expm1", "Log", "Log1p", "Tanh", "Sin", "Cos", "Asin", "Acos", "Atan",
  "Asinh", "Acosh", "Erf", "Erfc", "Eq", "Ne", "Lt", "Le", "And", "Or", "Not", "Select", "Cast",
  "Real", "Imag", "Complex", "Copy", "Threefry", "Bitand"]>;

def GK_Combiner : GK_Enum<"Combiner", "how elements are combined", ["Sum", "Prod", "Max", "Min"]>;

def GK_Skeleton : GK_Enum<"Skeleton", "the loop structure of a kernel", [
  "Loop", "Transpose", "Row", "Column", "Contraction", "Scan", "Scatter", "RowColumn",
  "Attention", "Library"]>;

def GK_Routine : GK_Enum<"Routine", "what the runtime or a vendor library computes", [
  "MatMul", "Convolution", "Append", "Attention", "Sort", "Order", "SparseProduct", "Suppress",
  "Cholesky", "Substitute", "Invert", "Pivots", "Orthogonalize", "Eigen", "Reinterpret", "Collect",
  "AllReduce", "AllGather", "ReduceScatter", "AllToAll", "Halo", "Wait", "Measure", "Check",
  "Carry", "While", "Repeat"]>;

def GK_SizesAttr : AttrDef<GK_Dialect, "Sizes"> {
  let mnemonic = "sizes";
  let summary = "One expression over named sizes for each axis";
  let description = [{
    The encoding of every tensor type with a dynamic extent, and of no other:
    `tensor<?x768xf32, #gk.sizes<[batch * seq, 768]>>`. Besides `+`, `-` and `*`, an expression
    may use `floordiv`, `mod`, `min`, `max` and `broadcast`, each with two arguments.
  }];
  let parameters = (ins AttrOrTypeParameter<"::llvm::ArrayRef<::ingot::gk::Expr>", "">:$values);
  let genStorageClass = 0;
  let genAccessors = 0;
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{ ::llvm::ArrayRef<Expr> getValues() const; }];
}

def GK_ScheduleAttr : AttrDef<GK_Dialect, "Schedule"> {
  let mnemonic = "schedule";
  let summary = "How a kernel is to be emitted";
  let description = [{
    `lanes` elements are computed at once, and a task covers about `grain` of them. With `split`,
    several tasks share one reduction and a later phase merges their parts. With `stream`, large
    results are stored past the cache. On a GPU, a task is a block of threads, and `team` of those
    share the terms of a reduction or a scan.
  }];
  let parameters = (ins EnumParameter<GK_Skeleton>:$skeleton, "int64_t":$lanes, "int64_t":$grain,
                        DefaultValuedParameter<"bool", "false">:$split,
                        DefaultValuedParameter<"bool", "false">:$stream,
                        DefaultValuedParameter<"int64_t", "0">:$team);
  let assemblyFormat = "`<` $skeleton `,` struct($lanes, $grain, $split, $stream, $team) `>`";
  let genVerifyDecl = 1;
}

class GK_TensorOf<string test, string summary>
    : Type<And<[CPred<"::ingot::gk::isTensor($_self)">, CPred<test>]>,
           "gk tensor" # summary, "::mlir::RankedTensorType">;
class GK_ElementIs<string test, string summary>
    : GK_TensorOf<"::ingot::gk::" # test # "(::mlir::getElementTypeOrSelf($_self))",
                  " of " # summary>;

def GK_Tensor : GK_TensorOf<"true", "">;
def GK_FloatTensor : GK_ElementIs<"isFloat", "floats">;
def GK_IntegerTensor : GK_ElementIs<"isInteger", "integers">;
def GK_WordTensor : GK_TensorOf<"::mlir::getElementTypeOrSelf($_self).isUnsignedInteger(64)",
                                " of uint64">;
def GK_NumberTensor : GK_ElementIs<"isNumber", "floats or integers">;
def GK_RealTensor : GK_ElementIs<"isReal", "floats, integers or bools">;
def GK_BoolTensor : GK_ElementIs<"isBool", "bools">;
def GK_ComplexTensor : GK_ElementIs<"isComplex", "complex numbers">;

class GK_Op<string mnemonic, list<Trait> traits = []> : Op<GK_Dialect, mnemonic, traits>;

#endif
