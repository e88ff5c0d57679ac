/*!
 * \file index_map.cc
 * \brief Where an op reads its operands, as a function of the offset in its result.
 */
#include "dialects/index_map.h"

namespace ingot::gk {
namespace {

using namespace mlir;

Shape stridesOf(ArrayRef<Expr> shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

/*! \brief The dot product of `strides` with the coordinates of `offset` in `shape`. */
Expr strided(const Expr& offset, ArrayRef<Expr> shape, ArrayRef<Expr> strides) {
  // Neighbours that step through the source as one axis would are never told apart.
  Shape extents;
  Shape steps;
  for (auto [extent, stride] : llvm::zip(shape, strides)) {
    if (extent == 1) continue;
    if (!extents.empty() && steps.back() == stride * extent) {
      extents.back() = extents.back() * extent;
      steps.back() = stride;
    } else {
      extents.push_back(extent);
      steps.push_back(stride);
    }
  }
  Expr sum;
  for (auto [coordinate, step] : llvm::zip(delinearize(offset, extents), steps)) {
    sum = sum + coordinate * step;
  }
  return recombine(sum);
}

}  // namespace

Shape delinearize(const Expr& offset, ArrayRef<Expr> shape) {
  Shape coordinates(shape.size());
  size_t outermost = llvm::find_if(shape, [](const Expr& e) { return e != 1; }) - shape.begin();
  Expr rest = offset;
  for (size_t axis = shape.size(); axis-- > outermost;) {
    coordinates[axis] = axis == outermost ? rest : mod(rest, shape[axis]);
    if (axis != outermost) rest = floorDiv(rest, shape[axis]);
  }
  return coordinates;
}

Expr linearize(ArrayRef<Expr> coordinates, ArrayRef<Expr> shape) {
  Expr offset;
  for (auto [coordinate, extent] : llvm::zip(coordinates, shape)) {
    offset = offset * extent + coordinate;
  }
  return recombine(offset);
}

Shape collapseAround(ArrayRef<Expr> shape, size_t first, size_t last) {
  return {product(shape.take_front(first)), product(shape.slice(first, last - first)),
          product(shape.drop_front(last))};
}

Expr ReshapeOp::sourceOffset(const Expr& offset) { return offset; }

Expr BroadcastOp::sourceOffset(const Expr& offset) {
  Shape from = shapeOf(getInput());
  Shape to = shapeOf(getResult());
  Shape strides = stridesOf(from);
  for (auto [stride, a, b] : llvm::zip(strides, from, to)) {
    // A dynamic extent that turns out to be 1 is read with stride 0.
    if (a != b) stride = stride * min(max(a - 1, 0), 1);
  }
  return strided(offset, to, strides);
}

Expr TransposeOp::sourceOffset(const Expr& offset) {
  Shape source = stridesOf(shapeOf(getInput()));
  Shape strides;
  for (int64_t axis : getPermutation()) strides.push_back(source[axis]);
  return strided(offset, shapeOf(getResult()), strides);
}

Expr SliceOp::sourceOffset(const Expr& offset) {
  Shape from = shapeOf(getInput());
  Shape strides = stridesOf(from);
  for (auto [stride, step] : llvm::zip(strides, getSteps())) stride = stride * step;
  return linearize(getStarts().getValues(), from) + strided(offset, shapeOf(getResult()), strides);
}

Expr WindowOp::sourceOffset(const Expr& offset) {
  Shape strides = stridesOf(shapeOf(getInput()));
  Expr along = strides[getAxis()];
  strides[getAxis()] = along * static_cast<int64_t>(getDilation());
  strides.insert(strides.begin() + getAxis(), along * static_cast<int64_t>(getStep()));
  return strided(offset, shapeOf(getResult()), strides);
}

bool breaksRows(Value transposed, ArrayRef<int64_t> permutation) {
  SmallVector<int64_t> sources;
  for (auto [extent, source] : llvm::zip(shapeOf(transposed), permutation)) {
    if (extent != 1) sources.push_back(source);
  }
  return !sources.empty() && sources.back() != *llvm::max_element(sources);
}

}  // namespace ingot::gk
