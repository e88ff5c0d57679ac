/*!
 * \file convolution.cc
 * \brief Conv, and MindSpore's Conv2D and Pool2D.
 */
#include "expanders/families.h"
#include "expanders/products.h"
#include "expanders/sliding.h"

namespace ingot::expanders {
namespace {

using llvm::StringRef;

/*! \brief The entries for H and W of an attribute [1, 1, h, w]. */
Axes spatial(const Call& call, StringRef name) {
  Axes values = call.options.sizes(name, 4);
  call.scope.require(values[0] == 1 && values[1] == 1 && values[2] > 0 && values[3] > 0,
                     "attribute '{0}' must be [1, 1, h, w] with positive h and w", name);
  return {values[2], values[3]};
}

/*! \brief Top, bottom, left and right, unless `pad_mode` leaves them to be worked out. */
std::optional<Axes> statedPadding(const Options& options) {
  if (!options.integers("pad_list", Axes()).empty()) return options.sizes("pad_list", 4);
  StringRef mode = options.text("pad_mode");
  if (mode == "same") return std::nullopt;
  if (mode == "valid") return Axes(4, 0);
  Axes widths = options.sizes("pad");
  return widths.size() == 1 ? Axes(4, widths[0]) : options.sizes("pad", 4);
}

int64_t groupCount(const Call& call) {
  int64_t group = call.options.sizes("group", 1)[0];
  int64_t groups = call.options.sizes("groups", 1)[0];
  bool sound = call.scope.require(
      group > 0 && groups > 0 && (group == groups || group == 1 || groups == 1),
      "attributes 'group' and 'groups' must be positive and agree, not {0} and {1}", group, groups);
  return sound ? std::max(group, groups) : 1;
}

Results expandConv2D(const Call& call) {
  auto [working, result] = productTypes(call);
  int64_t groups = groupCount(call);
  if (!requireRank(call[0], 4, "x") || !requireRank(call[1], 4, "w")) return {};
  int64_t h = call.options.text("format") == "NHWC" ? 1 : 2;
  Shape kernel = {call[1].extent(h), call[1].extent(h + 1)};
  if (call.options.has("kernel_size")) {
    Axes sizes = call.options.sizes("kernel_size");
    if (sizes.size() != 1) sizes = call.options.sizes("kernel_size", 2);
    kernel = {sizes.front(), sizes.back()};
  }
  Axes strides = spatial(call, "stride");
  Axes dilations = spatial(call, "dilation");
  std::optional<Axes> stated = statedPadding(call.options);
  llvm::SmallVector<Sliding> slidings;
  for (int64_t i : {0, 1}) {
    if (!call.scope.requireValid({kernel[i], dilations[i]})) return {};
    Sliding& sliding = slidings.emplace_back(Sliding{h + i, kernel[i], strides[i], dilations[i]});
    if (stated) {
      std::tie(sliding.head, sliding.tail) = std::pair((*stated)[2 * i], (*stated)[2 * i + 1]);
    } else {
      sliding.padSame(call[0].extent(h + i));
    }
  }
  return cast(convolve(cast(call[0], working), cast(call[1], working), slidings, groups), result);
}

Results expandConv(const Call& call) {
  auto [x, w] = call.take<2>();
  int64_t groups = call.options.sizes("group", 1)[0];
  call.scope.require(groups > 0, "attribute 'group' must be positive");
  call.scope.require(x.rank() >= 3, "needs at least rank 3 for x, not {0}", x.str());
  if (!requireRank(w, x.rank(), "w")) return {};
  int64_t first = call.options.text("format") == "NHWC" ? 1 : 2;
  Shape shape = w.shape();
  return convolve(
      x, w, slidingsOf(call.options, x, first, llvm::ArrayRef(shape).slice(first, x.rank() - 2)),
      groups);
}

/*! \brief How windows slide along one axis. */
struct Sweep {
  int64_t size;
  int64_t step;
  int64_t head;
  int64_t tail;
  bool roundUp;  //!< Whether a last window may stick out of the padding.

