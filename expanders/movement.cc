/*!
 * \file movement.cc
 * \brief The shape rules of views, concatenation and gathering.
 */
#include "expanders/movement.h"

namespace ingot::expanders {
namespace {

using namespace mlir;

bool mayStretch(const Expr& from, const Expr& to) {
  return from == 1 || from == to || !from.asConstant() || !to.asConstant();
}

}  // namespace

Tensor reshape(const Tensor& x, ArrayRef<Expr> shape) {
  if (ArrayRef<Expr>(x.shape()) == shape) return x;
  return x.scope().create<gk::ReshapeOp>(shape, x.element(), x.value());
}

bool mayBeEqual(ArrayRef<Expr> a, ArrayRef<Expr> b) {
  return std::ranges::equal(
      a, b, [](const Expr& p, const Expr& q) { return p == q || !(p - q).asConstant(); });
}

Tensor conform(const Tensor& x, ArrayRef<Expr> shape, StringRef role) {
  Shape current = x.shape();
  if (!mayBeEqual(current, shape)) {
    return x.scope().fail("needs shape {0} for {1}, not {2}", gk::toString(shape), role,
                          gk::toString(current));
  }
  // A reshape checks only the element count, so each one changes a single extent.
  Tensor result = x;
  for (auto [axis, extent] : llvm::enumerate(shape)) {
    if (std::exchange(current[axis], extent) != extent) result = reshape(result, current);
  }
  return result;
}

Tensor scalar(const Tensor& x, StringRef role) {
  if (gk::product(x.shape()).asConstant().value_or(1) == 1) return reshape(x, {});
  return x.scope().fail("needs one element for {0}, not {1}", role, x.str());
}

Tensor insertAxis(const Tensor& x, int64_t axis) {
  Shape shape = x.shape();
  shape.insert(shape.begin() + x.axis(axis, 1), 1);
  return reshape(x, shape);
}

Tensor dropAxes(const Tensor& x, ArrayRef<int64_t> axes) {
  if (axes.empty()) return x;
  Shape shape = x.shape();
  for (Axes sorted = x.axes(axes); int64_t axis : llvm::reverse(sorted)) {
    shape.erase(shape.begin() + axis);
  }
  return reshape(x, shape);
}

Tensor squeeze(const Tensor& x, ArrayRef<int64_t> axes) {
  return std::ssize(axes) == x.rank() ? reshape(x, {1}) : dropAxes(x, axes);
}

bool mayBroadcast(ArrayRef<Expr> a, ArrayRef<Expr> b) {
  return llvm::all_of(llvm::zip(llvm::reverse(a), llvm::reverse(b)), [](const auto& extents) {
    const auto& [p, q] = extents;
    return mayStretch(p, q) || q == 1;
  });
}

Shape broadcastShape(Scope& scope, ArrayRef<Expr> a, ArrayRef<Expr> b) {
  if (!mayBroadcast(a, b)) {
    scope.fail("cannot broadcast {0} with {1}", gk::toString(a), gk::toString(b));
  }
  Shape shape(a.size() >= b.size() ? a : b);
  for (auto [to, p, q] : llvm::zip(llvm::reverse(shape), llvm::reverse(a), llvm::reverse(b))) {
    to = gk::broadcastExtent(p, q);
  }
  return shape;
}

Tensor broadcastTo(const Tensor& x, ArrayRef<Expr> shape) {
  Shape from = x.shape();
  if (from.size() < shape.size()) from.insert(from.begin(), shape.size() - from.size(), 1);
  if (!std::ranges::equal(from, shape, mayStretch)) {
    return x.scope().fail("cannot broadcast {0} to {1}", gk::toString(x.shape()),
                          gk::toString(shape));
  }
  Tensor aligned = reshape(x, from);
  if (ArrayRef<Expr>(from) == shape) return aligned;
  return x.scope().create<gk::BroadcastOp>(shape, x.element(), aligned.value());
}

Tensor transpose(const Tensor& x, ArrayRef<int64_t> permutation) {
  if (std::ssize(permutation) != x.rank()) {
    return x.scope().fail("needs a permutation of {0} axes, not of {1}", x.rank(),
                          permutation.size());
  }
  if (x.axes(permutation).empty()) return x;
  Axes order;
  Shape shape;
  for (int64_t axis : permutation) {
    order.push_back(x.axis(axis));
    shape.push_back(x.extent(axis));
  }
  if (llvm::is_sorted(order)) return x;
  return x.scope().create<gk::TransposeOp>(shape, x.element(), x.value(), ArrayRef<int64_t>(order));
}

Tensor swapAxes(const Tensor& x, int64_t a, int64_t b) {
  Axes order = x.axes({});
  a = x.axis(a);
  b = x.axis(b);
  if (x) std::swap(order[a], order[b]);
  return transpose(x, order);
}

Tensor moveAxis(const Tensor& x, int64_t from, int64_t to) {
  from = x.axis(from);
  to = x.axis(to);
  if (!x) return x;
  Axes order = x.axes({});
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return transpose(x, order);
}

Tensor asMatrix(const Tensor& x, int64_t axis) {
  return reshape(x, {gk::product(extentsBefore(x, axis)), gk::product(extentsFrom(x, axis))});
}

Tensor pick(const Tensor& x, int64_t axis, const Expr& position) {
  return dropAxes(slice(x, axis, {position, 1}), axis);
}

Shape resized(const Tensor& x, int64_t axis, const Expr& extent) {
  Shape shape = x.shape();
  axis = x.axis(axis);
  if (x) shape[axis] = extent;
  return shape;
}

Shape joined(ArrayRef<Expr> outer, ArrayRef<Expr> inner) {
  Shape shape(outer);
  llvm::append_range(shape, inner);
  return shape;
}

Shape extentsBefore(const Tensor& x, int64_t axis) {
  Shape shape = x.shape();
  shape.truncate(std::clamp<int64_t>(axis < 0 ? axis + x.rank() : axis, 0, x.rank()));
  return shape;
}

Shape extentsFrom(const Tensor& x, int64_t axis) {
  return Shape(ArrayRef<Expr>(x.shape()).drop_front(extentsBefore(x, axis).size()));
}

Tensor along(const Tensor& vector, int64_t axis, int64_t rank) {
  if (axis >= rank) return vector.scope().fail("axis {0} is out of range for rank {1}", axis, rank);
  Shape shape(rank, 1);
  shape[axis] = gk::product(vector.shape());
  return reshape(vector, shape);
}

Tensor slice(const Tensor& x, ArrayRef<Range> ranges) {
  if (std::ssize(ranges) > x.rank()) {
    return x.scope().fail("cannot slice {0} axes of {1}", ranges.size(), x.str());
  }
  Shape shape = x.shape();
  Shape starts(shape.size(), 0);
  Axes steps(shape.size(), 1);
  bool whole = true;
  for (auto [axis, range] : llvm::enumerate(ranges)) {
    whole &= range.start == 0 && range.count == shape[axis] && range.step == 1;
    starts[axis] = range.start;
    shape[axis] = range.count;
    // The step of a range of at most one element is never taken, however large it is.
    steps[axis] = range.count == 0 || range.count == 1 ? 1 : range.step;
  }
  if (whole) return x;
  auto from = gk::SizesAttr::get(x.scope().builder().getContext(), starts);
  return x.scope().create<gk::SliceOp>(shape, x.element(), x.value(), from,
                                       ArrayRef<int64_t>(steps));
}

Tensor slice(const Tensor& x, int64_t axis, const Range& range) {
  SmallVector<Range, 4> ranges;
  for (int64_t before : llvm::seq(x.axis(axis))) ranges.push_back({0, x.extent(before)});
  ranges.push_back(range);
  return slice(x, ranges);
}

Tensor reverse(const Tensor& x, int64_t axis) {
  return slice(x, axis, {x.extent(axis) - 1, x.extent(axis), -1});
}

Tensor windows(const Tensor& x, int64_t axis, const Expr& size, int64_t step, int64_t dilation) {
  Scope& scope = x.scope();
  axis = x.axis(axis);
  if (!scope.require(size != 0 && step > 0 && dilation > 0,
                     "needs a positive window, stride and dilation, not {0}, {1} and {2}", size,
                     step, dilation) ||
      !scope.requireValid({size, dilation})) {
    return scope.poison();
  }
  Expr span = (size - 1) * dilation + 1;
  Expr spare = x.extent(axis) - span;
  if (spare.asConstant().value_or(0) < 0) {
    return scope.fail("a window that spans {0} does not fit in axis {1} of {2}", span, axis,
                      x.str());
  }
  Shape shape = x.shape();
  shape[axis] = size;
  shape.insert(shape.begin() + axis, gk::floorDiv(spare, step) + 1);
  return scope.create<gk::WindowOp>(shape, x.element(), x.value(), static_cast<uint64_t>(axis),
                                    static_cast<uint64_t>(step), static_cast<uint64_t>(dilation));
}

Tensor concat(ArrayRef<Tensor> parts, int64_t axis) {
  const Tensor& first = parts.front();
  axis = first.axis(axis);
  if (!first || parts.size() == 1) return first;
  Shape shape = first.shape();
  Expr total;
  SmallVector<Value> values;
  for (const Tensor& part : parts) {
    requireSameElement(first, part);
    shape[axis] = part.extent(axis);
    total = total + shape[axis];
    if (!first.scope().requireValid(total)) break;
    values.push_back(conform(part, shape, "an operand").value());
  }
  shape[axis] = total;
  return first.scope().create<gk::ConcatOp>(shape, first.element(), ValueRange(values),
                                            static_cast<uint64_t>(axis));
}

Tensor stack(ArrayRef<Tensor> parts, int64_t axis) {
  return concat(llvm::map_to_vector(parts, [&](const Tensor& x) { return insertAxis(x, axis); }),
                axis);
}

Tensor pad(const Tensor& x, int64_t axis, const Expr& head, const Expr& tail, Number filler) {
  axis = x.axis(axis);
  if (!x) return x;
  SmallVector<Tensor, 3> parts;
  auto addBorder = [&](const Expr& width) {
    Shape shape = x.shape();
    shape[axis] = width;
    if (width != 0) parts.push_back(x.scope().fill(filler, x.element(), shape));
  };
  addBorder(head);
  parts.push_back(x);
  addBorder(tail);
  return concat(parts, axis);
}

Tensor gather(const Tensor& x, const Tensor& indices, int64_t axis) {
  axis = x.axis(axis);
  if (!requireInteger(indices, "the indices")) return x.scope().poison();
  Shape shape = x.shape();
  Shape inserted = indices.shape();
  shape.insert(shape.erase(shape.begin() + axis), inserted.begin(), inserted.end());
  return x.scope().create<gk::GatherOp>(shape, x.element(), x.value(), indices.value(),
                                        static_cast<uint64_t>(axis));
}

}  // namespace ingot::expanders
