/*!
 * \file indexing.cc
 * \brief Ops that find indices or follow them: ArgMax, OneHot, GatherNd and scattered sums.
 */
#include "expanders/families.h"

namespace ingot::expanders {
namespace {

using llvm::ArrayRef;

Tensor asInt64(const Tensor& indices, llvm::StringRef role) {
  requireInteger(indices, role);
  return cast(indices, indices.scope().builder().getI64Type());
}

/*! \brief The position of the first maximum, or of the first NaN. */
Tensor expandArgMax(const Call& call) {
  Tensor x = widen(call[0]);
  int64_t axis = x.axis(call.options.integer("axis", -1));
  mlir::Type element = call.options.element("output_type", "int32");
  call.scope.require(gk::isInteger(element), "gives integers, not {0}", gk::dtypeName(element));
  call.scope.require(x.extent(axis) != 0, "axis {0} of {1} has no maximum", axis, call[0].str());

  Tensor positions = cast(call.scope.iota(x.shape(), axis), element);
  Tensor wins = equal(x, reduceMax(x, axis)) | isNan(x);
  Tensor last = call.scope.size(gk::max(x.extent(axis) - 1, 0), element);
  Tensor first = reduce(Combiner::Min, where(wins, positions, last), axis);
  return call.options.flag("keep_dims") ? first : dropAxes(first, axis);
}

/*! \brief (indices, on, off). An index outside [0, depth) gives only `off`. */
Tensor expandOneHot(const Call& call) {
  int64_t axis = call[0].axis(call.options.integer("axis", -1), 1);
  Shape classes(call[0].rank() + 1, 1);
  classes[axis] = call.options.sizes("depth", 1)[0];
  Tensor indices = insertAxis(asInt64(call[0], "the indices"), axis);
  return where(equal(indices, call.scope.iota(classes, axis)), scalar(call[1], "the on value"),
               scalar(call[2], "the off value"));
}

/*! \brief The elements of a tensor that tuples of indices into its leading axes select. */
struct Selection {
  Tensor rows;  //!< Each tuple as a row-major position, or -1 if any part is out of range.
  Expr rowCount;
  Shape rowShape;
};

Selection selectRows(const Tensor& x, const Tensor& tuples) {
  Scope& scope = x.scope();
  int64_t depth = tuples.extent(-1).asConstant().value_or(-1);
  if (!scope.require(tuples.rank() > 0 && depth >= 1 && depth <= x.rank(),
                     "needs indices whose last extent is from 1 to {0}, not {1}", x.rank(),
                     tuples.str())) {
    return {scope.poison()};
  }
  Tensor indices = asInt64(tuples, "the indices");
  auto part = [&](int64_t axis) { return dropAxes(slice(indices, -1, {axis, 1}), -1); };
  auto extent = [&](int64_t axis) { return scope.size(x.extent(axis), indices.element()); };
  auto isInside = [&](const Tensor& index, int64_t axis) {
    return (index >= 0) & (index < extent(axis));
  };

  Tensor rows = part(0);
  if (depth > 1) {
    Tensor inside = isInside(rows, 0);
    for (int64_t axis = 1; axis < depth; ++axis) {
      Tensor index = part(axis);
      inside = inside & isInside(index, axis);
      rows = rows * extent(axis) + index;
    }
    rows = where(inside, rows, -1);
  }
  Shape shape = x.shape();
  return {rows, gk::product(ArrayRef<Expr>(shape).take_front(depth)),
          Shape(llvm::drop_begin(shape, depth))};
}

/*! \brief (x, indices [..., D]): each D indices pick a slice of x. */
Tensor expandGatherNd(const Call& call) {
  auto [rows, rowCount, shape] = selectRows(call[0], call[1]);
  shape.insert(shape.begin(), rowCount);
  return gather(reshape(call[0], shape), rows, 0);
}

/*! \brief (x, indices [..., D], updates). Indices of rank 1 are positions along the first axis. */
Tensor expandTensorScatterAdd(const Call& call) {
  const Tensor& x = call[0];
  auto [rows, rowCount, rowShape] =
      selectRows(x, call[1].rank() == 1 ? insertAxis(call[1], 1) : call[1]);
  Shape shape = rows.shape();
  Expr count = gk::product(shape);
  Expr width = gk::product(rowShape);
  shape.append(rowShape);
  Tensor updates = reshape(conform(call[2], shape, "the updates"), {count, width});
  return reshape(scatterAdd(reshape(x, {rowCount, width}), reshape(rows, count), updates),
                 x.shape());
}

/*! \brief (x, ids shaped as the leading axes of x). A negative id drops its slice. */
Tensor expandUnsortedSegmentSum(const Call& call) {
  const Tensor& x = call[0];
  int64_t segments = call.options.sizes("num_segments", 1)[0];
  call.scope.require(segments > 0, "attribute 'num_segments' must be positive, not 0");
  requireInteger(call[1], "the segment ids");
  Shape whole = x.shape();
  size_t idRank = std::min(call[1].rank(), x.rank());
  ArrayRef<Expr> leading = ArrayRef<Expr>(whole).take_front(idRank);
  Shape shape(llvm::drop_begin(whole, idRank));
  Expr count = gk::product(leading);
  Expr width = gk::product(shape);

  Tensor ids = reshape(conform(call[1], leading, "the segment ids"), count);
  Tensor kept = where(insertAxis(ids < 0, 1), 0, reshape(x, {count, width}));
  Tensor zeros = call.scope.fill(0, x.element(), {segments, width});
  shape.insert(shape.begin(), segments);
  return reshape(scatterAdd(zeros, maximum(ids, 0), kept), shape);
}

}  // namespace

Family indexing() {
  return {{"ArgMax", 1, expandArgMax},
          {"GatherNd", 2, expandGatherNd},
          {"OneHot", 3, expandOneHot},
          {"TensorScatterAdd", 3, expandTensorScatterAdd},
          {"UnsortedSegmentSum", 2, expandUnsortedSegmentSum}};
}

}  // namespace ingot::expanders
