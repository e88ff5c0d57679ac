/*!
 * \file factors.cc
 * \brief Describes the factors of a product as strided matrices.
 */
#include "passes/library/factors.h"

#include "dialects/index_map.h"
#include "dialects/kernel/access.h"
#include "dialects/kernel/grid.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;

/*! \brief The fields that `gk.kernel` lists for a factor, if strides describe it. */
std::optional<Shape> stridesOf(const Space& space, const Origin& origin) {
  Shape strides;
  Expr start = origin.offset;
  for (unsigned dim : space.allDims()) {
    std::optional<LaneAccess> access = analyzeLanes(space, origin.offset, dim);
    if (!access || !access->ranges.empty() || !access->stride.isInvariant()) return std::nullopt;
    strides.push_back(access->stride);
    start = start - access->stride * space.variable(dim);
  }
  // The library picks its method by alignment, which must not vary from call to call.
  if (!start.isInvariant() || !exactDiv(start * bytesOf(elementOf(origin.tensor)), kAccessBytes) ||
      !isNonNegative(strides[0])) {
    return std::nullopt;
  }
  for (auto [outer, inner] : {std::pair(1, 2), {2, 1}}) {
    const Expr& length = space.dims[inner].extent;
    Expr leading = space.dims[outer].extent == 1 ? length : strides[outer];
    if ((length == 1 || strides[inner] == 1) && isNonNegative(leading - length))
      return Shape{start, strides[0], leading, outer - 1};
  }
  return std::nullopt;
}

}  // namespace

Value beforeWidening(Value value, Type narrow) {
  auto cast = value.getDefiningOp<CastOp>();
  return cast && elementOf(cast->getOperand(0)) == narrow ? cast->getOperand(0) : value;
}

Origin findOrigin(Value value, Expr offset, Type narrow, Value stop) {
  // Each view may double the length of an offset, and no real factor is behind more.
  constexpr int kMaxViews = 8;
  for (int left = kMaxViews; left > 0 && value != stop; --left) {
    if (auto view = value.getDefiningOp<ViewOp>()) {
      offset = view.sourceOffset(offset);
      value = view->getOperand(0);
    } else if (Value before = beforeWidening(value, narrow);
               before != value && elementOf(value).isF32()) {
      value = before;
    } else {
      break;
    }
  }
  return {value, offset};
}

Factors asMatrices(MatMulOp product, Type narrow) {
  Shape result = shapeOf(product.getResult());
  Factors factors{.geometry = result, .biasLength = result[2]};
  factors.geometry.push_back(shapeOf(product.getLhs())[2]);
  OpBuilder builder(product);
  for (OpOperand& operand : product->getOpOperands()) {
    Value value = operand.get();
    Shape shape = shapeOf(value);
    Space space{.dims = {{shape[0]}, {shape[1]}, {shape[2]}}};
    Origin origin = findOrigin(value, space.offsetOver(space.allDims()), narrow);
    std::optional<Shape> strides = stridesOf(space, origin);
    if (!strides) {
      // The values came from `narrow`, so they go back to it without rounding.
      Location loc = value.getLoc();
      origin.tensor = narrow ? createElementwise(builder, loc, ScalarOp::Cast, value, narrow)
                             : createElementwise(builder, loc, ScalarOp::Copy, value);
      operand.set(
          narrow ? createElementwise(builder, loc, ScalarOp::Cast, origin.tensor, elementOf(value))
                 : origin.tensor);
      strides = {0, shape[1] * shape[2], shape[2], 0};
    }
    factors.tensors.push_back(origin.tensor);
    factors.geometry.append(*strides);
  }
  factors.termField = factors.geometry.size();
  factors.geometry.push_back(0);
  return factors;
}

Value inBuffer(OpBuilder& builder, Value tensor) {
  Value base = tensor;
  while (auto reshape = base.getDefiningOp<ReshapeOp>()) base = reshape.getInput();
  if (!isa_and_present<ViewOp, ConstantOp, IotaOp, ExtentOp>(base.getDefiningOp())) return base;
  return CopyOp::create(builder, tensor.getLoc(), tensor);
}

}  // namespace ingot::passes
