/*!
 * \file signal_ops.cc
 * \brief ONNX's windows and Fourier transforms. A transform is a matrix product in float64.
 */
#include <numbers>

#include "compiler/import/onnx/ops.h"
#include "compiler/import/onnx/run_time_shapes.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

constexpr double kTurn = 2 * std::numbers::pi;

mlir::Type outputElement(const Node& node) {
  return elementFor(node.scope, node.options.integer("output_datatype", 1));
}

/*! \brief a - b cos(t) + c cos(2t), over one turn. */
Tensor cosineWindow(const Node& node, double a, double b, double c) {
  Expr size = node.size(0);
  Tensor period = asFloat64(node.scope.size(node.options.flag("periodic", true) ? size : size - 1));
  Tensor angles = asFloat64(node.scope.iota(size, 0)) * kTurn / period;
  return cast(c * cos(2 * angles) - b * cos(angles) + a, outputElement(node));
}

Results melWeights(const Node& node) {
  Scope& scope = node.scope;
  Expr bands = node.size(0);
  Expr length = node.size(1);
  auto real = [&](size_t input) { return asFloat64(scalar(node[input], "a frequency")); };
  // Mels are proportional to this.
  Tensor low = log1p(real(3) / 700);
  Tensor step = (log1p(real(4) / 700) - low) / asFloat64(scope.size(bands + 2));
  auto edge = [&](int64_t offset) {
    Tensor hertz = 700 * expm1(asFloat64(scope.iota(bands, 0) + offset) * step + low);
    return floor(asFloat64(scope.size(length + 1)) * hertz / real(2));
  };
  Tensor bins = asFloat64(scope.iota({floorDiv(length, 2) + 1, 1}, 0));
  Tensor middle = edge(1);
  Tensor slope = where(bins < middle, (bins - edge(0)) / (middle - edge(0)),
                       (edge(2) - bins) / (edge(2) - middle));
  return cast(where(equal(bins, middle), 1, maximum(slope, 0)), outputElement(node));
}

/*! \brief Along the middle axis of [before, N, after], where `after` ends in 1 or 2 parts. Those
 * become a fourth axis. */
Tensor transform(const Tensor& x, int64_t parts, const Expr& length, bool isInverse,
                 bool isOneSided) {
  Scope& scope = x.scope();
  Expr half = floorDiv(length, 2) + 1;
  Shape shape = {isOneSided && !isInverse ? half : length, x.extent(1)};
  Tensor size = scope.size(length);
  Tensor terms = scope.iota(shape, 1);
  Tensor angles = asFloat64(scope.iota(shape, 0) * terms % size) * (isInverse ? kTurn : -kTurn) /
                  asFloat64(size);
  // One side stands for its mirror image too.
  Tensor weights = asFloat64(isInverse && isOneSided ? asInt64(2 * terms <= size) +
                                                           asInt64((terms > 0) & (2 * terms < size))
                                                     : asInt64(terms < size));
  if (isInverse) weights = weights / asFloat64(size);
  Tensor split =
      reshape(asFloat64(x), {x.extent(0), x.extent(1), floorDiv(x.extent(2), parts), parts});
  auto times = [&](const Tensor& factors, int64_t part) {
    return matmul(factors * weights, pick(split, 3, part));
  };
  Tensor real = times(cos(angles), 0);
  Tensor imaginary = times(sin(angles), 0);
  if (parts == 2) {
    real = real - times(sin(angles), 1);
    imaginary = imaginary + times(cos(angles), 1);
  }
  return cast(isInverse && isOneSided ? insertAxis(real, 3) : stack({real, imaginary}, 3),
              x.element());
}

int64_t partsOf(const Tensor& x) {
  requireFloat(x, "the signal");
  x.scope().require(x.rank() >= 2 && (x.extent(-1) == 1 || x.extent(-1) == 2),
                    "needs a last extent of 1 or 2, not {0}", x.str());
  return x.extent(-1) == 2 ? 2 : 1;
}

Results fourier(const Node& node) {
  Tensor x = node[0];
  int64_t parts = partsOf(x);
  bool isInverse = node.options.flag("inverse");
  bool isOneSided = node.options.flag("onesided");
  auto along = [&](const Tensor& three) {
    Expr length = node.has(1)               ? node.size(1)
                  : isInverse && isOneSided ? 2 * three.extent(1) - 2
                                            : three.extent(1);
    return transform(three, parts, length, isInverse, isOneSided);
  };
  if (node.has(2)) scalar(node[2], "the axis");
  if (!x) return {};
  if (!node.isFixed(2)) {
    Tensor isNamed = namedAxes(node, 2, x.rank());
    node.demand(~pick(isNamed, 0, x.rank() - 1), "the last axis holds the parts");
    Tensor y = along(aroundAxis(node, x, 2));
    Tensor extents = where(isNamed, node.scope.size(y.extent(1)), vectorOf(node.scope, x.shape()));
    return reshape(y, joined(node.measured(slice(extents, 0, {0, x.rank() - 1})), y.extent(3)));
  }
  int64_t axis = x.axis(node.has(2) ? node.size(2).constantPart()
                                    : node.options.integer("axis", node.opset < 20 ? 1 : -2));
  node.scope.require(axis < x.rank() - 1, "the last axis holds the parts");
  Tensor y = along(reshape(x, {gk::product(extentsBefore(x, axis)), x.extent(axis),
                               gk::product(extentsFrom(x, axis + 1))}));
  Shape shape = resized(x, axis, y.extent(1));
  shape.back() = y.extent(3);
  return reshape(y, shape);
}

Results shortTimeFourier(const Node& node) {
  Scope& scope = node.scope;
  Tensor x = node[0];
  int64_t parts = partsOf(x);
  requireRank(x, 3, "the signal");
  Expr step = node.size(1);
  Expr length = node.has(3) ? node.size(3) : node.has(2) ? node[2].extent(0) : x.extent(1);
  if (!scope.require(step.asConstant().value_or(1) > 0, "needs a positive step")) return {};
  if (!step.asConstant()) node.demand(scope.size(step) > 0, "needs a positive step");
  Shape grid = {floorDiv(x.extent(1) - length, step) + 1, length};
  Tensor frames =
      gather(asFloat64(x), scope.iota(grid, 0) * scope.size(step) + scope.iota(grid, 1), 1);
  if (node.has(2))
    frames = frames * insertAxis(conform(asFloat64(node[2]), length, "the window"), 1);
  Tensor y = transform(reshape(frames, {x.extent(0) * grid[0], length, parts}), parts, length,
                       false, node.options.flag("onesided", true));
  return cast(reshape(y, {x.extent(0), grid[0], y.extent(1), 2}), x.element());
}

}  // namespace

Family signalOps() {
  constexpr StringRef kWindow = "output_datatype periodic";
  return {
      {"HannWindow", [](const Node& n) -> Results { return cosineWindow(n, 0.5, 0.5, 0); },
       kWindow},
      {"HammingWindow",
       [](const Node& n) -> Results { return cosineWindow(n, 25.0 / 46, 21.0 / 46, 0); }, kWindow},
      {"BlackmanWindow", [](const Node& n) -> Results { return cosineWindow(n, 0.42, 0.5, 0.08); },
       kWindow},
      {"MelWeightMatrix", melWeights, "output_datatype"},
      {"DFT", fourier, "axis inverse onesided"},
      {"STFT", shortTimeFourier, "onesided"},
  };
}

}  // namespace ingot::onnx
