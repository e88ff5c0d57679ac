/*!
 * \file window_ops.cc
 * \brief ONNX's convolution and pooling.
 */
#include "compiler/import/onnx/ops.h"
#include "compiler/import/onnx/quantized_ops.h"
#include "expanders/positions.h"
#include "expanders/registry.h"
#include "expanders/sliding.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

Axes spatialAxes(const Tensor& x) {
  if (!x.scope().require(x.rank() >= 3, "needs at least rank 3, not {0}", x.str())) return {};
  return llvm::to_vector<4>(llvm::seq<int64_t>(2, x.rank()));
}

Tensor withBias(const Node& node, const Tensor& y) {
  return node.has(2) ? y + along(conform(widen(node[2]), y.extent(1), "the bias"), 1, y.rank()) : y;
}

Results convolution(const Node& node) {
  node.equate(node[1].extent(1) * node.options.integer("group", 1), node[0].extent(1));
  std::optional<Tensor> exact = convolutionOfBytes(node, node[0], node[1]);
  Tensor y = withBias(node, exact ? *exact : convolveFloats(node, node[0], node[1]));
  if (node.has(3)) y = y + conform(widen(node[3]), y.shape(), "the sum");
  return cast(activate(node, y), node[0].element());
}

/*! \brief Replaces an axis of filters by two: the taps that one phase of a stride takes, backwards,
 * and the phases. */
Tensor splitPhases(Tensor w, int64_t axis, int64_t step, int64_t dilation) {
  Expr span = (w.extent(axis) - 1) * dilation + 1;
  Tensor spaced = pad(insertAxis(w, axis + 1), axis + 1, 0, dilation - 1, 0);
  w = slice(reshape(spaced, resized(w, axis, w.extent(axis) * dilation)), axis, {0, span});
  Expr taps = ceilDiv(span, step);
  Shape shape = joined(joined(extentsBefore(w, axis), {taps, step}), extentsFrom(w, axis + 1));
  return reverse(reshape(pad(w, axis, 0, taps * step - span, 0), shape), axis);
}

/*! \brief One plain convolution gives each phase of the strides as a channel, so no zero is
 * multiplied. */
Tensor spreadOut(const Node& node, const Axes& steps, const Axes& dilations) {
  Tensor x = widen(node[0]);
  auto count = std::ssize(steps);
  int64_t groups = node.options.sizes("group", 1, Axes{1})[0];
  Tensor w = conform(widen(node[1]), resized(node[1], 0, x.extent(1)), "the filters");
  if (!node.scope.require(groups > 0, "needs a positive group") ||
      !requireRank(w, x.rank(), "the filters"))
    return node.scope.poison();
  Expr filters = w.extent(1) * groups;
  w = reshape(w, joined({groups, floorDiv(w.extent(0), groups)}, extentsFrom(w, 1)));
  Axes order = {0, 2};
  Axes tapAxes = {1};
  for (int64_t i : llvm::seq(count)) {
    w = splitPhases(w, 3 + 2 * i, steps[i], dilations[i]);
    x = pad(x, 2 + i, w.extent(3 + 2 * i) - 1, w.extent(3 + 2 * i) - 1, 0);
    tapAxes.push_back(3 + 2 * i);
    order.push_back(4 + 2 * i);
  }
  order.append(tapAxes);
  w = transpose(w, order);
  w = reshape(w, joined(gk::product(extentsBefore(w, count + 2)), extentsFrom(w, count + 2)));
  Results phases = createComposite(
      "Conv", {node.scope, {x, w}, {node.scope, node.settings({{"group", groups}})}});
  if (node.scope.failed()) return node.scope.poison();

  Shape shape = {x.extent(0), filters};
  Tensor y = reshape(
      phases[0], joined(joined(shape, llvm::to_vector_of<Expr>(steps)), extentsFrom(phases[0], 2)));
  order = {0, 1};
  for (int64_t i : llvm::seq(count)) {
    order.append({2 + count + i, 2 + i});
    shape.push_back(phases[0].extent(2 + i) * steps[i]);
  }
  return reshape(transpose(y, order), shape);
}

