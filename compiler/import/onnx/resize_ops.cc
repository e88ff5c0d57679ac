/*!
 * \file resize_ops.cc
 * \brief ONNX's Resize, and Upsample before it. Coordinates are computed in float64.
 */
#include "compiler/import/onnx/ops.h"
#include "compiler/import/onnx/run_time_shapes.h"
#include "expanders/sampling.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

/*! \brief How one axis changes. */
struct Scaling {
  int64_t axis;
  Expr length;
  Tensor scale;
  std::optional<double> fixedScale;
};

bool isGiven(const Node& node, size_t input) {
  return node.has(input) && gk::elementCount(node.inputs[input]) != 0;
}

Tensor extentOf(const Node& node, int64_t axis) {
  return asFloat64(node.scope.size(node[0].extent(axis)));
}

Scaling byFixedScale(const Node& node, int64_t axis, double scale) {
  Expr extent = node[0].extent(axis);
  Tensor factor = node.scope.fill(scale, node.scope.builder().getF64Type());
  if (!node.scope.require(scale > 0 && scale <= INT32_MAX, "cannot scale by {0}", scale))
    return {axis, 1, factor};
  // A scale such as 2 or 0.25 keeps a dynamic size a formula.
  constexpr int64_t kSteps = 1 << 10;
  double steps = scale * kSteps;
  if (extent.asConstant())
    return {
        axis,
        static_cast<int64_t>(std::min(scale * static_cast<double>(extent.constantPart()), 0x1p62)),
        factor, scale};
  if (steps == std::floor(steps))
    return {axis, floorDiv(extent * static_cast<int64_t>(steps), kSteps), factor, scale};
  return {axis, node.measured(asInt64(factor * extentOf(node, axis)))[0], factor, scale};
}

std::vector<Scaling> byScales(const Node& node, const Axes& axes, size_t input) {
  llvm::SmallVector<double> fixed = node.reals("scales");
  std::vector<Scaling> scalings;
  if (fixed.empty() &&
      requireFloat(conform(node[input], Expr(std::ssize(axes)), "the scales"), "the scales") &&
      node.isKnown(input)) {
    for (const Known& scale : node.elements(input)) fixed.push_back(get<double>(scale));
  }
  if (!fixed.empty()) {
    node.scope.require(fixed.size() == axes.size(), "needs {0} scales, not {1}", axes.size(),
                       fixed.size());
    for (auto [axis, scale] : llvm::zip(axes, fixed))
      scalings.push_back(byFixedScale(node, axis, scale));
    return scalings;
  }
  Tensor scales = asFloat64(node[input]);
  node.demand(scales > 0, "the scales must be positive");
  Shape extents = llvm::map_to_vector<4>(axes, [&](int64_t axis) { return node[0].extent(axis); });
  for (auto [axis, length] :
       llvm::zip(axes, node.measured(asInt64(scales * asFloat64(vectorOf(node.scope, extents))))))
    scalings.push_back({axis, length, pick(scales, 0, std::ssize(scalings))});
  return scalings;
}

std::vector<Scaling> bySizes(const Node& node, const Axes& axes) {
  Scope& scope = node.scope;
  Shape lengths = node.sizes(3);
  if (!scope.require(lengths.size() == axes.size(), "needs {0} sizes, not {1}", axes.size(),
                     lengths.size()))
    return {};
  Shape own = llvm::map_to_vector<4>(axes, [&](int64_t axis) { return node[0].extent(axis); });
  Tensor extents = asFloat64(vectorOf(scope, own));
  Tensor scales = asFloat64(vectorOf(scope, lengths)) / extents;
  StringRef policy = node.options.text("keep_aspect_ratio_policy", "stretch");
  if (policy != "stretch") {
    scope.require(policy == "not_larger" || policy == "not_smaller", "there is no policy '{0}'",
                  policy);
    scales = broadcastTo(reduce(policy == "not_larger" ? Combiner::Min : Combiner::Max, scales, 0),
                         scales.shape());
    lengths = node.measured(asInt64(scales * extents + 0.5));
  }
  std::vector<Scaling> scalings;
  for (auto [axis, length, extent] : llvm::zip(axes, lengths, own)) {
    Scaling& scaling = scalings.emplace_back(axis, length, pick(scales, 0, std::ssize(scalings)));
    if (length == extent) {
      scaling.fixedScale = 1;
    } else if (length.asConstant() && extent.asConstant()) {
      scaling.fixedScale =
          static_cast<double>(length.constantPart()) / static_cast<double>(extent.constantPart());
    }
  }
  return scalings;
}