  Expr padded(const Expr& extent) const { return extent + head + tail; }
};

Tensor slide(const Tensor& x, int64_t axis, const Sweep& sweep, Number filler) {
  // This much more padding admits exactly the window that would otherwise be cut short.
  int64_t overhang = sweep.roundUp ? std::max<int64_t>(sweep.step - 1, 0) : 0;
  Tensor padded = pad(x, axis, sweep.head, sweep.tail + overhang, filler);
  return windows(padded, axis, sweep.size, sweep.step);
}

/*! \brief How many positions of each window along an axis lie in the data or its padding. */
Tensor coverage(const Tensor& sums, int64_t axis, const Expr& extent, const Sweep& sweep) {
  Scope& scope = sums.scope();
  if (!sweep.roundUp || !sums) return scope.fill(sweep.size, sums.element());
  Shape shape(sums.rank(), 1);
  shape[axis] = sums.extent(axis);
  Tensor starts = scope.iota(shape, axis) * sweep.step;
  Tensor left = scope.size(sweep.padded(extent), starts.element()) - starts;
  return cast(maximum(minimum(left, sweep.size), 1), sums.element());
}

/*! \brief The axis of H, which W follows. */
int64_t heightAxis(const Call& call) {
  StringRef layout = call.options.text("data_layout");
  StringRef tile = layout;
  bool tiled = tile.consume_front("NCHW") && tile.ltrim("0123456789") == "c";
  call.scope.require(tiled || layout == "NCHW" || layout == "NHWC",
                     "attribute 'data_layout' must be NCHW, NHWC or like NCHW8c, not '{0}'",
                     layout);
  requireRank(call[0], tiled ? 5 : 4, "x");
  return layout == "NHWC" ? 1 : 2;
}

/*! \brief Padding never wins a maximum, and counts as zeros in an average. */
Results expandPool2D(const Call& call) {
  const Options& options = call.options;
  const Tensor& x = call[0];
  int64_t h = heightAxis(call);
  bool average = options.text("pool_type") == "avg";
  if (average) requireFloat(x, "an average");
  if (options.flag("global")) return average ? reduceMean(x, {h, h + 1}) : reduceMax(x, {h, h + 1});

  Axes sizes = options.sizes("kernel_size", 2);
  Axes steps = options.sizes("strides", 2);
  bool padded = !options.integers("pad").empty();
  Axes padding = padded ? options.sizes("pad", 4) : Axes(4, 0);  // Top, left, bottom, right.
  bool roundUp = options.flag("round_mode");
  Sweep down{sizes[0], steps[0], padding[0], padding[2], roundUp};
  Sweep across{sizes[1], steps[1], padding[1], padding[3], roundUp};

  Number filler = average ? 0 : lowestOf(x.element());
  Tensor patches = slide(slide(average ? widen(x) : x, h + 1, across, filler), h, down, filler);
  Axes within = {h + 1, h + 3};
  if (!average) return dropAxes(reduceMax(patches, within), within);
  Tensor sums = dropAxes(reduceSum(patches, within), within);
  Tensor count =
      coverage(sums, h, x.extent(h), down) * coverage(sums, h + 1, x.extent(h + 1), across);
  return cast(sums / count, x.element());
}

}  // namespace

Family convolution() {
  return {
      {.name = "Conv",
       .inputs = {{"x"}, {.name = "w", .typeOf = "x"}},
       .outputs = {{"y", "x"}},
       .options = {channelFormat(), Option::integers("strides"), Option::integers("dilations"),
                   Option::integers("pads"),
                   Option::text("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"})
                       .byDefault("NOTSET"),
                   Option::integer("group").byDefault(1)},
       .summary =
           "Cross-correlates x [N, C, ...] with w [O, C/group, ...] along any number of axes, "
           "as ONNX does; under NHWC, C is last in both. pads lists all starts, then all ends",
       .formula = expandConv},
      {.name = "Conv2D",
       .inputs = {{"x", Elements::kReals},
                  {.name = "w", .elements = Elements::kReals, .typeOf = "x"}},
       .outputs = {{"y"}},
       .options = {channelFormat().starred(), Option::integers("kernel_size").starred(),
                   Option::integers("stride").byDefault(Axes(4, 1)).starred(),
                   Option::integers("dilation").byDefault(Axes(4, 1)).starred(),
                   Option::text("pad_mode", {"pad", "same", "valid"}).byDefault("valid").starred(),
                   Option::integers("pad_list").starred(),
                   Option::integers("pad").byDefault(Axes{0}),
                   Option::integer("group").byDefault(1).starred(),
                   Option::integer("groups").byDefault(1).starred(), Option::text("dst_type")},
       .formats = Formats::kChannels,
       .summary = "Cross-correlates x [N, C, H, W] with w [O, C/group, KH, KW]; under NHWC, C is "
                  "last in both. stride and dilation are [1, 1, h, w]. pad_list is top, bottom, "
                  "left, right; only without it does pad_mode decide",
       .formula = expandConv2D},
      {.name = "Pool2D",
       .inputs = {{"x", Elements::kAny}},
       .outputs = {{"y"}},
       .options = {Option::text("pool_type", {"max", "avg"}).needed(),
                   Option::text("data_layout").byDefault("NCHW"),
                   Option::flag("global").byDefault(false), Option::integers("kernel_size"),
                   Option::integers("strides").byDefault(Axes(2, 1)),
                   Option::integers("pad").byDefault(Axes()),
                   Option::flag("round_mode").byDefault(false)},
       .summary =
           "The maximum or mean of each window, or with global of each image. data_layout is NCHW, "
           "NHWC or like NCHW8c. pad is top, left, bottom, right: it never wins a maximum, and "
           "counts as zeros in a mean. round_mode rounds the output's extents up",
       .formula = expandPool2D},
  };
}

}  // namespace ingot::expanders
