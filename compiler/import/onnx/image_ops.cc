/*!
 * \file image_ops.cc
 * \brief ONNX's ops that rearrange images, or sample them at places that tensors give.
 */
#include "compiler/import/onnx/ops.h"
#include "expanders/positions.h"
#include "expanders/sampling.h"
#include "expanders/sliding.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

Tensor sumOf(const Results& terms) {
  Tensor sum = terms.front();
  for (const Tensor& term : llvm::drop_begin(terms)) sum = sum + term;
  return sum;
}

/*! \brief [N, C, ...] as [N * C, ...]. */
Tensor asPlanes(const Tensor& x) {
  return reshape(widen(x), joined(x.extent(0) * x.extent(1), extentsFrom(x, 2)));
}

int64_t blockOf(const Node& node) {
  int64_t side = node.options.sizes("blocksize", 1)[0];
  requireRank(node[0], 4, "input 0");
  return node.scope.require(side > 0 && side <= INT16_MAX, "there is no blocksize {0}", side) ? side
                                                                                              : 1;
}

Results depthToSpace(const Node& node) {
  Tensor x = node[0];
  int64_t side = blockOf(node);
  StringRef mode = node.options.text("mode", "DCR");
  node.scope.require(mode == "DCR" || mode == "CRD", "there is no mode '{0}'", mode);
  Expr channels = floorDiv(x.extent(1), side * side);
  Tensor y =
      mode == "DCR"
          ? transpose(reshape(x, {x.extent(0), side, side, channels, x.extent(2), x.extent(3)}),
                      {0, 3, 4, 1, 5, 2})
          : transpose(reshape(x, {x.extent(0), channels, side, side, x.extent(2), x.extent(3)}),
                      {0, 1, 4, 2, 5, 3});
  return reshape(y, {x.extent(0), channels, x.extent(2) * side, x.extent(3) * side});
}

Results spaceToDepth(const Node& node) {
  Tensor x = node[0];
  int64_t side = blockOf(node);
  Expr height = floorDiv(x.extent(2), side);
  Expr width = floorDiv(x.extent(3), side);
  Tensor y = transpose(reshape(x, {x.extent(0), x.extent(1), height, side, width, side}),
                       {0, 3, 5, 1, 2, 4});
  return reshape(y, {x.extent(0), x.extent(1) * (side * side), height, width});
}

Results centerCropPad(const Node& node) {
  Tensor x = node[0];
  Axes axes = node.options.integers("axes", x.axes({}));
  Shape sizes = node.sizes(1);
  node.scope.require(sizes.size() == axes.size(), "needs {0} sizes, not {1}", axes.size(),
                     sizes.size());
  for (auto [given, size] : llvm::zip(axes, sizes)) {
    int64_t axis = x.axis(given);
    Tensor excess = node.scope.size(x.extent(axis) - size);
    Tensor at = node.scope.iota(size, 0) + excess / 2;
    x = gather(pad(x, axis, 0, 1, 0),
               where(isInside(at, x.extent(axis)), at, node.scope.size(x.extent(axis))), axis);
  }
  return x;
}

Results affineGrid(const Node& node) {
  Scope& scope = node.scope;
  Shape size = node.sizes(1);
  if (size.size() < 3) return scope.fail("needs the size of a batch of images");
  Shape grid(size.begin() + 2, size.end());
  auto count = std::ssize(grid);
  Tensor theta = conform(widen(node[0]), {node[0].extent(0), count, count + 1}, "theta");
  if (!scope.requireValid(grid)) return {};
  auto column = [&](int64_t position) {
    return reshape(pick(theta, 2, position),
                   joined(joined(theta.extent(0), Shape(count, 1)), {count}));
  };
  Tensor sum = asFloat64(column(count));
  for (int64_t axis : llvm::seq(count)) {
    Tensor extent = asFloat64(scope.size(grid[axis]));
    Tensor twice = 2 * asFloat64(scope.iota(joined(grid, {1}), axis)) + 1 - extent;
    sum = sum + asFloat64(column(count - 1 - axis)) * twice /
                    (node.options.flag("align_corners") ? maximum(extent - 1, 1) : extent);
  }
  return cast(sum, node[0].element());
}

/*! \brief Folds coordinates into [low, high], as mirrors at both would. */
Tensor reflect(const Tensor& x, const Tensor& low, const Tensor& high) {
  Tensor span = high - low;
  Tensor folded = abs(x - low) % (2 * span);
  return where(span > 0, low + minimum(folded, 2 * span - folded), low);
}

