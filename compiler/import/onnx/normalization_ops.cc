/*!
 * \file normalization_ops.cc
 * \brief ONNX's softmax and normalizations, and those that ONNX Runtime's optimisers write.
 */
#include "compiler/import/onnx/ops.h"
#include "expanders/sliding.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

Axes axesFrom(int64_t first, const Tensor& x) {
  return llvm::to_vector<4>(llvm::seq(std::min(first, x.rank()), x.rank()));
}

/*! \brief Before opset 13, it covers every axis from the given one on. */
Tensor softmax(const Node& node, StringRef composite) {
  int64_t axis = node[0].axis(node.options.integer("axis", node.opset < 13 ? 1 : -1));
  return node.call(composite, node[0],
                   {{"axis", node.opset < 13 ? axesFrom(axis, node[0]) : Axes{axis}}});
}

struct Standardized {
  Tensor value;
  Tensor mean;
  Tensor inverseDeviation;
};

/*! \brief In at least float32. Without `centers`, the mean is taken to be 0. */
Standardized standardize(const Tensor& given, const Axes& axes, double epsilon, bool centers) {
  requireFloat(given, "input 0");
  Tensor x = widen(given);
  Moments moments = centers ? momentsOf(x, axes) : Moments{x, x, reduceMean(square(x), axes)};
  Tensor inverse = rsqrt(moments.variance + epsilon);
  return {moments.centered * inverse,
          centers ? moments.mean : x.scope().fill(0, x.element(), inverse.shape()), inverse};
}

/*! \brief `x` times the input at `scale`, plus the one at `shift` if there is one. */
Tensor scaled(const Node& node, const Tensor& x, size_t scale, size_t shift = SIZE_MAX) {
  auto spread = [&](size_t input) {
    return broadcastTo(cast(node[input], x.element()), x.shape());
  };
  return node.has(shift) ? x * spread(scale) + spread(shift) : x * spread(scale);
}

Standardized standardizeRows(const Node& node, bool centers) {
  Axes axes = axesFrom(node[0].axis(node.options.integer("axis", -1)), node[0]);
  return standardize(node[0], axes, node.real("epsilon", 1e-5F), centers);
}

Results layerNormalization(const Node& node) {
  auto [value, mean, inverse] = standardizeRows(node, /*centers=*/true);
  mlir::Type stashed = elementFor(node.scope, node.options.integer("stash_type", 1));
  return {cast(scaled(node, value, 1, 2), node[0].element()), cast(mean, stashed),
          cast(inverse, stashed)};
}

Results rmsNormalization(const Node& node) {
  auto [value, mean, inverse] = standardizeRows(node, /*centers=*/false);
  return {cast(scaled(node, value, 1), node[1].element()), inverse};
}

/*! \brief (x, skip, gamma, beta if it centers, bias). The last output is the sum. */
template <bool Centers>
Results skipNormalization(const Node& node) {
  llvm::SmallVector<Tensor> terms = node.together({node[0], node[1]});
  size_t bias = Centers ? 4 : 3;
  Tensor sum = widen(terms[0]) + widen(terms[1]);
  if (node.has(bias)) sum = sum + widen(node[bias]);
  auto [value, mean, inverse] = standardize(sum, {-1}, node.real("epsilon", 1e-12F), Centers);
  mlir::Type element = node[0].element();
  return {cast(scaled(node, value, 2, Centers ? 3 : SIZE_MAX), element), mean, inverse,
          cast(sum, element)};
}

/*! \brief A parameter with one element for each channel of `x`, in the type and rank of `x`. */
Tensor perChannel(const Node& node, size_t input, const Tensor& x) {
  Shape shape(std::max<int64_t>(x.rank(), 2), 1);
  shape[1] = x.extent(1);
  Tensor parameter = conform(node[input], shape[1], "input " + std::to_string(input));
  return reshape(cast(parameter, x.element()), shape);
}