Results transposedConvolution(const Node& node) {
  size_t count = spatialAxes(node[0]).size();
  Axes steps = node.options.sizes("strides", count, Axes(count, 1));
  Axes dilations = node.options.sizes("dilations", count, Axes(count, 1));
  Axes pads = node.options.sizes("pads", 2 * count, Axes(2 * count, 0));
  Axes extra = node.options.sizes("output_padding", count, Axes(count, 0));
  Axes wanted = node.options.sizes("output_shape", {}, Axes());
  StringRef mode = node.options.text("auto_pad", "NOTSET");
  node.scope.require(wanted.empty() || wanted.size() >= count,
                     "attribute 'output_shape' is too short");
  node.scope.require(!llvm::is_contained(steps, 0) && !llvm::is_contained(dilations, 0),
                     "needs a positive stride and dilation");
  if (!requireFloat(node[0], "input 0") || !requireSameElement(node[0], node[1])) return {};
  Tensor y = spreadOut(node, steps, dilations);
  for (int64_t i = 0; y && std::cmp_less(i, count); ++i) {
    Expr full = (node[0].extent(2 + i) - 1) * steps[i] +
                (node[1].extent(2 + i) - 1) * dilations[i] + 1 + extra[i];
    Expr head = pads[i];
    Expr length = full - head - pads[count + i];
    if (!wanted.empty() || mode.starts_with("SAME")) {
      length = wanted.empty() ? node[0].extent(2 + i) * steps[i]
                              : Expr(wanted[wanted.size() - count + i]);
      Expr total = gk::max(full - length, 0);
      head = mode == "SAME_UPPER" ? floorDiv(total, 2) : ceilDiv(total, 2);
    }
    y = slice(pad(y, 2 + i, 0, gk::max(head + length - y.extent(2 + i), 0), 0), 2 + i,
              {head, length});
  }
  return cast(withBias(node, y), node[0].element());
}

llvm::SmallVector<Sliding> poolingOf(const Node& node) {
  Axes axes = spatialAxes(node[0]);
  if (node.scope.failed()) return {};
  Shape sizes = llvm::to_vector_of<Expr, 4>(node.options.sizes("kernel_shape", axes.size()));
  return slidingsOf(node.options, node[0], 2, sizes);
}

Results maxPool(const Node& node) {
  Tensor y = node[0];
  llvm::SmallVector<Sliding> slidings = poolingOf(node);
  if (!node.wants(1)) return pool(Combiner::Max, y, slidings);
  Tensor positions = reshape(node.scope.iota(gk::product(y.shape()), 0), y.shape());
  for (const Sliding& sliding : llvm::reverse(slidings)) {
    auto windowsOf = [&](const Tensor& x, Number filler) {
      Tensor padded = pad(x, sliding.axis, sliding.head, sliding.tail + sliding.step - 1, filler);
      return slice(windows(padded, sliding.axis, sliding.size, sliding.step, sliding.dilation),
                   sliding.axis, {0, sliding.count});
    };
    Tensor all = windowsOf(y, lowestOf(y.element()));
    Tensor best = reduceMax(all, sliding.axis + 1);
    Tensor winners =
        where(equal(all, best) | isNan(all), windowsOf(positions, INT64_MAX), INT64_MAX);
    positions = dropAxes(reduce(Combiner::Min, winners, sliding.axis + 1), sliding.axis + 1);
    y = dropAxes(best, sliding.axis + 1);
  }
  if (!node.options.flag("storage_order") || !y) return {y, positions};
  Shape shape = node[0].shape();
  Results coordinates = unravel(positions, shape);
  std::reverse(coordinates.begin() + 2, coordinates.end());
  std::reverse(shape.begin() + 2, shape.end());
  Position position(node.scope);
  for (auto [coordinate, extent] : llvm::zip(coordinates, shape))
    position.descend(coordinate, extent);
  return {y, position.flat};
}

/*! \brief The indices count in the shape that the attributes imply, which `output_shape` then pads.
 */