Results gridSample(const Node& node) {
  Scope& scope = node.scope;
  Tensor x = node[0];
  int64_t count = x.rank() - 2;
  StringRef mode = node.options.text("mode", "linear");
  StringRef padding = node.options.text("padding_mode", "zeros");
  mode.consume_front("bi");
  scope.require(llvm::is_contained({"nearest", "linear", "cubic"}, mode), "there is no mode '{0}'",
                mode);
  scope.require(llvm::is_contained({"zeros", "border", "reflection"}, padding),
                "there is no padding_mode '{0}'", padding);
  scope.require(count >= 1 && count <= 3, "samples from 1 to 3 axes, not {0}", x.str());
  if (!requireRank(node[1], x.rank(), "the grid") || !requireFloat(x, "input 0")) return {};
  Filter filter = mode == "nearest"  ? Filter::kNearest
                  : mode == "linear" ? Filter::kLinear
                                     : Filter::kCubic;
  Tensor grid = conform(widen(node[1]), joined(extentsBefore(node[1], -1), {count}), "the grid");
  grid = insertAxis(conform(grid, resized(grid, 0, x.extent(0)), "the grid"), 1);
  bool aligns = node.options.flag("align_corners");
  llvm::SmallVector<Taps> axes;
  for (int64_t axis : llvm::seq(count)) {
    Tensor last = scope.size(x.extent(2 + axis) - 1, grid.element());
    Tensor share = pick(grid, -1, count - 1 - axis) + 1;
    Tensor places = aligns ? share / 2 * last : (share * (last + 1) - 1) / 2;
    Tensor low = scope.fill(aligns ? 0 : -0.5, grid.element());
    auto inside = [&](const Tensor& at) {
      return clamp(padding == "border" ? at : reflect(at, low, last - low), 0, last);
    };
    axes.push_back(tapsAround(
        filter, padding == "zeros" || filter == Filter::kCubic ? places : inside(places)));
    for (Tap& tap : axes.back()) {
      if (padding != "zeros") tap.index = asInt64(inside(cast(tap.index, grid.element())));
    }
  }
  Tensor planes = reshape(scope.iota(x.extent(0) * x.extent(1), 0),
                          joined(extentsBefore(x, 2), Shape(count, 1)));
  return cast(sumOf(sampleCorners(asPlanes(x), planes, axes)), x.element());
}

/*! \brief The samples are [regions, channels, rows, columns, down, across]. */
Results roiAlign(const Node& node) {
  Scope& scope = node.scope;
  Tensor x = node[0];
  requireRank(x, 4, "input 0");
  StringRef mode = node.options.text("mode", "avg");
  StringRef coordinates = node.options.text("coordinate_transformation_mode",
                                            node.opset < 16 ? "output_half_pixel" : "half_pixel");
  scope.require(mode == "avg" || mode == "max", "there is no mode '{0}'", mode);
  scope.require(coordinates == "half_pixel" || coordinates == "output_half_pixel",
                "there is no coordinate_transformation_mode '{0}'", coordinates);
  Tensor regions = conform(widen(node[1]), {node[2].extent(0), 4}, "the regions") *
                       node.real("spatial_scale", 1) -
                   (coordinates == "half_pixel" ? 0.5 : 0);
  node.demand(isInside(node[2], x.extent(0)), "a region's image is not in the batch");
  int64_t ratio = node.options.sizes("sampling_ratio", 1, Axes{0})[0];
  llvm::SmallVector<Taps> axes;
  Tensor isSampled = scope.fill(1, scope.builder().getI1Type());
  Tensor samples = scope.fill(1, regions.element());
  for (int64_t axis : {0, 1}) {
    int64_t bins = node.options.sizes(axis == 0 ? "output_height" : "output_width", 1, Axes{1})[0];
    Tensor start = along(pick(regions, 1, 1 - axis), 0, 6);
    Tensor length = along(pick(regions, 1, 3 - axis), 0, 6) - start;
    Tensor bin = (coordinates == "half_pixel" ? length : maximum(length, 1)) / bins;
    Tensor own = ratio > 0 ? scope.fill(ratio, bin.element()) : maximum(ceil(bin), 0);
    Expr most = ratio > 0 ? ratio : node.measured(maximum(reduceMax(asInt64(own), {}), 1))[0];
    auto steps = [&](const Expr& count, int64_t place) {
      return cast(along(scope.iota(count, 0), place, 6), bin.element());
    };
    Tensor places = start + steps(bins, 2 + axis) * bin + (steps(most, 4 + axis) + 0.5) * bin / own;
    Tensor extent = scope.size(x.extent(2 + axis), bin.element());
    Tensor isNear = (places >= -1) & (places <= extent);
    axes.push_back(tapsAround(Filter::kLinear, where(isNear, clamp(places, 0, extent - 1), -2)));
    isSampled = isSampled & (steps(most, 4 + axis) < own);
    samples = samples * own;
  }
  Tensor planes = along(asInt64(node[2]), 0, 6) * scope.size(x.extent(1)) +
                  along(scope.iota(x.extent(1), 0), 1, 6);
  Results corners = sampleCorners(asPlanes(x), planes, axes);
  Tensor y = reduceSum(where(isSampled, sumOf(corners), 0), {4, 5}) / maximum(samples, 1);
  if (mode == "max") {
    Tensor best = maximum(maximum(corners[0], corners[1]), maximum(corners[2], corners[3]));
    y = where(samples > 0, reduceMax(where(isSampled, best, -INFINITY), {4, 5}), 0);
  }
  return cast(dropAxes(y, {4, 5}), x.element());
}

