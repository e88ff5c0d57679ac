/*!
 * \file resizing.cc
 * \brief Resizes the height and the width of NCHW images.
 */
#include "expanders/families.h"
#include "expanders/sampling.h"

namespace ingot::expanders {
namespace {

template <Filter Kind>
Results expandResize(const Call& call) {
  Scope& scope = call.scope;
  bool aligns = call.options.flag("align_corners");
  bool centers = call.options.flag("half_pixel_centers");
  scope.require(!aligns || !centers,
                "attributes 'align_corners' and 'half_pixel_centers' exclude each other");
  Tensor x = Kind == Filter::kNearest ? call[0] : widen(call[0]);
  if (!requireRank(x, 4, "x")) return {};
  for (int64_t axis = 2; int64_t count : call.options.sizes("size", 2)) {
    Tensor steps = asFloat64(scope.iota({count}, 0));
    Tensor extent = asFloat64(scope.size(x.extent(axis)));
    Tensor places = aligns ? steps * (extent - 1) / std::max<int64_t>(count - 1, 1)
                           : (steps + (centers ? 0.5 : 0)) * extent / count;
    places = Kind == Filter::kNearest ? floor(places + (aligns ? 0.5 : 0))
                                      : places - (centers ? 0.5 : 0);
    x = resample(x, axis++, places, {Kind});
  }
  return x;
}

}  // namespace

Family resizing() {
  const std::vector<Option> options = {Option::integers("size").needed().orOperand(1),
                                       Option::flag("align_corners").byDefault(false),
                                       Option::flag("half_pixel_centers").byDefault(false)};
  return {
      {.name = "ResizeBilinear",
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .options = options,
       .summary = "NCHW images at another size, interpolated from four pixels. Without a flag, the "
                  "top left corners meet",
       .formula = expandResize<Filter::kLinear>},
      {.name = "ResizeNearestNeighbor",
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"y"}},
       .options = options,
       .summary = "The same from one pixel: the nearest with a flag, and else the one before",
       .formula = expandResize<Filter::kNearest>},
  };
}

}  // namespace ingot::expanders
