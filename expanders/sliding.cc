/*!
 * \file sliding.cc
 * \brief Convolution and pooling: a matrix product and a reduction of sliding windows.
 */
#include "expanders/sliding.h"

namespace ingot::expanders {
namespace {

using llvm::ArrayRef;

// A window of up to so many positions is written out. Its kernel is then one plain loop.
constexpr int64_t kMostPoolTaps = 5;
constexpr int64_t kMostFilterTaps = 49;

Tensor tapOf(const Tensor& padded, const Sliding& sliding, int64_t tap) {
  return slice(padded, sliding.axis, {tap * sliding.dilation, sliding.count, sliding.step});
}

/*! \brief A filter for each channel, which is last. A matrix product would use one lane. */
Tensor filterEachChannel(const Tensor& padded, const Tensor& w, ArrayRef<Sliding> slidings) {
  int64_t taps = gk::product(ArrayRef<Expr>(w.shape()).drop_front()).constantPart();
  Tensor x = widen(padded);
  Tensor byTap = swapAxes(reshape(widen(w), {w.extent(0), taps}), 0, 1);
  std::optional<Tensor> sum;
  for (int64_t tap = 0; tap < taps; ++tap) {
    llvm::SmallVector<Range> ranges(slidings.size() + 1, {0, x.extent(0)});
    for (int64_t rest = tap; const Sliding& sliding : llvm::reverse(slidings)) {
      int64_t size = sliding.size.constantPart();
      Expr count = floorDiv(x.extent(sliding.axis) - sliding.span(), sliding.step) + 1;
      ranges[sliding.axis] = {rest % size * sliding.dilation, count, sliding.step};
      rest /= size;
    }
    Tensor term = slice(x, ranges) * slice(byTap, 0, {tap, 1});
    sum = sum ? *sum + term : term;
  }
  return cast(*sum, w.element());
}

}  // namespace

void Sliding::padSame(const Expr& extent, bool oddGoesFirst) {
  Expr total = gk::max((gk::ceilDiv(extent, step) - 1) * step + span() - extent, 0);
  head = floorDiv(total, 2);
  tail = total - head;
  if (oddGoesFirst) std::swap(head, tail);
}

llvm::SmallVector<Sliding> slidingsOf(const Options& options, const Tensor& x, int64_t first,
                                      ArrayRef<Expr> sizes) {
  Scope& scope = x.scope();
  size_t axes = sizes.size();
  Axes steps = options.sizes("strides", axes, Axes(axes, 1));
  Axes dilations = options.sizes("dilations", axes, Axes(axes, 1));
  Axes pads = options.sizes("pads", 2 * axes, Axes(2 * axes, 0));
  llvm::StringRef mode = options.text("auto_pad", "NOTSET");
  scope.require(llvm::is_contained({"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}, mode),
                "attribute 'auto_pad' cannot be '{0}'", mode);
  llvm::SmallVector<Sliding> slidings;
  for (size_t i = 0; i < axes; ++i) {
    if (!scope.require(sizes[i] != 0 && steps[i] > 0 && dilations[i] > 0,
                       "needs a positive window, stride and dilation") ||
        !scope.requireValid({sizes[i], dilations[i]})) {
      return {};
    }
    Sliding sliding{first + static_cast<int64_t>(i), sizes[i], steps[i], dilations[i]};
    Expr extent = x.extent(sliding.axis);
    if (mode == "NOTSET") std::tie(sliding.head, sliding.tail) = std::pair(pads[i], pads[axes + i]);
    if (mode.starts_with("SAME")) sliding.padSame(extent, mode == "SAME_LOWER");
    Expr spare = extent + sliding.head + sliding.tail - sliding.span();
    sliding.count = floorDiv(spare, sliding.step) + 1;
    // No window starts in the padding at the end.
    if (mode == "NOTSET" && options.flag("ceil_mode"))
      sliding.count =
          gk::min(ceilDiv(spare, sliding.step) + 1, ceilDiv(extent + sliding.head, sliding.step));
    scope.require(sliding.count.asConstant().value_or(1) > 0,
                  "a window that spans {0} does not fit in axis {1} of {2}", sliding.span(),
                  sliding.axis, x.str());
    slidings.push_back(sliding);
  }
  return slidings;
}

Tensor pool(Combiner combiner, const Tensor& x, ArrayRef<Sliding> slidings) {
  bool sums = combiner == Combiner::Sum;
  Tensor y = x;
  for (const Sliding& sliding : llvm::reverse(slidings)) {
    Expr covered = (sliding.count - 1) * sliding.step + sliding.span();
    Expr tail = gk::max(covered - sliding.head - y.extent(sliding.axis), 0);
    if (!tail.asConstant()) tail = sliding.tail + (sliding.step - 1);
    Tensor padded = pad(y, sliding.axis, sliding.head, tail, sums ? 0 : lowestOf(x.element()));
    if (sliding.size.asConstant().value_or(INT64_MAX) > kMostPoolTaps) {
      Tensor all = windows(slice(padded, sliding.axis, {0, covered}), sliding.axis, sliding.size,
                           sliding.step, sliding.dilation);
      y = dropAxes(reduce(combiner, all, sliding.axis + 1), sliding.axis + 1);
      continue;
    }
    y = tapOf(padded, sliding, 0);
    for (int64_t tap = 1; tap < sliding.size.constantPart(); ++tap)
      y = apply(sums ? ScalarOp::Add : ScalarOp::Max, {y, tapOf(padded, sliding, tap)});
  }
  return y;
}

// One matrix product for each group, arranged so that neither layout is transposed.
Tensor convolve(const Tensor& x, const Tensor& w, ArrayRef<Sliding> slidings, int64_t groups) {
  Scope& scope = x.scope();
  if (!x) return x;
  bool channelsLast = slidings.front().axis == 1;
  int64_t c = channelsLast ? x.rank() - 1 : 1;
  auto perGroup = [&](const Expr& extent, llvm::StringRef what) {
    scope.require(gk::mod(extent, groups).asConstant().value_or(0) == 0,
                  "cannot divide the {0} {1} into {2} groups", extent, what, groups);
    return gk::floorDiv(extent, groups);
  };
  Expr channels = perGroup(x.extent(c), "channels of x");
  Expr filters = perGroup(w.extent(0), "filters of w");
  Shape shape = w.shape();
  shape[c] = channels;
  Expr taps = 1;
  Tensor patches = x;
  for (const Sliding& sliding : slidings) {
    taps = taps * (shape[sliding.axis] = sliding.size);
    patches = pad(patches, sliding.axis, sliding.head, sliding.tail, 0);
  }
  Tensor weights = conform(w, shape, "w");
  if (!weights || !scope.requireValid(shape)) return scope.poison();
  Tensor padded = patches;
  Axes places;
  Axes within;
  Shape result = {x.extent(0)};
  for (auto [i, sliding] : llvm::enumerate(slidings)) {
    places.push_back(sliding.axis + static_cast<int64_t>(i));
    within.push_back(places.back() + 1);
    patches = windows(patches, places.back(), sliding.size, sliding.step, sliding.dilation);
    result.push_back(patches.extent(places.back()));
  }
  if (!patches) return patches;
  if (channelsLast && channels == 1 && filters == 1 && x.extent(c) == groups &&
      taps.asConstant().value_or(INT64_MAX) <= kMostFilterTaps) {
    return filterEachChannel(padded, weights, slidings);
  }

  Expr depth = channels * taps;
  Expr pixels = gk::product(ArrayRef<Expr>(result).drop_front());
  weights = reshape(weights, {groups, filters, depth});
  result.insert(result.begin() + c, filters * groups);
  auto reordered = [&](const Axes& a, const Axes& b, const Axes& last) {
    return transpose(patches, llvm::to_vector(llvm::concat<const int64_t>(a, b, last)));
  };
  if (!channelsLast) {
    Tensor columns =
        reshape(reordered({0, 1}, within, places), {x.extent(0), groups, depth, pixels});
    return reshape(matmul(weights, columns), result);
  }
  pixels = pixels * x.extent(0);
  places.insert(places.begin(), 0);
  Tensor rows = reshape(reordered(places, within, {-1}), {pixels, taps, groups, channels});
  if (groups > 1) rows = transpose(rows, {2, 0, 1, 3});
  Tensor y = matmul(reshape(rows, {groups, pixels, depth}), swapAxes(weights, 1, 2));
  return reshape(groups > 1 ? swapAxes(y, 0, 1) : y, result);
}

}  // namespace ingot::expanders
