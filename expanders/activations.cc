/*!
 * \file activations.cc
 * \brief Activation functions and their gradients.
 */
#include <numbers>

#include "expanders/families.h"

namespace ingot::expanders {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::sqrt2;

// The tanh form of GELU has u = k (x + c x^3).
constexpr double kTwoK = 2 * sqrt2 * inv_sqrtpi;
constexpr double kC = 0.044715;

/*! \brief Past this, the slope of either GELU is 0 or 1 even in float64. */
constexpr double kGeluFlat = 40;

Tensor clamp(const Tensor& x, double limit) { return minimum(maximum(x, -limit), limit); }

Tensor sigmoid(const Tensor& x) {
  Tensor e = exp(-abs(x));  // Never overflows.
  return where(x >= 0, 1, e) / (1 + e);
}

/*! \brief The derivative of x sigmoid(z), given x dz/dx. One exponential serves z and -z. */
Tensor gatedSlope(const Tensor& z, const Tensor& growth) {
  Tensor e = exp(-abs(z));
  Tensor high = 1 / (1 + e);
  Tensor low = e * high;
  return where(z >= 0, high, low) + growth * (high * low);
}

Tensor twoU(const Tensor& x) { return x * (kTwoK + kTwoK * kC * square(x)); }

/*! \brief The normal distribution function, by erfc: 1 + erf cancels for x < 0. */
Tensor normalCdf(const Tensor& x) { return 0.5 * erfc(x * (-1 / sqrt2)); }

Results expandReLU(const Call& call) { return where(call[0] <= 0, 0, call[0]); }

Results expandReluGrad(const Call& call) {
  auto [dy, y] = call.take<2>();
  return where(y > 0, dy, 0);
}

Results expandSigmoid(const Call& call) { return sigmoid(call[0]); }

Results expandSigmoidGrad(const Call& call) {
  auto [y, dy] = call.take<2>();
  return dy * y * (1 - y);
}

Results expandTanhGrad(const Call& call) {
  auto [y, dy] = call.take<2>();
  return dy * ((1 - y) * (1 + y));
}

Results expandSoftsign(const Call& call) {
  Tensor x = clamp(call[0], 1e30);  // Gives an infinity the quotient 1.
  return x / (1 + abs(x));
}

Results expandSiLU(const Call& call) { return call[0] * sigmoid(call[0]); }

Results expandSiLUGrad(const Call& call) {
  Tensor x = clamp(call[1], 1e30);  // Keeps an infinity from meeting a zero.
  return call[0] * gatedSlope(x, x);
}

/*! \brief x (1 + tanh u) / 2, written as x sigmoid(2u), which does not cancel for x < 0. */
Results expandGeLU(const Call& call) { return call[0] * sigmoid(twoU(call[0])); }

Results expandGeLUGrad(const Call& call) {
  Tensor x = clamp(call[1], kGeluFlat);
  return call[0] * gatedSlope(twoU(x), x * (kTwoK + 3 * kTwoK * kC * square(x)));
}

Results expandGeluExt(const Call& call) {
  if (call.options.text("approximate") == "tanh") return expandGeLU(call);
  return call[0] * normalCdf(call[0]);
}

Results expandGeluGradExt(const Call& call) {
  if (call.options.text("approximate") == "tanh") return expandGeLUGrad(call);
  Tensor x = clamp(call[1], kGeluFlat);
  Tensor density = inv_sqrtpi / sqrt2 * exp(-0.5 * square(x));
  return call[0] * (normalCdf(x) + x * density);
}

}  // namespace