Results maxUnpool(const Node& node) {
  size_t count = spatialAxes(node[0]).size();
  Axes sizes = node.options.sizes("kernel_shape", count);
  Axes steps = node.options.sizes("strides", count, Axes(count, 1));
  Axes pads = node.options.sizes("pads", 2 * count, Axes(2 * count, 0));
  Shape shape = node[0].shape();
  for (size_t i = 0; i < count; ++i)
    shape[2 + i] = (shape[2 + i] - 1) * steps[i] + sizes[i] - pads[i] - pads[count + i];
  Tensor y = scatterAt(std::nullopt, node.scope.fill(0, node[0].element(), shape),
                       std::ssize(shape), node[1], node[0]);
  Shape wanted = node.has(2) ? node.sizes(2) : shape;
  if (!requireRank(y, std::ssize(wanted), "the output")) return {};
  for (int64_t axis : llvm::seq(y.rank())) y = pad(y, axis, 0, wanted[axis] - shape[axis], 0);
  return y;
}

template <bool IsGlobal>
Results lpPool(const Node& node) {
  double order = node.options.has("p") ? node.options.real("p") : 2;
  Tensor terms = power(abs(widen(node[0])), order);
  Tensor sums =
      IsGlobal ? reduceSum(terms, spatialAxes(terms)) : pool(Combiner::Sum, terms, poolingOf(node));
  return cast(power(sums, 1 / order), node[0].element());
}

Results averagePool(const Node& node) {
  requireFloat(node[0], "input 0");
  llvm::SmallVector<Sliding> slidings = poolingOf(node);
  Tensor sums = pool(Combiner::Sum, widen(node[0]), slidings);
  Tensor count = node.scope.fill(1, sums.element());
  for (const Sliding& sliding : slidings) {
    // What ceil_mode adds beyond the padding is never counted.
    bool countsPadding = node.options.flag("count_include_pad");
    Sliding counting = sliding;
    Shape shape(sums.rank(), 1);
    if (!sums) break;
    shape[sliding.axis] = node[0].extent(sliding.axis);
    if (countsPadding) {
      shape[sliding.axis] = shape[sliding.axis] + sliding.head + sliding.tail;
      counting.head = counting.tail = 0;
    }
    count = count * pool(Combiner::Sum, node.scope.fill(1, sums.element(), shape), counting);
  }
  return cast(sums / count, node[0].element());
}

}  // namespace

// It stays a composite, for which the compiler can choose another layout.
Tensor convolveFloats(const Node& node, const Tensor& x, const Tensor& filters) {
  Tensor w = filters;
  mlir::NamedAttrList settings(node.options.attributes());
  for (StringRef own : {"activation", "activation_params", "kernel_shape"}) settings.erase(own);
  if (node.options.has("kernel_shape")) {
    Shape shape = {w.extent(0), w.extent(1)};
    llvm::append_range(shape, node.options.sizes("kernel_shape"));
    w = conform(w, shape, "the filters");
  }
  requireSameElement(x, w);
  if (!requireFloat(x, "input 0")) return node.scope.poison();
  Results results =
      createComposite("Conv", {node.scope,
                               {widen(x), widen(w)},
                               {node.scope, settings.getDictionary(x.element().getContext())}});
  return node.scope.failed() ? node.scope.poison() : results.front();
}

Family windowOps() {
  return {
      {"Conv", convolution, "auto_pad dilations group kernel_shape pads strides"},
      {"FusedConv", convolution,
       "auto_pad dilations group kernel_shape pads strides activation activation_params",
       kMicrosoft},
      {"ConvTranspose", transposedConvolution,
       "auto_pad dilations group kernel_shape output_padding output_shape pads strides"},
      {"MaxUnpool", maxUnpool, "kernel_shape pads strides"},
      {"LpPool", lpPool<false>, "auto_pad ceil_mode dilations kernel_shape p pads strides"},
      {"GlobalLpPool", lpPool<true>, "p"},
      {"MaxPool", maxPool, "auto_pad ceil_mode dilations kernel_shape pads storage_order strides"},
      {"AveragePool", averagePool,
       "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"},
      {"GlobalAveragePool",
       [](const Node& n) -> Results { return reduceMean(n[0], spatialAxes(n[0])); }},
      {"GlobalMaxPool",
       [](const Node& n) -> Results { return reduceMax(n[0], spatialAxes(n[0])); }},
  };
}

}  // namespace ingot::onnx
