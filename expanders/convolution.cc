/*!
 * \file convolution.cc
 * \brief Conv2D and Pool2D: a matrix product and a reduction of sliding windows.
 */
#include "expanders/families.h"

namespace ingot::expanders {
namespace {

using llvm::StringRef;

/*! \brief x [N, H, W, C] and weights [O, KH, KW, C] to [N, OH, OW, O]. */
Tensor expandConv2D(const Call& call) {
  const Options& options = call.options;
  const Tensor& weights = call[1];
  Axes strides = options.sizes("stride", 4, Axes(4, 1));
  Axes dilations = options.sizes("dilation", 4, Axes(4, 1));
  Axes padding = options.sizes("pad_list", 4, Axes(4, 0));  // Top, bottom, left, right.
  for (StringRef name : {"group", "groups"}) {
    int64_t groups = options.integer(name, 1);
    call.scope.require(groups == 1, "supports only one group, not {0}", groups);
  }
  call.scope.require(strides[0] == 1 && strides[1] == 1 && dilations[0] == 1 && dilations[1] == 1,
                     "the first two entries of 'stride' and 'dilation' must be 1");
  requireRank(call[0], 4, "x");
  requireRank(weights, 4, "the weights");
  Expr filters = weights.extent(0);
  Expr height = weights.extent(1);
  Expr width = weights.extent(2);
  Expr channels = call[0].extent(3);
  Tensor kernel = conform(weights, {filters, height, width, channels}, "the weights");

  Tensor x = pad(pad(call[0], 1, padding[0], padding[1], 0), 2, padding[2], padding[3], 0);
  x = windows(x, 1, height, strides[2], dilations[2]);
  x = windows(x, 3, width, strides[3], dilations[3]);
  Tensor patches = swapAxes(x, 2, 3);  // [N, OH, OW, KH, KW, C]
  Shape pixels = {patches.extent(0), patches.extent(1), patches.extent(2)};
  Expr depth = height * width * channels;
  Tensor y = matmul(reshape(patches, {1, gk::product(pixels), depth}),
                    swapAxes(reshape(kernel, {1, filters, depth}), 1, 2));
  return reshape(y, {pixels[0], pixels[1], pixels[2], filters});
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
  StringRef layout = call.options.text("data_layout", "NCHW");
  StringRef tile = layout;
  bool tiled = tile.consume_front("NCHW") && tile.ltrim("0123456789") == "c";
  call.scope.require(tiled || layout == "NCHW" || layout == "NHWC",
                     "attribute 'data_layout' must be NCHW, NHWC or like NCHW8c, not '{0}'",
                     layout);
  requireRank(call[0], tiled ? 5 : 4, "x");
  return layout == "NHWC" ? 1 : 2;
}

/*! \brief Padding never wins a maximum, and counts as zeros in an average. */
Tensor expandPool2D(const Call& call) {
  const Options& options = call.options;
  const Tensor& x = call[0];
  int64_t h = heightAxis(call);
  StringRef kind = options.text("pool_type");
  bool average = kind == "avg";
  call.scope.require(average || kind == "max",
                     "attribute 'pool_type' must be max or avg, not '{0}'", kind);
  if (average) requireFloat(x, "an average");
  if (options.flag("global")) return average ? reduceMean(x, {h, h + 1}) : reduceMax(x, {h, h + 1});

  Axes sizes = options.sizes("kernel_size", 2);
  Axes steps = options.sizes("strides", 2, Axes(2, 1));
  bool padded = !options.integers("pad", Axes()).empty();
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

Family convolution() { return {{"Conv2D", 2, expandConv2D}, {"Pool2D", 1, expandPool2D}}; }

}  // namespace ingot::expanders
