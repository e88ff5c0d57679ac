/*!
 * \file linear_algebra.cc
 * \brief Factorisations, solutions and determinants of the matrices along the last two axes.
 */
#include "expanders/control.h"
#include "expanders/families.h"
#include "expanders/positions.h"

namespace ingot::expanders {
namespace {

using gk::Routine;

Tensor transposed(const Tensor& x, bool indeed = true) { return indeed ? swapAxes(x, -2, -1) : x; }

Tensor asBatch(const Tensor& x) {
  return reshape(x, {gk::product(extentsBefore(x, -2)), x.extent(-2), x.extent(-1)});
}

/*! \brief The routine's result has those extents for each matrix. */
Tensor forEachMatrix(Routine routine, llvm::ArrayRef<Tensor> operands, llvm::ArrayRef<Expr> each) {
  // The runtime, which checks dynamic sizes, would say so only after the memory is taken.
  constexpr int64_t kMaxRows = 32000;
  operands[0].scope().require(operands[0].extent(-2).asConstant().value_or(0) <= kMaxRows,
                              "a matrix is past the limit of {0} rows", kMaxRows);
  Results batches(llvm::map_range(operands, asBatch));
  Tensor result =
      callRoutine(routine, batches, joined(batches[0].extent(0), each), operands[0].element());
  return reshape(result, joined(extentsBefore(operands[0], -2), each));
}

Tensor onSquares(Routine routine, const Tensor& x) {
  Tensor a = squareMatrices(x, "a");
  return forEachMatrix(routine, a, extentsFrom(a, -2));
}

/*! \brief An upper triangle is a lower one backwards. */
Tensor substitute(Tensor a, Tensor b, bool isLower) {
  Shape batch = broadcastShape(a.scope(), extentsBefore(a, -2), extentsBefore(b, -2));
  a = broadcastTo(a, joined(batch, extentsFrom(a, -2)));
  b = conform(b, resized(b, -2, a.extent(-1)), "b");
  b = broadcastTo(b, joined(batch, extentsFrom(b, -2)));
  if (!isLower) return reverse(substitute(reverse(reverse(a, -1), -2), reverse(b, -2), true), -2);
  return forEachMatrix(Routine::Substitute, {a, b}, extentsFrom(b, -2));
}

Results expandCholesky(const Call& call) {
  bool isUpper = call.options.flag("upper");
  return transposed(onSquares(Routine::Cholesky, transposed(call[0], isUpper)), isUpper);
}

Results expandCholeskyInverse(const Call& call) {
  Tensor factor = transposed(squareMatrices(call[0], "a"), call.options.flag("upper"));
  Expr side = factor.extent(-1);
  Tensor inverse = substitute(
      factor, cast(equal(diagonalNumbers(call.scope, side, side), 0), factor.element()), true);
  return matmul(transposed(inverse), inverse);
}

/*! \brief With a on the right, the transposed problem has it on the left. */
template <bool Solves>
Results expandTriangular(const Call& call) {
  bool isRight = call.options.flag("right_side");
  bool turns = call.options.flag("transpose") != isRight;
  bool isLower = call.options.flag("lower") != turns;
  Tensor a = transposed(squareMatrices(call[0], "a"), turns);
  Tensor b = transposed(call[1], isRight);
  Tensor numbers = diagonalNumbers(call.scope, a.extent(-1), a.extent(-1));
  Tensor y = Solves ? substitute(a, b, isLower)
                    : matmul(where(isLower ? numbers <= 0 : numbers >= 0, a, 0), b);
  return transposed(y, isRight) * call.options.real("alpha");
}

Results expandGram(const Call& call) {
  Tensor a = transposed(call[0], call.options.flag("transpose"));
  return matmul(a, transposed(a)) * call.options.real("alpha");
}

Results expandLq(const Call& call) {
  const Tensor& a = call[0];
  Expr rows = a.extent(a.axis(-2));
  Expr columns = a.extent(-1);
  call.scope.require((columns - rows).asConstant().value_or(0) >= 0,
                     "needs no more rows than columns, not {0}", a.str());
  Tensor both = forEachMatrix(Routine::Orthogonalize, a, {rows, columns + rows});
  return {slice(both, -1, {0, columns}), slice(both, -1, {columns, rows})};
}

Results expandEigh(const Call& call) {
  Tensor a = transposed(squareMatrices(call[0], "a"), !call.options.flag("lower"));
  Expr side = a.extent(-1);
  Tensor both = forEachMatrix(Routine::Eigen, a, {side + 1, side});
  return {pick(both, -2, side), transposed(slice(both, -2, {0, side}))};
}

// LAPACK is given the matrix itself, as by NumPy, so that equal rows cancel exactly.
Results expandInverse(const Call& call) {
  return transposed(onSquares(Routine::Invert, transposed(squareMatrices(call[0], "a"))));
}

Tensor pivotsOf(const Call& call) {
  Tensor a = transposed(squareMatrices(call[0], "a"));
  return forEachMatrix(Routine::Pivots, a, a.extent(-1));
}

Tensor overLast(Combiner combiner, const Tensor& x) {
  return dropAxes(reduce(combiner, x, -1), -1);
}

Results signAndLogOf(const Tensor& pivots) {
  Tensor signs = where(pivots > 0, 1, where(pivots < 0, -1, abs(pivots)));
  return {overLast(Combiner::Prod, signs) + 0.0, overLast(Combiner::Sum, log(abs(pivots)))};
}

/*! \brief A product of the pivots could overflow on its way to an ordinary number. */
Results expandDet(const Call& call) {
  Results parts = signAndLogOf(asFloat64(pivotsOf(call)));
  return parts[0] * exp(parts[1]);
}

Composite onMatrices(llvm::StringRef name, llvm::StringRef summary, Results (*formula)(const Call&),
                     std::vector<Option> options = {}, std::vector<Output> outputs = {{"y", "a"}}) {
  return {.name = name,
          .inputs = {{"a"}},
          .outputs = std::move(outputs),
          .options = std::move(options),
          .summary = summary,
          .formula = formula};
}

}  // namespace

Family linearAlgebra() {
  const Option lower = Option::flag("lower").byDefault(true);
  const Option upper = Option::flag("upper").byDefault(false);
  const Option transpose = Option::flag("transpose").byDefault(false);
  const Option alpha = Option::real("alpha", -INFINITY).byDefault(1.0);
  auto triangular = [&](llvm::StringRef name, llvm::StringRef summary,
                        Results (*formula)(const Call&)) {
    Composite composite =
        onMatrices(name, summary, formula,
                   {lower, transpose, Option::flag("right_side").byDefault(false), alpha});
    composite.inputs.push_back({.name = "b", .typeOf = "a"});
    return composite;
  };
  using In = const Call&;
  return {
      onMatrices("Cholesky",
                 "The triangle L of a = L·Lᵀ, from that triangle of a. Fails the call unless a is "
                 "positive definite",
                 expandCholesky, {upper}),
      onMatrices("CholeskyInverse", "(L·Lᵀ)⁻¹, from such a triangle", expandCholeskyInverse,
                 {upper}),
      triangular("TriangularMatMul", "alpha·op(a)·b or alpha·b·op(a), from one triangle of a",
                 expandTriangular<false>),
      triangular("TriangularSolve",
                 "The same with the inverse of op(a). A zero on its diagonal fails the call",
                 expandTriangular<true>),
      onMatrices("Gram", "alpha·a·aᵀ, or alpha·aᵀ·a", expandGram, {transpose, alpha}),
      onMatrices("LQ", "a = l·q, where l is a lower triangle and the rows of q are orthonormal",
                 expandLq, {}, {{"q", "a"}, {"l", "a"}}),
      onMatrices("Eigh",
                 "The ascending eigenvalues of a symmetric matrix, from one triangle, and the "
                 "eigenvectors as columns",
                 expandEigh, {lower}, {{"values", "a"}, {"vectors", "a"}}),
      onMatrices("Inverse", "a⁻¹. A pivot of zero fails the call", expandInverse),
      onMatrices("Det", "The determinant", expandDet),
      onMatrices("SlogDet", "Its sign, and the logarithm of its size",
                 [](In call) { return signAndLogOf(pivotsOf(call)); }, {},
                 {{"sign", "a"}, {"log", "a"}}),
      onMatrices("SumLogDiag", "Σ log a[i, i]",
                 [](In call) -> Results {
                   return overLast(Combiner::Sum, log(diagonal(squareMatrices(call[0], "a"))));
                 }),
  };
}

}  // namespace ingot::expanders
