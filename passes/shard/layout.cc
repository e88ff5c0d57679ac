/*!
 * \file layout.cc
 * \brief The arithmetic of splits.
 */
#include "passes/shard/layout.h"

#include <numeric>

namespace ingot::passes::shard {
namespace {

using namespace mlir;

/*! \brief An extent that holds the units of a split, with only those of one rank. */
Expr keepShare(const Expr& extent, const Split& split, int64_t rank) {
  return *exactDiv(extent, split.units()) * split.spans()[rank].count();
}

}  // namespace

Span intersect(Span a, Span b) {
  int64_t first = std::max(a.first, b.first);
  return {first, std::max(first, std::min(a.last, b.last))};
}

Spans divide(int64_t units, int64_t ranks) {
  Spans spans;
  for (int64_t rank = 0, first = 0; rank < ranks; ++rank)
    first = spans.emplace_back(first, first + units / ranks + (rank < units % ranks ? 1 : 0)).last;
  return spans;
}

Split::Split(int64_t axis, int64_t units, const Expr& inner, Spans spans) : axis_(axis) {
  int64_t common = units;
  for (Span span : spans) common = std::gcd(common, std::gcd(span.first, span.last));
  for (Span& span : spans) span = {span.first / common, span.last / common};
  units_ = units / common;
  inner_ = inner * common;
  spans_ = std::make_shared<Spans>(std::move(spans));
}

bool Split::isPartition() const {
  int64_t end = 0;
  auto follows = [&](Span span) { return span.first == std::exchange(end, span.last); };
  return llvm::all_of(spans(), follows) && end == units_;
}

double Split::largestShare() const {
  return static_cast<double>(std::ranges::max(spans(), {}, &Span::count).count()) /
         static_cast<double>(units_);
}

Split Split::movedTo(int64_t axis, Expr inner) const {
  Split moved = *this;
  moved.axis_ = axis;
  moved.inner_ = std::move(inner);
  return moved;
}

Spans Split::spansIn(int64_t units) const {
  Spans finer = spans();
  for (Span& span : finer) span = {span.first * (units / units_), span.last * (units / units_)};
  return finer;
}

std::optional<Spans> Split::stretches(ArrayRef<Expr> shape) const {
  std::optional<int64_t> extent = shape[axis_].asConstant();
  if (!extent || inner_ * units_ != *extent) return std::nullopt;
  return spansIn(*extent);
}

std::optional<Split> Split::reshaped(ArrayRef<Expr> from, ArrayRef<Expr> to) const {
  if (gk::product(from) == 0) return std::nullopt;
  Expr stride = inner_ * gk::product(from.drop_front(axis_ + 1));
  for (int64_t axis = 0; axis < std::ssize(to); ++axis) {
    std::optional<Expr> inner = exactDiv(stride, gk::product(to.drop_front(axis + 1)));
    if (inner && exactDiv(to[axis], *inner * units_)) return movedTo(axis, *inner);
  }
  return std::nullopt;
}

bool Split::isInside(const Split& other) const {
  if (axis_ != other.axis_) return axis_ > other.axis_;
  return exactDiv(other.inner_, inner_ * units_).has_value();
}

std::optional<int64_t> Split::commonUnits(const Split& other) const {
  if (axis_ != other.axis_ || inner_ * units_ != other.inner_ * other.units_) return std::nullopt;
  return std::lcm(units_, other.units_);
}

bool Split::operator==(const Split& other) const {
  return axis_ == other.axis_ && units_ == other.units_ && inner_ == other.inner_ &&
         (spans_ == other.spans_ || *spans_ == *other.spans_);
}

Coordinates coordinatesOf(const gk::Mesh& mesh, int64_t rank) {
  Coordinates coordinates;
  for (int64_t stride = gk::countRanks(mesh); const gk::MeshAxis& axis : mesh) {
    stride /= axis.size;
    coordinates.push_back(rank / stride % axis.size);
  }
  return coordinates;
}

Layout layoutOf(Attribute sharding, ArrayRef<Expr> shape, const gk::Mesh& mesh) {
  Layout layout(mesh.size());
  if (!sharding) return layout;
  for (auto [axis, entry] : llvm::enumerate(cast<ArrayAttr>(sharding))) {
    auto name = dyn_cast<StringAttr>(entry);
    int64_t extent = shape[axis].constantPart();
    for (auto [placement, along] : llvm::zip(layout, mesh)) {
      if (name && name.strref() == along.name && along.size > 1 && extent > 0)
        placement.emplace(axis, extent, 1, divide(extent, along.size));
    }
  }
  return layout;
}

bool canPlace(const Layout& layout, size_t axis, const Split& split) {
  return llvm::all_of(llvm::enumerate(layout), [&](const auto& other) {
    return other.index() == axis || !other.value() || split.isApartFrom(*other.value());
  });
}

double largestShare(const Layout& layout) {
  double share = 1;
  for (const Placement& split : layout) share *= split ? split->largestShare() : 1;
  return share;
}

Shape localShape(ArrayRef<Expr> shape, const Layout& layout, const Coordinates& rank) {
  Shape local(shape);
  for (auto [split, place] : llvm::zip(layout, rank)) {
    if (split) local[split->axis()] = keepShare(local[split->axis()], *split, place);
  }
  return local;
}

Shape localShapeAround(ArrayRef<Expr> shape, const Layout& others, const Coordinates& rank,
                       const Split& split) {
  Expr outer = gk::product(shape.take_front(split.axis())) *
               *exactDiv(shape[split.axis()], split.inner() * split.units());
  Expr inner = split.inner() * gk::product(shape.drop_front(split.axis() + 1));
  for (auto [other, place] : llvm::zip(others, rank)) {
    if (!other) continue;
    Expr& side = other->isInside(split) ? inner : outer;
    side = keepShare(side, *other, place);
  }
  return {outer, split.units(), inner};
}

}  // namespace ingot::passes::shard
