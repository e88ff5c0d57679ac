// Every op of the gk dialect but the elementwise ones.
#ifndef INGOT_DIALECTS_OPS_TD
#define INGOT_DIALECTS_OPS_TD

include "dialects/elementwise_ops.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"

// An op with one result, whose verifier checks it against the operands.
class GK_Primitive<string mnemonic, list<Trait> traits = []> : GK_Op<mnemonic, [Pure] # traits> {
  let results = (outs GK_Tensor:$result);
  let hasVerifier = 1;
}

class GK_View<string mnemonic, dag attributes, string syntax>
    : GK_Primitive<mnemonic, [DeclareOpInterfaceMethods<GK_ViewOp>]> {
  let arguments = !con((ins GK_Tensor:$input), attributes);
  let assemblyFormat = "$input " # syntax # " attr-dict `:` type($input) `->` type($result)";
}

def GK_Resource : ElementsAttrBase<CPred<"::llvm::isa<::mlir::DenseResourceElementsAttr>($_self)">,
                                   "dense resource"> {
  let storageType = "::mlir::DenseResourceElementsAttr";
  let returnType = storageType;
}

def GK_ConstantOp : GK_Primitive<"constant"> {
  let summary = "A tensor filled with one float, integer or bool of its element type";
  let arguments = (ins TypedAttrInterface:$value);
  let assemblyFormat = "`(` $value `)` attr-dict `:` type($result)";
}

def GK_WeightOp : GK_Primitive<"weight"> {
  let summary = "A constant tensor whose elements lie outside the IR, in row-major order";
  let arguments = (ins GK_Resource:$value);
  let assemblyFormat = "`(` $value `)` attr-dict `:` type($result)";
}

def GK_IotaOp : GK_Primitive<"iota"> {
  let summary = "Each element is its own position along an axis, as an `i64`";
  let arguments = (ins I64Attr:$axis);
  let assemblyFormat = "`axis` $axis attr-dict `:` type($result)";
}

def GK_ExtentOp : GK_Primitive<"extent"> {
  let summary = "A tensor filled with the value of one size expression, as an `i64`";
  let arguments = (ins GK_SizesAttr:$value);
  let assemblyFormat = "custom<Sizes>($value) attr-dict `:` type($result)";
}

