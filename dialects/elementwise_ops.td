// Ops that compute each element from the elements at the same position.
#ifndef INGOT_DIALECTS_ELEMENTWISE_OPS_TD
#define INGOT_DIALECTS_ELEMENTWISE_OPS_TD

include "dialects/base.td"
include "dialects/interfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class GK_Elementwise<string name, string text, list<Trait> traits>
    : GK_Op<!tolower(name), [Pure, GK_ElementwiseOp] # traits> {
  let summary = text;
  let extraClassDeclaration = "ScalarOp getScalarOp() { return ScalarOp::" # name # "; }";
}

class GK_Unary<string name, Type type, string text>
    : GK_Elementwise<name, text, [AllTypesMatch<["input", "result"]>]> {
  let arguments = (ins type:$input);
  let results = (outs type:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
}

class GK_Binary<string name, Type type, string text>
    : GK_Elementwise<name, text, [AllTypesMatch<["lhs", "rhs", "result"]>]> {
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs type:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

class GK_Derived<string from, string to, string summary, string element>
    : TypesMatchWith<to # " holds " # summary # " in the shape of " # from, from, to,
                     "::ingot::gk::withElement($_self, " # element # ")">;
class GK_Bools<string from, string to>
    : GK_Derived<from, to, "bools", "::mlir::IntegerType::get($_self.getContext(), 1)">;

class GK_Compare<string name, string text>
    : GK_Elementwise<name, text, [AllTypesMatch<["lhs", "rhs"]>, GK_Bools<"lhs", "result">]> {
  let arguments = (ins GK_RealTensor:$lhs, GK_RealTensor:$rhs);
  let results = (outs GK_BoolTensor:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($lhs)";
}

class GK_Part<string name, string text>
    : GK_Elementwise<name, text, [GK_Derived<"input", "result", "parts",
                                             "::ingot::gk::partOf(::mlir::getElementTypeOrSelf($_self))">]> {
  let arguments = (ins GK_ComplexTensor:$input);
  let results = (outs GK_FloatTensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def GK_AddOp : GK_Binary<"Add", GK_NumberTensor, "a + b">;
def GK_SubOp : GK_Binary<"Sub", GK_NumberTensor, "a - b">;
def GK_MulOp : GK_Binary<"Mul", GK_NumberTensor, "a * b">;
def GK_DivOp : GK_Binary<"Div", GK_NumberTensor,
                         "a / b; for integers toward zero, with a / 0 = 0 and MIN / -1 = MIN">;
def GK_RemOp : GK_Binary<"Rem", GK_NumberTensor,
                         "The remainder with the sign of a; for integers 0 if b is 0">;
def GK_MaxOp : GK_Binary<"Max", GK_RealTensor, "The larger; NaN if either is; either of two zeros">;
def GK_MinOp : GK_Binary<"Min", GK_RealTensor, "The smaller; NaN if either is; either of two zeros">;
def GK_PowOp : GK_Binary<"Pow", GK_FloatTensor, "a to the power b, as C's pow">;
def GK_Atan2Op : GK_Binary<"Atan2", GK_FloatTensor, "The angle of the point (b, a)">;
def GK_AndOp : GK_Binary<"And", GK_BoolTensor, "a and b">;
def GK_OrOp : GK_Binary<"Or", GK_BoolTensor, "a or b">;
def GK_BitandOp : GK_Binary<"Bitand", GK_IntegerTensor, "The bits that both a and b have">;
def GK_ThreefryOp : GK_Binary<"Threefry", GK_WordTensor, "Random bits for counter a and key b"> {
  let description = [{
    Threefry-2x32 with 20 rounds (Salmon and others, 2011). The low half of each is its first word.
  }];
}

def GK_NegOp : GK_Unary<"Neg", GK_NumberTensor, "-a">;
def GK_AbsOp : GK_Unary<"Abs", GK_NumberTensor, "The magnitude of a">;
def GK_NotOp : GK_Unary<"Not", GK_BoolTensor, "not a">;
def GK_CopyOp : GK_Unary<"Copy", GK_Tensor, "a, as a value that gets a buffer of its own">;
def GK_RsqrtOp : GK_Unary<"Rsqrt", GK_FloatTensor, "1 / sqrt(a)">;
foreach name = ["Floor", "Sqrt", "Exp", "Expm1", "Log", "Log1p", "Tanh", "Sin", "Cos", "Asin",
                "Acos", "Atan", "Asinh", "Acosh", "Erf", "Erfc"] in
  def GK_ # name # Op : GK_Unary<name, GK_FloatTensor, "As C's " # !tolower(name)>;

def GK_EqOp : GK_Compare<"Eq", "a == b">;
def GK_NeOp : GK_Compare<"Ne", "a != b, which holds for NaN">;
def GK_LtOp : GK_Compare<"Lt", "a < b">;
def GK_LeOp : GK_Compare<"Le", "a <= b">;

def GK_RealOp : GK_Part<"Real", "The real part">;
def GK_ImagOp : GK_Part<"Imag", "The imaginary part">;

def GK_ComplexOp : GK_Elementwise<"Complex", "a + bi", [
    GK_Derived<"result", "lhs", "parts", "::ingot::gk::partOf(::mlir::getElementTypeOrSelf($_self))">,
    GK_Derived<"result", "rhs", "parts", "::ingot::gk::partOf(::mlir::getElementTypeOrSelf($_self))">]> {
  let arguments = (ins GK_FloatTensor:$lhs, GK_FloatTensor:$rhs);
  let results = (outs GK_ComplexTensor:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

def GK_FmaOp : GK_Elementwise<"Fma", "a * b + c, rounded once",
                              [AllTypesMatch<["a", "b", "c", "result"]>]> {
  let arguments = (ins GK_FloatTensor:$a, GK_FloatTensor:$b, GK_FloatTensor:$c);
  let results = (outs GK_FloatTensor:$result);
  let assemblyFormat = "$a `,` $b `,` $c attr-dict `:` type($result)";
}

def GK_SelectOp : GK_Elementwise<"Select", "`a` where the condition holds, else `b`",
                                 [AllTypesMatch<["a", "b", "result"]>,
                                  GK_Bools<"result", "condition">]> {
  let arguments = (ins GK_BoolTensor:$condition, GK_Tensor:$a, GK_Tensor:$b);
  let results = (outs GK_Tensor:$result);
  let assemblyFormat = "$condition `,` $a `,` $b attr-dict `:` type($result)";
}

def GK_CastOp : GK_Elementwise<"Cast", "Converts to another element type", []> {
  let description = [{
    To a float: the nearest, ties to even. Float to integer: toward zero, saturating, and 0 for
    NaN. Integer to integer: the low bits. To bool: `a != 0`. From bool: 0 or 1.
  }];
  let arguments = (ins GK_RealTensor:$input);
  let results = (outs GK_RealTensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
}

#endif
