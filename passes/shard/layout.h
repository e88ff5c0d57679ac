/*!
 * \file layout.h
 * \brief Which elements of a tensor each rank holds.
 */
#pragma once

#include "dialects/mesh.h"

namespace ingot::passes::shard {

using gk::Expr;
using gk::Shape;

/*! \brief The units [first, last). */
struct Span {
  int64_t first = 0;
  int64_t last = 0;

  int64_t count() const { return last - first; }
  bool operator==(const Span&) const = default;
};
using Spans = std::vector<Span>;

Span intersect(Span a, Span b);
/*! \brief As NumPy's `array_split`: the first ranks get the units that are left over. */
Spans divide(int64_t units, int64_t ranks);

/*!
 * \brief How the ranks along one axis of the mesh divide a tensor.
 *
 * One axis of the tensor is read as [outer, units, inner], and each rank holds a span of the units.
 * So a split of heads survives a reshape that merges them with the batch or with their width.
 */
class Split {
 public:
  /*! \brief The units become as coarse as the spans allow, so that equal splits compare equal. */
  Split(int64_t axis, int64_t units, const Expr& inner, Spans spans);

  int64_t axis() const { return axis_; }
  int64_t units() const { return units_; }
  const Expr& inner() const { return inner_; }
  const Spans& spans() const { return *spans_; }
  /*! \brief Whether each unit is on exactly one rank, in order. A halo is not. */
  bool isPartition() const;
  /*! \brief The part of the tensor that the busiest rank holds. */
  double largestShare() const;

  Split movedTo(int64_t axis) const { return movedTo(axis, inner_); }
  Split movedTo(int64_t axis, Expr inner) const;
  /*! \brief The spans in a multiple of its units. */
  Spans spansIn(int64_t units) const;
  /*! \brief The spans in elements, if each rank holds one stretch of a static axis. */
  std::optional<Spans> stretches(llvm::ArrayRef<Expr> shape) const;
  /*! \brief The same split of the same elements in another shape, if one axis holds the units. */
  std::optional<Split> reshaped(llvm::ArrayRef<Expr> from, llvm::ArrayRef<Expr> to) const;

  /*! \brief Whether all of it lies within one unit of the other. */
  bool isInside(const Split& other) const;
  bool isApartFrom(const Split& other) const { return isInside(other) || other.isInside(*this); }
  /*! \brief The units in which both can be counted, if they divide the same stretch of an axis. */
  std::optional<int64_t> commonUnits(const Split& other) const;

  bool operator==(const Split& other) const;

 private:
  int64_t axis_;
  int64_t units_;
  Expr inner_;
  std::shared_ptr<const Spans> spans_;
};

/*! \brief Without a split, all ranks along that axis of the mesh hold the same elements. */
using Placement = std::optional<Split>;
/*! \brief One placement for each axis of the mesh. Its splits are apart from each other. */
using Layout = llvm::SmallVector<Placement, 2>;
/*! \brief A rank's place along each axis of the mesh. */
using Coordinates = llvm::SmallVector<int64_t, 2>;

Coordinates coordinatesOf(const gk::Mesh& mesh, int64_t rank);

/*! \brief What a verified `gk.sharding` asks for. It may be null. Split extents must be static. */
Layout layoutOf(mlir::Attribute sharding, llvm::ArrayRef<Expr> shape, const gk::Mesh& mesh);

/*! \brief Whether a split can replace the placement on one axis of the mesh. */
bool canPlace(const Layout& layout, size_t axis, const Split& split);
/*! \brief The part of the tensor that the busiest rank holds. */
double largestShare(const Layout& layout);

Shape localShape(llvm::ArrayRef<Expr> shape, const Layout& layout, const Coordinates& rank);

/*! \brief A rank's elements as [outer, units, inner], around a split that the layout leaves out. */
Shape localShapeAround(llvm::ArrayRef<Expr> shape, const Layout& others, const Coordinates& rank,
                       const Split& split);

}  // namespace ingot::passes::shard