/*! \brief Where each element of the result lies in the input. */
Tensor placesOf(const Node& node, StringRef mode, const Scaling& scaling, int64_t position,
                int64_t count) {
  Scope& scope = node.scope;
  Tensor steps = asFloat64(scope.iota(scaling.length, 0));
  Tensor extent = extentOf(node, scaling.axis);
  Tensor whole = asFloat64(scope.size(scaling.length));
  // With scales, the length is that before it is rounded down.
  bool isWhole =
      isGiven(node, 3) && node.options.text("keep_aspect_ratio_policy", "stretch") == "stretch";
  Tensor length = isWhole ? whole : scaling.scale * extent;
  auto unscaled = [&](const Tensor& x) { return isWhole ? x * extent / whole : x / scaling.scale; };
  Tensor centered = unscaled(steps + 0.5) - 0.5;
  if (mode == "asymmetric") return unscaled(steps);
  if (mode == "half_pixel") return centered;
  if (mode == "tf_half_pixel_for_nn") return unscaled(steps + 0.5);
  if (mode == "pytorch_half_pixel") return where(whole > 1, centered, 0);
  if (mode == "half_pixel_symmetric") return extent / 2 * (1 - whole / length) + centered;
  if (mode == "align_corners")
    return where(equal(length, 1), 0, steps * (extent - 1) / (length - 1));
  if (mode != "tf_crop_and_resize")
    return scope.fail("there is no coordinate_transformation_mode '{0}'", mode);
  Tensor region = asFloat64(conform(node[1], Expr(2 * count), "the region"));
  Tensor start = pick(region, 0, position);
  Tensor span = (pick(region, 0, count + position) - start) * (extent - 1);
  return start * (extent - 1) + where(equal(length, 1), span / 2, steps * span / (length - 1));
}

Tensor nearestTo(const Node& node, const Tensor& places, const Tensor& scale) {
  if (node.opset < 11) return where(scale < 1, ceil(places), floor(places));
  StringRef mode = node.options.text("nearest_mode", "round_prefer_floor");
  if (mode == "floor") return floor(places);
  if (mode == "ceil") return ceil(places);
  if (mode == "round_prefer_ceil") return floor(places + 0.5);
  node.scope.require(mode == "round_prefer_floor", "there is no nearest_mode '{0}'", mode);
  return ceil(places - 0.5);
}

/*! \brief The filter is as much wider as the axis shrinks. */
std::pair<Tensor, Expr> stretchOf(const Node& node, const Scaling& scaling, double reach) {
  Tensor factor = minimum(scaling.scale, 1);
  if (scaling.fixedScale && *scaling.fixedScale > 1e-9)
    return {factor, static_cast<int64_t>(std::ceil(reach / std::min(*scaling.fixedScale, 1.0)))};
  return {factor, node.measured(asInt64(where(factor > 0, ceil(reach / factor), 1)))[0]};
}

Results resize(const Node& node) {
  StringRef name = node.options.text("mode", "nearest");
  node.scope.require(llvm::is_contained({"nearest", "linear", "cubic"}, name),
                     "there is no mode '{0}'", name);
  Filter filter = name == "nearest"  ? Filter::kNearest
                  : name == "linear" ? Filter::kLinear
                                     : Filter::kCubic;
  StringRef mode = node.options.text("coordinate_transformation_mode",
                                     node.opset < 11 ? "asymmetric" : "half_pixel");
  bool crops = mode == "tf_crop_and_resize";
  Tensor x = node[0];
  Axes axes = node.options.integers("axes", x.axes({}));
  for (int64_t& axis : axes) axis = x.axis(axis);
  if (x.axes(axes).empty() || axes.empty()) return x;
  if (filter != Filter::kNearest) x = gk::isFloat(x.element()) ? widen(x) : asFloat64(x);

  std::optional<Tensor> isOutside;
  std::vector<Scaling> scalings =
      isGiven(node, 3) ? bySizes(node, axes) : byScales(node, axes, node.opset < 11 ? 1 : 2);
  for (auto [position, scaling] : llvm::enumerate(scalings)) {
    if (!x || (scaling.fixedScale == 1 && !crops)) continue;
    Tensor places = placesOf(node, mode, scaling, static_cast<int64_t>(position), std::ssize(axes));
    Resampling how{filter, node.real("cubic_coeff_a", -0.75), node.options.flag("exclude_outside")};
    if (node.options.flag("antialias") && filter != Filter::kNearest)
      how.stretch = stretchOf(node, scaling, filter == Filter::kCubic ? 2 : 1);
    x = resample(x, scaling.axis,
                 filter == Filter::kNearest ? nearestTo(node, places, scaling.scale) : places, how);
    if (!crops) continue;
    Tensor own =
        along((places < 0) | (places > extentOf(node, scaling.axis) - 1), scaling.axis, x.rank());
    isOutside = isOutside ? *isOutside | own : own;
  }
  if (isOutside) x = where(*isOutside, node.real("extrapolation_value", 0), x);
  return cast(gk::isFloat(x.element()) && !gk::isFloat(node[0].element()) ? rint(x) : x,
              node[0].element());
}

}  // namespace

Family resizeOps() {
  return {
      {"Resize", resize,
       "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
       "extrapolation_value keep_aspect_ratio_policy mode nearest_mode"},
      {"Upsample", resize, "mode scales"},
  };
}

}  // namespace ingot::onnx