Results batchNormalization(const Node& node) {
  bool trains = node.options.flag("training_mode");
  if ((node.wants(1) && !trains) || !node.options.flag("spatial", true))
    return node.scope.fail("needs spatial statistics, and opset 14 for the training form");
  Tensor x = widen(node[0]);
  Moments moments{perChannel(node, 3, x), x, perChannel(node, 4, x)};
  Results running;
  if (trains) {
    Axes others = axesFrom(2, x);
    others.push_back(0);
    Moments own = momentsOf(x, others);
    double kept = node.real("momentum", 0.9F);
    running = {
        cast(flatten(moments.mean * kept + own.mean * (1 - kept)), node[3].element()),
        cast(flatten(moments.variance * kept + own.variance * (1 - kept)), node[4].element())};
    moments = own;
  }
  Tensor factor = perChannel(node, 1, x) * rsqrt(moments.variance + node.real("epsilon", 1e-5F));
  Tensor y = (x - moments.mean) * factor + perChannel(node, 2, x);
  running.insert(running.begin(), cast(reshape(y, x.shape()), node[0].element()));
  return running;
}

/*! \brief Before opset 21, the parameters are those of each group. */
Results groupNormalization(const Node& node) {
  Tensor x = node[0];
  int64_t groups = std::max<int64_t>(node.options.sizes("num_groups", 1)[0], 1);
  x.axis(1);
  Tensor grouped = reshape(
      x, {x.extent(0), groups, floorDiv(x.extent(1), groups) * gk::product(extentsFrom(x, 2))});
  Tensor y = standardize(grouped, {2}, node.real("epsilon", 1e-5F), true).value;
  if (node.opset >= 21) y = reshape(y, x.shape());
  return cast(reshape(y * perChannel(node, 1, y) + perChannel(node, 2, y), x.shape()), x.element());
}

Results lpNormalization(const Node& node) {
  Tensor x = widen(node[0]);
  Tensor norm = node.call("Norm", x,
                          {{"axis", node.options.integer("axis", -1)},
                           {"ord", node.options.integer("p", 2)},
                           {"keep_dims", int64_t{1}}});
  return cast(where(equal(norm, 0), 0, x / norm), node[0].element());
}

Results meanVarianceNormalization(const Node& node) {
  requireFloat(node[0], "input 0");
  Moments moments = momentsOf(widen(node[0]), node.options.integers("axes", Axes{0, 2, 3}));
  return cast(moments.centered / (sqrt(moments.variance) + 1e-9), node[0].element());
}

Results localResponse(const Node& node) {
  Tensor x = widen(node[0]);
  int64_t size = node.options.sizes("size", 1)[0];
  if (!node.scope.require(size > 0 && x.rank() > 1, "needs channels, and a positive size"))
    return {};
  Tensor sums =
      pool(Combiner::Sum, square(x), Sliding{1, size, 1, 1, (size - 1) / 2, size / 2, x.extent(1)});
  Tensor base = node.real("bias", 1) + node.real("alpha", 1e-4F) / static_cast<double>(size) * sums;
  return cast(x / power(base, node.real("beta", 0.75)), node[0].element());
}

Results instanceNormalization(const Node& node) {
  if (node[0].rank() < 3) return node.scope.fail("needs at least rank 3, not {0}", node[0].str());
  Tensor x = standardize(node[0], axesFrom(2, node[0]), node.real("epsilon", 1e-5F), true).value;
  return cast(x * perChannel(node, 1, x) + perChannel(node, 2, x), node[0].element());
}

}  // namespace

Family normalizationOps() {
  constexpr StringRef kRows = "axis epsilon stash_type";
  return {
      {"Softmax", [](const Node& n) -> Results { return softmax(n, "Softmax"); }, "axis"},
      {"LogSoftmax", [](const Node& n) -> Results { return softmax(n, "LogSoftmax"); }, "axis"},
      {"LayerNormalization", layerNormalization, kRows},
      {"RMSNormalization", rmsNormalization, kRows},
      {"SimplifiedLayerNormalization", rmsNormalization, kRows},
      {"SkipLayerNormalization", skipNormalization<true>, "epsilon", kMicrosoft},
      {"SkipSimplifiedLayerNormalization", skipNormalization<false>, "epsilon", kMicrosoft},
      {"BatchNormalization", batchNormalization, "epsilon momentum spatial training_mode is_test"},
      {"GroupNormalization", groupNormalization, "epsilon num_groups stash_type"},
      {"LpNormalization", lpNormalization, "axis p"},
      {"MeanVarianceNormalization", meanVarianceNormalization, "axes"},
      {"LRN", localResponse, "alpha beta bias size"},
      {"InstanceNormalization", instanceNormalization, "epsilon"},
  };
}

}  // namespace ingot::onnx
