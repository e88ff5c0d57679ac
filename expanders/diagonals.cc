/*!
 * \file diagonals.cc
 * \brief The diagonals and triangles of matrices, to and from vectors.
 */
#include "expanders/families.h"
#include "expanders/positions.h"

namespace ingot::expanders {
namespace {

int64_t offsetOf(const Call& call) {
  return std::clamp(call.options.integer("offset"), -gk::kMaxElements, gk::kMaxElements);
}

Results expandDiagonal(const Call& call) {
  int64_t first = call.options.axis("axis1", call[0]);
  int64_t second = call.options.axis("axis2", call[0]);
  call[0].axes({first, second});
  return diagonal(moveAxis(moveAxis(call[0], first, -1), second - (second > first ? 1 : 0), -1),
                  offsetOf(call));
}

Results expandMakeDiagonal(const Call& call) {
  const Tensor& x = call[0];
  int64_t offset = offsetOf(call);
  Expr side = x.extent(x.axis(-1)) + std::abs(offset);
  Tensor columns = pad(x, -1, std::max<int64_t>(offset, 0), std::max<int64_t>(-offset, 0), 0);
  return where(equal(diagonalNumbers(call.scope, side, side), offset), insertAxis(columns, -2), 0);
}

/*! \brief A triangle of a square matrix, whose elements are numbered in row-major order. */
struct Triangle {
  int64_t inset;
  bool isLower;

  explicit Triangle(const Call& call)
      : inset(std::abs(offsetOf(call))),
        isLower(inset == 0 ? call.options.flag("lower") : offsetOf(call) < 0) {}

  Tensor contains(Scope& scope, const Expr& side) const {
    Tensor numbers = diagonalNumbers(scope, side, side);
    return isLower ? numbers <= -inset : numbers >= inset;
  }
};

Results expandPackTriangle(const Call& call) {
  Tensor x = squareMatrices(call[0], "x");
  Triangle triangle(call);
  Expr rows = gk::max(x.extent(-1) - triangle.inset, 0);
  Tensor positions = positionsOfTrue(flatten(triangle.contains(call.scope, x.extent(-1))),
                                     floorDiv(rows * (rows + 1), 2));
  return gather(reshape(x, joined(extentsBefore(x, -2), x.extent(-1) * x.extent(-1))), positions,
                -1);
}

Results expandUnpackTriangle(const Call& call) {
  const Tensor& x = call[0];
  int64_t count = x.extent(x.axis(-1)).asConstant().value_or(2);
  auto rows = static_cast<int64_t>(std::sqrt(2.0 * static_cast<double>(count)));
  call.scope.require(rows * (rows + 1) / 2 == count,
                     "needs a fixed last extent that fills a triangle, not {0}", x.str());
  Triangle triangle(call);
  Expr side = rows + triangle.inset;
  Tensor inside = flatten(triangle.contains(call.scope, side));
  Tensor sources = where(inside, scan(Combiner::Sum, asInt64(inside), 0), 0);
  return gather(pad(x, -1, 1, 0, 0), reshape(sources, {side, side}), -1);
}

}  // namespace

Family diagonals() {
  const Input x = {"x", Elements::kAny};
  const Option offset = Option::integer("offset").byDefault(0);
  const Option lower = Option::flag("lower").byDefault(true);
  return {
      {.name = "Diagonal",
       .inputs = {x},
       .outputs = {{"y"}},
       .options = {offset, Option::integer("axis1").byDefault(0).orNamed("dim1"),
                   Option::integer("axis2").byDefault(1).orNamed("dim2")},
       .summary =
           "A diagonal of two axes, as the last axis; a positive offset lies above the main one",
       .formula = expandDiagonal},
      {.name = "MakeDiagonal",
       .inputs = {x},
       .outputs = {{"y"}},
       .options = {offset},
       .summary =
           "The square matrices that have the last axis of x as that diagonal, and else zeros",
       .formula = expandMakeDiagonal},
      {.name = "PackTriangle",
       .inputs = {x},
       .outputs = {{"y"}},
       .options = {offset, lower},
       .summary =
           "The triangle from that diagonal outward, row by row; lower counts only at offset 0",
       .formula = expandPackTriangle},
      {.name = "UnpackTriangle",
       .inputs = {x},
       .outputs = {{"y"}},
       .options = {offset, lower},
       .summary = "The inverse of PackTriangle, with zeros elsewhere",
       .formula = expandUnpackTriangle},
  };
}

}  // namespace ingot::expanders
