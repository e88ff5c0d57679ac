/*!
 * \file movement.h
 * \brief Formulas that move elements without changing them. Negative axes count from the end.
 */
#pragma once

#include "expanders/tensor.h"

namespace ingot::expanders {

/*! \brief The positions `start + i * step` of an axis, for i below `count`. */
struct Range {
  Expr start;
  Expr count;
  int64_t step = 1;
};

Tensor reshape(const Tensor& x, llvm::ArrayRef<Expr> shape);
/*! \brief `x`, which must have `shape`. Dynamic extents that may differ are checked by each call.
 */
Tensor conform(const Tensor& x, llvm::ArrayRef<Expr> shape, llvm::StringRef role);
/*! \brief Whether two shapes can be equal. */
bool mayBeEqual(llvm::ArrayRef<Expr> a, llvm::ArrayRef<Expr> b);
/*! \brief The only element of `x`, with rank 0. */
Tensor scalar(const Tensor& x, llvm::StringRef role);
/*! \brief Inserts an axis of extent 1, which becomes axis `axis` of the result. */
Tensor insertAxis(const Tensor& x, int64_t axis);
/*! \brief Removes axes of extent 1. */
Tensor dropAxes(const Tensor& x, llvm::ArrayRef<int64_t> axes);
/*! \brief As `dropAxes`, but what is left of no axes is [1], as MindSpore's scalars are. */
Tensor squeeze(const Tensor& x, llvm::ArrayRef<int64_t> axes);

bool mayBroadcast(llvm::ArrayRef<Expr> a, llvm::ArrayRef<Expr> b);
/*! \brief The shape that two shapes broadcast to, aligned on the right. */
Shape broadcastShape(Scope& scope, llvm::ArrayRef<Expr> a, llvm::ArrayRef<Expr> b);
Tensor broadcastTo(const Tensor& x, llvm::ArrayRef<Expr> shape);

Tensor transpose(const Tensor& x, llvm::ArrayRef<int64_t> permutation);
Tensor swapAxes(const Tensor& x, int64_t a, int64_t b);

/*! \brief Moves one axis, and keeps the order of the others. */
Tensor moveAxis(const Tensor& x, int64_t from, int64_t to);
inline Tensor flatten(const Tensor& x) { return reshape(x, gk::product(x.shape())); }
/*! \brief A matrix, whose rows are numbered by the axes before `axis`. */
Tensor asMatrix(const Tensor& x, int64_t axis);
/*! \brief Element `position` of an axis, without that axis. */
Tensor pick(const Tensor& x, int64_t axis, const Expr& position);
/*! \brief The shape with one extent replaced. */
Shape resized(const Tensor& x, int64_t axis, const Expr& extent);
/*! \brief The extents of both, in turn. */
Shape joined(llvm::ArrayRef<Expr> outer, llvm::ArrayRef<Expr> inner);
/*! \brief The extents of the axes before `axis`, and of those from it on. Either may be all. */
Shape extentsBefore(const Tensor& x, int64_t axis);
Shape extentsFrom(const Tensor& x, int64_t axis);
/*! \brief A vector as axis `axis` of a tensor of that rank, whose other extents are 1. */
Tensor along(const Tensor& vector, int64_t axis, int64_t rank);

/*! \brief Takes a range of each leading axis, and the rest whole. */
Tensor slice(const Tensor& x, llvm::ArrayRef<Range> ranges);
Tensor slice(const Tensor& x, int64_t axis, const Range& range);
Tensor reverse(const Tensor& x, int64_t axis);
/*! \brief Replaces an axis by two: every window that fits, and its `size` positions. */
Tensor windows(const Tensor& x, int64_t axis, const Expr& size, int64_t step, int64_t dilation = 1);

Tensor concat(llvm::ArrayRef<Tensor> parts, int64_t axis);
/*! \brief Joins tensors of one shape along a new axis. */
Tensor stack(llvm::ArrayRef<Tensor> parts, int64_t axis);
Tensor pad(const Tensor& x, int64_t axis, const Expr& head, const Expr& tail, Number filler);
/*! \brief The shape of `indices` replaces an axis. An index outside it fails the call. */
Tensor gather(const Tensor& x, const Tensor& indices, int64_t axis);

}  // namespace ingot::expanders