def GK_BroadcastOp : GK_View<"broadcast", (ins), ""> {
  let summary = "Repeats the axes of extent 1, keeping the rank";
  let description = [{ A dynamic extent that differs from the result's must be it, or 1, at run time. }];
}

def GK_ReshapeOp : GK_View<"reshape", (ins), ""> {
  let summary = "The same elements in another shape";
}

def GK_TransposeOp : GK_View<"transpose", (ins DenseI64ArrayAttr:$permutation), "$permutation"> {
  let summary = "Axis i of the result is axis `permutation[i]` of the operand";
}

def GK_SliceOp : GK_View<"slice", (ins GK_SizesAttr:$starts, DenseI64ArrayAttr:$steps),
                         "`from` custom<Sizes>($starts) `by` $steps"> {
  let summary = "Element i of each axis is element `start + i * step`; steps may be negative";
}

def GK_WindowOp : GK_View<"window", (ins I64Attr:$axis, I64Attr:$step, I64Attr:$dilation),
                          "`axis` $axis `step` $step `dilation` $dilation"> {
  let summary = "Replaces an axis by two: sliding windows, and the positions in each";
  let description = [{
    Position j of window i is element `i * step + j * dilation`. Pooling is a reduction of windows,
    and convolution a matrix product of them.
  }];
}

def GK_ConcatOp : GK_Primitive<"concat"> {
  let summary = "Joins tensors along an axis; with constants, it pads";
  let arguments = (ins Variadic<GK_Tensor>:$inputs, I64Attr:$axis);
  let assemblyFormat = "$inputs `axis` $axis attr-dict `:` type($inputs) `->` type($result)";
}

def GK_GatherOp : GK_Primitive<"gather"> {
  let summary = "The shape of `indices` replaces an axis; an index outside it fails the call";
  let arguments = (ins GK_Tensor:$input, GK_IntegerTensor:$indices, I64Attr:$axis);
  let assemblyFormat =
      "$input `[` $indices `]` `axis` $axis attr-dict `:` functional-type(operands, results)";
}

def GK_ScatterOp : GK_Primitive<"scatter"> {
  let summary = "Combines row i of `updates` into row `indices[i]` of `input`, in order of i";
  let description = [{
    `input` is [R, C], `indices` [N] and `updates` [N, C]. An index outside [0, R) fails the call.
    16-bit floats must be widened first, so that sums are kept in float32.
  }];
  let arguments = (ins GK_Combiner:$combiner, GK_NumberTensor:$input, GK_IntegerTensor:$indices,
                       GK_NumberTensor:$updates);
  let assemblyFormat = [{
    $combiner $input `[` $indices `]` `,` $updates attr-dict `:` functional-type(operands, results)
  }];
}

def GK_ReduceOp : GK_Primitive<"reduce"> {
  let summary = "Combines the elements along ascending `axes`, which stay with extent 1";
  let description = [{
    `max` and `min` keep NaN, and are the only combiners for bools. No elements give 0, 1, or the
    lowest or the highest value of the type, which for floats is an infinity.
  }];
  let arguments = (ins GK_Combiner:$combiner, GK_RealTensor:$input, DenseI64ArrayAttr:$axes);
  let assemblyFormat = "$combiner $input `over` $axes attr-dict `:` type($input) `->` type($result)";
}

def GK_ScanOp : GK_Primitive<"scan"> {
  let summary = "Element i combines elements 0 to i along an axis";
  let arguments = (ins GK_Combiner:$combiner, GK_NumberTensor:$input, I64Attr:$axis);
  let assemblyFormat = "$combiner $input `axis` $axis attr-dict `:` type($input) `->` type($result)";
}

def GK_MatMulOp : GK_Primitive<"matmul"> {
  let summary = "[B, M, K] times [B, K, N], summed in at least float32";
  let description = [{
    With `bytewise`, each `i32` of `lhs` stands for four `uint8` terms, and each of `rhs` for four
    `int8` ones, as a processor's dot-product instruction takes them.
  }];
  let arguments = (ins GK_NumberTensor:$lhs, GK_NumberTensor:$rhs, UnitAttr:$bytewise);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` functional-type(operands, results)";
}

def GK_AttendOp : GK_Primitive<"attend"> {
  let summary = "The softmax of `scores` [N, H, M, T] along T, times `values` [N, H, T, E]";
  let description = [{
    The result is [N, M, H, E], and all three are float32. The probabilities are first rounded to
    the type `rounding`, if there is one, and with `zeroes_nan` those that are NaN count as 0. One
    kernel can hold this op and the matrix product that the scores come from.
  }];
  let arguments = (ins GK_FloatTensor:$scores, GK_FloatTensor:$values, UnitAttr:$zeroes_nan,
                       OptionalAttr<TypeAttr>:$rounding);
  let assemblyFormat = "$scores `,` $values attr-dict `:` functional-type(operands, results)";
}

def GK_RoutineOp : GK_Op<"routine", [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "A step that the runtime takes itself, between kernels";
  let description = [{
    F is float32 or float64, and T that or an integer of 32 or 64 bits.

    - `attention`, which only the compiler makes: cuDNN's, of queries, keys, values and perhaps a
      bias. `sizes` are the fields of `AttentionSizes` in runtime/gpu/library_call.h.
    - `sort`: each row of T[R, N], ascending or `descending`. NaN is the largest.
    - `order`: the first K positions in that order, as i64[R, K]. Of equal elements, the first wins.
    - `sparseproduct`: a CSR matrix, as F[Z], columns [Z] and offsets [R + 1], times F[C, W].
    - `suppress`: which of the boxes F[B, N, 4], as low and high corners, overlap no earlier kept one
      by more than F[1], until i64[1] are kept.
    - `cholesky`, `invert`: of each matrix of F[B, N, N]. The first reads and gives lower triangles.
    - `substitute`: solves the lower triangle of F[B, N, N] for F[B, N, M].
    - `pivots`: F[B, N] whose product is the determinant.
    - `orthogonalize`: for A [B, M, N] = L·Q, Q and then L in each row: [B, M, N + M].
    - `eigen`: the eigenvectors of a lower triangle as rows, and then the values: [B, N + 1, N].
    - `reinterpret`: the same bytes in another type and shape.
    - `collect`: in a loop, writes [W] to row i64[1] of its result [N, W], and keeps the other rows.

    The rest are *barriers*: every op stays on its side of one.

    - `measure`: the elements of i64[N] become the values of the N names in `sizes`, for later ops.
      A negative one fails the call with `complaint`.
    - `check`: fails the call with `complaint` unless an i1[1] holds.
    - `carry`: a state of the next loop, which starts as the operand.
    - `while`: goes on after the matching `repeat` if its state, an i1[1], is false.
    - `repeat`: takes the `while`, its states, and then the next value of each, and goes back. Of
      the values in between, only those of `collect` may be used after it.
  }];
  let arguments = (ins GK_Routine:$routine, Variadic<GK_RealTensor>:$inputs, UnitAttr:$descending,
                       OptionalAttr<GK_SizesAttr>:$sizes, OptionalAttr<StrAttr>:$complaint);
  let results = (outs GK_RealTensor:$result);
  let assemblyFormat = "$routine `(` $inputs `)` attr-dict `:` functional-type($inputs, $result)";
  let hasVerifier = 1;
}

def GK_CollectiveOp : GK_Op<"collective", [MemoryEffects<[MemWrite]>]> {
  let summary = "An exchange among the ranks that differ only along one axis of the mesh";
  let description = [{
    Every tensor is a vector. `sent` and `received` count elements for each of those ranks, whose
    parts lie in that order. It is a barrier, so all ranks come to their collectives in one order.

    - `allreduce`: combines each operand with those of the other ranks. All of them travel as one
      message. If it is `pending`, only a `wait` may use the results.
    - `wait`: the results of a pending `allreduce`, once they have arrived.
    - `allgather`: the operands of all ranks.
    - `reducescatter`: this rank's part of the combined operands.
    - `alltoall`, `halo`: the parts that the ranks have for this one. In a `halo`, they are the
      edges of their shares, and most are empty.
  }];
  let arguments = (ins GK_Routine:$routine, Variadic<GK_Tensor>:$inputs, I64Attr:$axis,
                       OptionalAttr<GK_Combiner>:$combiner, OptionalAttr<GK_SizesAttr>:$sent,
                       OptionalAttr<GK_SizesAttr>:$received, UnitAttr:$pending);
  let results = (outs Variadic<GK_Tensor>:$outputs);
  let assemblyFormat = [{
    $routine ($combiner^)? `(` $inputs `)` `over` $axis attr-dict `:`
    functional-type($inputs, $outputs)
  }];
  let hasVerifier = 1;
}

def GK_CompositeOp : GK_Op<"composite", [Pure]> {
  let summary = "A named op whose meaning and result types are those of its expansion";
  let arguments = (ins StrAttr:$callee, Variadic<GK_Tensor>:$inputs,
                       DefaultValuedAttr<DictionaryAttr, "{}">:$options);
  let results = (outs Variadic<GK_Tensor>:$outputs);
  let assemblyFormat =
      "$callee `(` $inputs `)` (`with` $options^)? attr-dict `:` functional-type($inputs, $outputs)";
}

def GK_KernelOp : GK_Op<"kernel", [Pure, IsolatedFromAbove, SingleBlock]> {
  let summary = "Primitives that are compiled together, reading the operands and storing the results";
  let description = [{
    `schedules` has one entry for each nest of loops. A `joined` kernel runs in the same launch as
    the one before it, and `micros` is its part of that launch's predicted time. Kernels with the
    same `code` number differ only in their outermost extent, and are compiled once.

    On request, `reasons` says for each operand why the kernel loads it rather than computes it (an
    empty string for an input of the graph), and `apart` why it did not join the launch before it.

    A kernel with a `routine` is a call of a library, which its body only describes. The operands of
    a product are its two factors and at most one term to add. `geometry` is as follows.

    - `matmul`: B, M, N, K; for each factor its first element, the stride of its batch, that of its
      rows or columns, and 1 if the latter; then 0 for no term, 1 for a bias or 2 for a matrix.
    - `convolution`: N, C, filters, groups, 1 if channels are last, 1 for a bias; then for H and
      for W the extent of the image, the filter and the result, the padding, stride and dilation.
    - `append`, whose operands are a cache and its new rows: the axis; the product of the extents
      before it; and for each of those the bytes of the cache, of the new rows and of the result.
    - Any other has none, and its body is one `gk.routine` or `gk.collective`.
  }];
  let arguments = (ins Variadic<GK_Tensor>:$inputs,
                       OptionalAttr<TypedArrayAttrBase<GK_ScheduleAttr, "schedules">>:$schedules,
                       OptionalAttr<F32Attr>:$micros, UnitAttr:$joined, OptionalAttr<I64Attr>:$code,
                       OptionalAttr<StrArrayAttr>:$reasons, OptionalAttr<StrAttr>:$apart,
                       OptionalAttr<GK_Routine>:$routine, OptionalAttr<GK_SizesAttr>:$geometry);
  let results = (outs Variadic<GK_Tensor>:$outputs);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "`(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs) $region";
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /*! \brief The values of the body that become the results. */
    ::mlir::OperandRange getStoredValues();
  }];
}

def GK_YieldOp : GK_Op<"yield", [Pure, Terminator, HasParent<"KernelOp">]> {
  let summary = "Names the values that a kernel stores";
  let arguments = (ins Variadic<GK_Tensor>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
}

#endif
