/*!
 * \file sparse_matrices.cc
 * \brief CSR matrices, as their `indptr`, their `indices` and their `values`.
 *
 * The operands and attributes of the ops whose names start with CSR or COO are AKG's.
 */
#include "expanders/control.h"
#include "expanders/families.h"
#include "expanders/positions.h"
#include "expanders/sparse.h"

namespace ingot::expanders {
namespace {

Expr rowCount(const Tensor& indptr) {
  requireRank(indptr, 1, "indptr");
  return indptr.extent(0) - 1;
}

/*! \brief The row of each entry. */
Tensor entryRows(const Tensor& given, const Expr& entries) {
  Scope& scope = given.scope();
  Tensor indptr = asInt64(given);
  Expr rows = rowCount(indptr);
  Tensor ends = slice(indptr, 0, {1, rows});
  check(allOf(slice(indptr, 0, {0, rows}) <= ends) & equal(pick(indptr, 0, 0), 0) &
            equal(pick(indptr, 0, rows), scope.size(entries)),
        "indptr must rise from 0 to the number of entries");
  return slice(scan(Combiner::Sum, tally(ends, entries + 1), 0), 0, {0, entries});
}

Tensor entryColumns(const Tensor& indices, const Expr& columns) {
  requireRank(indices, 1, "indices");
  check(isInside(indices, columns), "indices must lie within the columns");
  return asInt64(indices);
}

Tensor offsetsOf(const Tensor& counts) { return pad(scan(Combiner::Sum, counts, 0), 0, 1, 0, 0); }

/*! \brief The values, with one along the first axis for each index. */
Tensor valuesOf(const Call& call, size_t first = 0) {
  return conform(call[first + 2], resized(call[first + 2], 0, call[first + 1].extent(0)), "values");
}

/*! \brief The attribute `dense_shape`, whose rows must be those of `indptr`. */
Shape denseShape(const Call& call) {
  Shape shape = llvm::to_vector_of<Expr, 4>(call.options.sizes("dense_shape"));
  if (!call.scope.require(shape.size() >= 2, "attribute 'dense_shape' needs rows and columns") ||
      !call.scope.requireValid(shape))
    return {1, 1};
  conform(call[0], shape[0] + 1, "indptr");
  return shape;
}

/*! \brief The row-major position of each entry in a matrix of that shape. */
Tensor entryPositions(const Tensor& indptr, const Tensor& indices, const Shape& shape) {
  Tensor rows = entryRows(conform(indptr, shape[0] + 1, "indptr"), indices.extent(0));
  return rows * rows.scope().size(shape[1]) + entryColumns(indices, shape[1]);
}

Results expandDenseToCsr(const Call& call) {
  const Tensor& x = call[0];
  requireRank(x, 2, "x");
  Tensor isKept = notEqual(x, 0);
  Tensor positions = positionsOfTrue(flatten(isKept), measure(call, countTrue(isKept))[0]);
  return {offsetsOf(flatten(reduceSum(asInt64(isKept), 1))),
          positions % call.scope.size(x.extent(1)), gather(flatten(x), positions, 0)};
}

Results expandCsrToDense(const Call& call) {
  Shape shape = denseShape(call);
  Tensor positions = entryPositions(call[0], call[1], shape);
  return scatterAt(Combiner::Sum, call.scope.fill(0, call[2].element(), shape), 2, positions,
                   call[2]);
}

Tensor gatherEntries(const Call& call, const Tensor& dense) {
  Shape shape = denseShape(call);
  Tensor positions = entryPositions(call[0], call[1], shape);
  Tensor full = broadcastTo(dense, shape);
  return gather(reshape(full, joined(shape[0] * shape[1], extentsFrom(full, 2))), positions, 0);
}

template <ScalarOp Kind>
Results expandWithDense(const Call& call) {
  Tensor others = gatherEntries(call, call[3]);
  return apply(Kind, {conform(call[2], others.shape(), "values"), others});
}

Results expandCsrReduceSum(const Call& call) {
  Shape shape = denseShape(call);
  int64_t axis = call.options.integer("axis");
  if (axis < 0) axis += std::ssize(shape);
  if (!call.scope.require(axis == 0 || axis == 1, "sums only over the rows or the columns"))
    return {};
  Tensor rows = entryRows(call[0], call[1].extent(0));
  Tensor columns = entryColumns(call[1], shape[1]);
  shape[axis] = 1;
  return scatterAt(Combiner::Sum, call.scope.fill(0, call[2].element(), shape), 2,
                   axis == 1 ? rows : columns, call[2]);
}

/*! \brief Adds each value times row `from` of `dense` to row `to` of the result. */
Tensor multiplyEntries(const Tensor& values, const Tensor& from, const Tensor& to,
                       const Tensor& dense, const Expr& rows) {
  Tensor zeros = values.scope().fill(0, values.element(), {rows, dense.extent(1)});
  return scatter(Combiner::Sum, zeros, to, insertAxis(values, 1) * gather(dense, from, 0));
}

Tensor multiplyByPrimitives(const Tensor& values, const Tensor& indices, const Tensor& indptr,
                            const Tensor& dense) {
  Tensor rows = entryRows(indptr, indices.extent(0));
  return multiplyEntries(values, entryColumns(indices, dense.extent(0)), rows, dense,
                         rowCount(indptr));
}

Results expandCsrMatMul(const Call& call) {
  auto [indptr, indices] = call.take<2>();
  Tensor values = widen(valuesOf(call));
  requireRank(values, 1, "values");
  requireRank(call[3], 2, "dense");
  Tensor dense = widen(call[3]);
  if (call.options.flag("transpose")) {
    Shape shape = denseShape(call);
    Tensor rows = entryRows(indptr, indices.extent(0));
    return multiplyEntries(values, rows, entryColumns(indices, shape[1]),
                           conform(dense, resized(dense, 0, shape[0]), "dense"), shape[1]);
  }
  if (call.options.has("dense_shape"))
    dense = conform(dense, resized(dense, 0, denseShape(call)[1]), "dense");
  if (!gk::isFloat(values.element())) return multiplyByPrimitives(values, indices, indptr, dense);
  bool areNarrow =
      indptr.element().isSignlessInteger(32) && indices.element().isSignlessInteger(32);
  return callRoutine(
      gk::Routine::SparseProduct,
      {values, areNarrow ? indices : asInt64(indices), areNarrow ? indptr : asInt64(indptr), dense},
      {rowCount(indptr), dense.extent(1)}, values.element());
}

Results expandCsrAdd(const Call& call) {
  Shape shape = denseShape(call);
  Tensor positions =
      concat({entryPositions(call[0], call[1], shape), entryPositions(call[3], call[4], shape)}, 0);
  auto [kept, values] = sumByKey(call, positions, concat({valuesOf(call), valuesOf(call, 3)}, 0));
  Results coordinates = unravel(kept, {shape[0], shape[1]});
  return {offsetsOf(tally(coordinates[0], shape[0])), coordinates[1], values};
}

Results expandCsrCheck(const Call& call) {
  Tensor positions = entryPositions(call[0], call[1], denseShape(call));
  check(slice(pad(positions, 0, 1, 0, -1), 0, {0, positions.extent(0)}) < positions,
        "the indices of each row must ascend without repeats");
  return valuesOf(call);
}

Results expandCsrToCoo(const Call& call) {
  return entryRows(call[0], call.options.sizes("nnz", 1)[0]);
}

Results expandCooToCsr(const Call& call) {
  requireRank(call[0], 1, "rows");
  return offsetsOf(tally(call[0], call.options.sizes("height", 1)[0]));
}

}  // namespace

void expandSparseProduct(gk::RoutineOp op) {
  if (op.getRoutine() != gk::Routine::SparseProduct) return;
  mlir::OpBuilder builder(op);
  Scope scope(builder, op.getLoc());
  auto operand = [&](unsigned position) { return Tensor(scope, op.getOperand(position)); };
  Tensor product = multiplyByPrimitives(operand(0), operand(1), operand(2), operand(3));
  if (!product) return;
  op.replaceAllUsesWith(product.value());
  op.erase();
}

Family sparseMatrices() {
  const Input indptr = {"indptr", Elements::kIntegers};
  const Input indices = {"indices", Elements::kIntegers};
  const Input values = {"values", Elements::kReals};
  const Input dense = {.name = "dense", .elements = Elements::kReals, .typeOf = "values"};
  const Option shape = Option::integers("dense_shape");
  return {
      {.name = "DenseToCSR",
       .inputs = {{"x", Elements::kReals}},
       .outputs = {{"indptr"}, {"indices"}, {"values"}},
       .options = {sizeNames()},
       .summary = "The elements of a matrix that are not zero, with int64 positions",
       .formula = expandDenseToCsr},
      {.name = "CSRToDense",
       .inputs = {indptr, indices, values},
       .outputs = {{"y"}},
       .options = {shape.needed()},
       .summary = "The dense tensor; entries at one place are added",
       .formula = expandCsrToDense},
      {.name = "CSRMM",
       .aliases = {"CSRMV"},
       .inputs = {indptr, indices, values, dense},
       .outputs = {{"y", "values"}},
       .options = {shape, Option::flag("transpose").byDefault(false)},
       .summary = "The matrix times a dense one; with transpose, which needs dense_shape, its "
                  "transposition",
       .formula = expandCsrMatMul},
      {.name = "CSRMul",
       .inputs = {indptr, indices, values, dense},
       .outputs = {{"y"}},
       .options = {shape.needed()},
       .summary = "Each value times the element of dense at its place; dense broadcasts",
       .formula = expandWithDense<ScalarOp::Mul>},
      {.name = "CSRDiv",
       .inputs = {indptr, indices, values, dense},
       .outputs = {{"y"}},
       .options = {shape.needed()},
       .summary = "Each value over that element",
       .formula = expandWithDense<ScalarOp::Div>},
      {.name = "CSRGather",
       .inputs = {indptr, indices, {"dense", Elements::kAny}},
       .outputs = {{"values"}},
       .options = {shape.needed()},
       .summary = "Those elements themselves",
       .formula = [](const Call& call) -> Results { return gatherEntries(call, call[2]); }},
      {.name = "CSRReduceSum",
       .inputs = {indptr, indices, values},
       .outputs = {{"y"}},
       .options = {shape.needed(), Option::integer("axis").byDefault(1)},
       .summary = "The dense sum over axis 0 or 1, which stays with extent 1",
       .formula = expandCsrReduceSum},
      {.name = "CSRAdd",
       .inputs = {indptr,
                  indices,
                  values,
                  {"indptr2", Elements::kIntegers},
                  {"indices2", Elements::kIntegers},
                  {.name = "values2", .elements = Elements::kReals, .typeOf = "values"}},
       .outputs = {{"y_indptr"}, {"y_indices"}, {"y_values"}},
       .options = {shape.needed(), sizeNames()},
       .summary = "The sum of two matrices, with an entry wherever either has one",
       .formula = expandCsrAdd},
      {.name = "CSRCheck",
       .inputs = {indptr, indices, values},
       .outputs = {{"y"}},
       .options = {shape.needed()},
       .summary = "values, if the indices of each row ascend without repeats, as a function of "
                  "each entry needs",
       .formula = expandCsrCheck},
      {.name = "CSR2COO",
       .inputs = {indptr},
       .outputs = {{"rows", "indptr"}},
       .options = {Option::integer("nnz").needed().orOperand(1)},
       .summary = "The row of each of the nnz entries",
       .formula = expandCsrToCoo},
      {.name = "COO2CSR",
       .inputs = {{"rows", Elements::kIntegers}},
       .outputs = {{"indptr", "rows"}},
       .options = {Option::integer("height").needed().orOperand(1)},
       .summary = "The indptr of entries in those rows",
       .formula = expandCooToCsr},
  };
}

}  // namespace ingot::expanders
