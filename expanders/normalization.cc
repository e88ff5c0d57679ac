/*!
 * \file normalization.cc
 * \brief BatchNorm and LayerNorm.
 */
#include "expanders/families.h"

namespace ingot::expanders {
namespace {

using mlir::Type;

struct Moments {
  Tensor mean;
  Tensor centered;
  Tensor variance;
};

/*! \brief Takes two passes: E[x^2] - E[x]^2 cancels when the mean is large. */
Moments momentsOf(const Tensor& x, llvm::ArrayRef<int64_t> axes) {
  Tensor mean = reduceMean(x, axes);
  Tensor centered = x - mean;
  return {mean, centered, reduceMean(square(centered), axes)};
}

Tensor parameter(const Tensor& x, llvm::ArrayRef<Expr> shape, Type working, llvm::StringRef role) {
  requireFloat(x, role);
  return cast(conform(x, shape, role), working);
}

int64_t channelAxis(const Call& call) {
  llvm::StringRef format = call.options.text("format", "NCHW");
  call.scope.require(format == "NCHW" || format == "NHWC",
                     "attribute 'format' must be NCHW or NHWC, not '{0}'", format);
  call.scope.require(call[0].rank() >= 2, "needs at least rank 2 for x, not {0}", call[0].str());
  return format == "NHWC" ? call[0].rank() - 1 : 1;
}

/*! \brief (x, gamma, beta, running mean, running variance). */
Results expandBatchNorm(const Call& call) {
  int64_t channel = channelAxis(call);
  if (!requireFloat(call[0], "x")) return {};
  Type working = workingType(call.inputs);
  Tensor x = cast(call[0], working);
  Shape vector = {x.extent(channel)};
  Shape aligned(x.rank(), 1);
  aligned[channel] = vector[0];
  auto perChannel = [&](size_t position, llvm::StringRef role) {
    return reshape(parameter(call[position], vector, working, role), aligned);
  };
  auto asInput = [&](const Tensor& value, size_t position) {
    return conform(cast(reshape(value, vector), call[position].element()), call[position].shape(),
                   "a result");
  };
  Tensor gamma = perChannel(1, "gamma");
  Tensor beta = perChannel(2, "beta");
  Tensor runningMean = perChannel(3, "the mean");
  Tensor runningVariance = perChannel(4, "the variance");
  double epsilon = call.options.real("epsilon", 1e-5);

  if (!call.options.flag("is_training")) {
    Tensor guarded = runningVariance + epsilon;
    Tensor y = (x - runningMean) * (gamma * rsqrt(guarded)) + beta;
    Tensor filler = asInput(guarded, 4);
    return {cast(y, call[0].element()), filler, filler, filler, filler};
  }

  Axes axes = x.axes({});
  llvm::erase(axes, channel);
  auto [mean, centered, variance] = momentsOf(x, axes);
  Tensor inverse = rsqrt(variance + epsilon);
  Tensor y = centered * (gamma * inverse) + beta;

  double momentum = call.options.real("momentum", 0.1);
  Tensor count = call.scope.size(countOver(x, axes), working);
  Tensor unbiased = variance * (count / maximum(count - 1, 1));
  Tensor newMean = asInput((1 - momentum) * runningMean + momentum * mean, 3);
  Tensor newVariance = asInput((1 - momentum) * runningVariance + momentum * unbiased, 4);
  return {cast(y, call[0].element()), newMean, newVariance, asInput(mean, 3),
          asInput(inverse, 4),        newMean, newVariance};
}

/*! \brief (x, gamma, beta) to (y, mean, variance). */
Results expandLayerNorm(const Call& call) {
  int64_t firstNormalized = call[0].axis(call.options.integer("begin_norm_axis", 1));
  int64_t firstScaled = call[0].axis(call.options.integer("begin_params_axis", 1));
  if (!requireFloat(call[0], "x")) return {};
  Type element = call[0].element();
  Type working = workingType(call.inputs);
  Tensor x = cast(call[0], working);
  Shape scaled(llvm::drop_begin(x.shape(), firstScaled));
  Tensor gamma = parameter(call[1], scaled, working, "gamma");
  Tensor beta = parameter(call[2], scaled, working, "beta");

  Axes axes = llvm::to_vector<4>(llvm::seq(firstNormalized, call[0].rank()));
  auto [mean, centered, variance] = momentsOf(x, axes);
  Tensor y = centered * rsqrt(variance + call.options.real("epsilon", 1e-7)) * gamma + beta;
  return {cast(y, element), cast(mean, element), cast(variance, element)};
}

}  // namespace

Family normalization() {
  return {{"BatchNorm", 5, expandBatchNorm, {3, 4}, "is_training"},
          {"LayerNorm", 3, expandLayerNorm}};
}

}  // namespace ingot::expanders