Family activations() {
  const Option approximate = Option::text("approximate", {"none", "tanh"}).byDefault("none");
  return {
      {.name = "ReLU",
       .aliases = {"Relu"},
       .inputs = {{"x", Elements::kReals}},
       .outputs = {{"y"}},
       .summary = "max(x, 0), which keeps NaN",
       .formula = expandReLU},
      {.name = "ReluGrad",
       .aliases = {"ReLUGrad"},
       .inputs = operands({"dy", "y"}, Elements::kReals),
       .outputs = {{"dx"}},
       .formats = Formats::kSame,
       .summary = "y > 0 ? dy : 0",
       .formula = expandReluGrad},
      {.name = "Sigmoid",
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .summary = "σ(x)",
       .formula = expandSigmoid},
      {.name = "SigmoidGrad",
       .inputs = operands({"y", "dy"}),
       .outputs = {{"dx", "y"}},
       .formats = Formats::kSame,
       .summary = "dy·y·(1 − y)",
       .formula = expandSigmoidGrad},
      {.name = "TanhGrad",
       .inputs = operands({"y", "dy"}),
       .outputs = {{"dx", "y"}},
       .formats = Formats::kSame,
       .summary = "dy·(1 − y)(1 + y)",
       .formula = expandTanhGrad},
      {.name = "HardSigmoid",
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .options = {Option::real("alpha", -INFINITY).byDefault(0.2),
                   Option::real("beta", -INFINITY).byDefault(0.5)},
       .summary = "alpha·x + beta, kept within 0 and 1",
       .formula = [](const Call& call) -> Results {
         return clamp(call[0] * call.options.real("alpha") + call.options.real("beta"), 0, 1);
       }},
      {.name = "PReLU",
       .inputs = {{"x"}, {.name = "slope", .typeOf = "x"}},
       .outputs = {{"y", "x"}},
       .summary = "x < 0 ? slope·x : x, with one slope, or one for each channel along axis 1",
       .formula = [](const Call& call) -> Results {
         const Tensor& x = call[0];
         Tensor slope = x.rank() < 2 ? scalar(call[1], "slope") : along(call[1], 1, x.rank());
         return where(x < 0, x * broadcastTo(slope, x.shape()), x);
       }},
      {.name = "SmoothL1",
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .options = {Option::real("sigma", 0).byDefault(1.0)},
       .summary = "(σx)²/2 where |x| ≤ 1/σ², and else |x| − 1/(2σ²)",
       .formula = [](const Call& call) -> Results {
         double sigma = call.options.real("sigma");
         double edge = 1 / (sigma * sigma);
         return where(abs(call[0]) <= edge, 0.5 * square(sigma * call[0]), abs(call[0]) - edge / 2);
       }},
      {.name = "Softsign",
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .summary = "x / (1 + abs(x)), and ±1 at ±∞",
       .formula = expandSoftsign},
      {.name = "SiLU",
       .aliases = {"Silu"},
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .summary = "x·σ(x)",
       .formula = expandSiLU},
      {.name = "SiLUGrad",
       .aliases = {"SiluGrad"},
       .inputs = operands({"dy", "x"}),
       .outputs = {{"dx", "dy"}},
       .formats = Formats::kSame,
       .summary = "dy·σ(x)·(1 + x·σ(−x))",
       .formula = expandSiLUGrad},
      {.name = "GeLU",
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .summary = "The tanh form: x·σ(2u), where u = k(x + cx³), k = √(2/π) and c = 0.044715",
       .formula = expandGeLU},
      {.name = "GeLUGrad",
       .inputs = operands({"dy", "x", "y"}),
       .outputs = {{"dx", "dy"}},
       .formats = Formats::kSame,
       .summary = "dy·σ(2u)·(1 + 2kx·σ(−2u)·(1 + 3cx²)); y is not read",
       .formula = expandGeLUGrad},
      {.name = "GeluExt",
       .aliases = {"GeLUExt", "GeluErf", "GeLUErf"},
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .options = {approximate.orOperand(1)},
       .summary = "The erf form: x·erfc(−x/√2)/2; or GeLU, if approximate is tanh",
       .formula = expandGeluExt},
      {.name = "GeluGradExt",
       .aliases = {"GeLUGradExt", "GeluErfGrad", "GeLUErfGrad"},
       .inputs = operands({"dy", "x"}),
       .outputs = {{"dx", "dy"}},
       .options = {approximate.orOperand(2)},
       .formats = Formats::kSame,
       .summary = "dy·(erfc(−x/√2)/2 + x·exp(−x²/2)/√(2π)); or GeLUGrad, if approximate is tanh",
       .formula = expandGeluGradExt},
  };
}

}  // namespace ingot::expanders
