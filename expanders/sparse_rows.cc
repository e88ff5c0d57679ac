/*!
 * \file sparse_rows.cc
 * \brief Row-sparse tensors, as ascending `rows` and the dense `values` of each.
 */
#include "expanders/control.h"
#include "expanders/families.h"
#include "expanders/positions.h"
#include "expanders/registry.h"
#include "expanders/sparse.h"

namespace ingot::expanders {
namespace {

Tensor checkedRows(const Tensor& given, const Expr& limit = gk::kMaxElements) {
  requireRank(given, 1, "rows");
  Tensor rows = asInt64(given);
  Tensor before = slice(pad(rows, 0, 1, 0, -1), 0, {0, rows.extent(0)});
  check((before < rows) & isInside(rows, limit),
        "rows must ascend without repeats, and lie within the tensor");
  return rows;
}

Tensor valuesOf(const Tensor& rows, const Tensor& values) {
  return conform(values, resized(values, 0, rows.extent(0)), "values");
}

Results expandDenseToRowSparse(const Call& call) {
  call[0].axis(0);
  Tensor isKept = flatten(reduceMax(asMatrix(notEqual(call[0], 0), 1), 1));
  Tensor rows = positionsOfTrue(isKept, measure(call, countTrue(isKept))[0]);
  return {rows, gather(call[0], rows, 0)};
}

Tensor spread(const Call& call, const Tensor& values) {
  Expr height = call.options.sizes("height", 1)[0];
  Tensor rows = checkedRows(call[0], height);
  return scatterAt(std::nullopt, call.scope.fill(0, values.element(), resized(values, 0, height)),
                   1, rows, values);
}

Results expandRetain(const Call& call) {
  Tensor rows = checkedRows(call[0]);
  Tensor wanted = checkedRows(call[2]);
  Tensor places = searchSorted(rows, wanted, /*orEqual=*/false);
  Tensor isStored = equal(gather(pad(rows, 0, 0, 1, -1), places, 0), wanted);
  return gather(pad(valuesOf(rows, call[1]), 0, 0, 1, 0),
                where(isStored, places, call.scope.size(rows.extent(0))), 0);
}

Results expandSquareSum(const Call& call) {
  requireRank(call[1], 2, "values");
  int64_t axis = call.options.axis("axis", call[1]);
  Tensor sums = flatten(reduceSum(square(valuesOf(call[0], call[1])), axis));
  if (axis == 1) return spread(call, sums);
  checkedRows(call[0], call.options.sizes("height", 1)[0]);
  return sums;
}

Results expandAdd(const Call& call) {
  Tensor rows = concat({checkedRows(call[0]), checkedRows(call[2])}, 0);
  auto [kept, values] =
      sumByKey(call, rows, concat({valuesOf(call[0], call[1]), valuesOf(call[2], call[3])}, 0));
  return {kept, values};
}

}  // namespace

std::pair<Tensor, Tensor> sumByKey(const Call& call, const Tensor& keys, const Tensor& values) {
  mlir::NamedAttrList settings(call.options.attributes());
  settings.set("sorted", call.scope.builder().getBoolAttr(true));
  Results distinct = expandByName(
      "Unique",
      {call.scope, keys, {call.scope, settings.getDictionary(keys.element().getContext())}});
  if (call.scope.failed()) return {keys, values};
  Tensor zeros = call.scope.fill(0, values.element(), resized(values, 0, distinct[0].extent(0)));
  return {distinct[0], scatterAt(Combiner::Sum, zeros, 1, distinct[1], values)};
}

Family sparseRows() {
  const Input rows = {"rows", Elements::kIntegers};
  const Input values = {"values", Elements::kReals};
  const Option height = Option::integer("height").needed();
  return {
      {.name = "DenseToRowSparse",
       .inputs = {{"x", Elements::kReals}},
       .outputs = {{"rows"}, {"values"}},
       .options = {sizeNames()},
       .summary =
           "The slices along the first axis that are not all zeros, and their int64 positions",
       .formula = expandDenseToRowSparse},
      {.name = "RowSparseToDense",
       .inputs = {rows, values},
       .outputs = {{"y"}},
       .options = {height},
       .summary = "The dense tensor of height rows",
       .formula = [](const Call& call) -> Results { return spread(call, call[1]); }},
      {.name = "RowSparseRetain",
       .inputs = {rows, values, {"wanted", Elements::kIntegers}},
       .outputs = {{"y"}},
       .summary = "The values of the ascending wanted rows; zeros for one that is not stored",
       .formula = expandRetain},
      {.name = "RowSparseSquareSum",
       .inputs = {rows, {"values"}},
       .outputs = {{"y", "values"}},
       .options = {height, Option::integer("axis").byDefault(1)},
       .summary = "The dense Σ x² over axis 0 or 1 of a matrix",
       .formula = expandSquareSum},
      {.name = "RowSparseAdd",
       .inputs = {rows,
                  values,
                  {"rows2", Elements::kIntegers},
                  {.name = "values2", .elements = Elements::kReals, .typeOf = "values"}},
       .outputs = {{"y_rows"}, {"y_values"}},
       .options = {sizeNames()},
       .summary = "The sum of two tensors, with a row wherever either has one",
       .formula = expandAdd},
  };
}

}  // namespace ingot::expanders