/*! \brief The patches are [N, groups of offsets, their channels, taps, pixels]. */
Results deformedConvolution(const Node& node) {
  Scope& scope = node.scope;
  Tensor x = node[0];
  Tensor w = widen(node[1]);
  int64_t count = x.rank() - 2;
  int64_t groups = node.options.sizes("group", 1, Axes{1})[0];
  int64_t shifts = node.options.sizes("offset_group", 1, Axes{1})[0];
  scope.require(count >= 1 && count <= 3 && groups > 0 && shifts > 0,
                "needs from 1 to 3 axes, and positive groups");
  if (!requireRank(w, x.rank(), "the filters")) return {};
  Shape sizes = extentsFrom(w, 2);
  llvm::SmallVector<Sliding> slidings = slidingsOf(node.options, x, 2, sizes);
  Shape image =
      llvm::map_to_vector<4>(slidings, [](const Sliding& sliding) { return sliding.count; });
  Shape grid = joined(sizes, image);
  if (!scope.requireValid(grid)) return {};
  Shape patches = {x.extent(0), shifts, 1, gk::product(sizes), gk::product(image)};
  auto perPixel = [&](size_t input, int64_t parts) {
    Tensor given =
        conform(widen(node[input]), joined({x.extent(0), patches[3] * (shifts * parts)}, image),
                "offsets or a mask");
    return reshape(given, {patches[0], shifts, 1, patches[3], parts, patches[4]});
  };
  llvm::SmallVector<Taps> axes;
  for (const Sliding& sliding : slidings) {
    int64_t i = sliding.axis - 2;
    Tensor plain = scope.iota(grid, count + i) * sliding.step +
                   scope.iota(grid, i) * sliding.dilation - scope.size(sliding.head);
    axes.push_back(tapsAround(Filter::kLinear, cast(asMatrix(plain, count), w.element()) +
                                                   pick(perPixel(2, count), 4, i)));
  }
  Tensor planes = reshape(scope.iota(x.extent(0) * x.extent(1), 0),
                          {x.extent(0), shifts, floorDiv(x.extent(1), shifts), 1, 1});
  Tensor columns = sumOf(sampleCorners(asPlanes(x), planes, axes));
  if (node.has(4)) columns = columns * pick(perPixel(4, 1), 4, 0);
  Expr depth = w.extent(1) * patches[3];
  Tensor y = matmul(reshape(w, {groups, floorDiv(w.extent(0), groups), depth}),
                    reshape(columns, {x.extent(0), groups, depth, patches[4]}));
  y = reshape(y, joined({x.extent(0), w.extent(0)}, image));
  return cast(
      node.has(3) ? y + along(conform(widen(node[3]), w.extent(0), "the bias"), 1, y.rank()) : y,
      x.element());
}

}  // namespace

Family imageOps() {
  return {
      {"DepthToSpace", depthToSpace, "blocksize mode"},
      {"SpaceToDepth", spaceToDepth, "blocksize"},
      {"CenterCropPad", centerCropPad, "axes"},
      {"AffineGrid", affineGrid, "align_corners"},
      {"GridSample", gridSample, "align_corners mode padding_mode"},
      {"RoiAlign", roiAlign,
       "coordinate_transformation_mode mode output_height output_width sampling_ratio "
       "spatial_scale"},
      {"DeformConv", deformedConvolution, "dilations group kernel_shape offset_group pads strides"},
  };
}

}  // namespace ingot::onnx
