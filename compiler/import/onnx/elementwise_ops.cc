/*!
 * \file elementwise_ops.cc
 * \brief ONNX's arithmetic, comparisons, casts and activations.
 */
#include <numbers>

#include "compiler/import/onnx/ops.h"
#include "expanders/control.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

template <ScalarOp Kind>
Results unary(const Node& node) {
  return apply(Kind, {node[0]});
}

/*! \brief Before opset 7, an attribute may say at which axis of the first the second starts. */
llvm::SmallVector<Tensor> pairOf(const Node& node) {
  Tensor second = node[1];
  if (node.opset < 7 && node.options.has("axis")) {
    int64_t after = node[0].rank() - node[0].axis(node.options.integer("axis")) - second.rank();
    second = reshape(second, joined(second.shape(), Shape(std::max<int64_t>(after, 0), 1)));
  }
  return node.together({node[0], second});
}

template <ScalarOp Kind, size_t First = 0>
Results binary(const Node& node) {
  llvm::SmallVector<Tensor> x = pairOf(node);
  return apply(Kind, {x[First], x[1 - First]});
}

template <ScalarOp Kind>
Results variadic(const Node& node) {
  llvm::SmallVector<Tensor> all = node.together(node.all());
  Tensor result = all.front();
  for (const Tensor& x : llvm::drop_begin(all)) result = apply(Kind, {result, x});
  return result;
}

/*! \brief A formula of floats, which rounds a 16-bit result only once. */
template <Tensor (*Formula)(const Node&, const Tensor&)>
Results floats(const Node& node) {
  requireFloat(node[0], "input 0");
  return cast(Formula(node, widen(node[0])), node[0].element());
}

Results raise(const Node& node) {
  llvm::SmallVector<Tensor> x = pairOf(node);
  mlir::Type element = x[0].element();
  bool isPlain =
      x[1].element() == element || (gk::isInteger(element) && gk::isInteger(x[1].element()));
  mlir::Type working = isPlain                ? element
                       : gk::isFloat(element) ? workingType(x)
                                              : node.scope.builder().getF64Type();
  return cast(apply(ScalarOp::Pow, {cast(x[0], working), cast(x[1], working)}), element);
}

Results modulo(const Node& node) {
  llvm::SmallVector<Tensor> x = node.together({node[0], node[1]});
  return node.options.flag("fmod") ? x[0] % x[1] : node.call("FloorMod", x);
}

Results clip(const Node& node) {
  Tensor x = node[0];
  for (auto [name, input, kind] :
       {std::tuple("min", 1, ScalarOp::Max), {"max", 2, ScalarOp::Min}}) {
    if (node.opset < 11) {
      float limit = std::numeric_limits<float>::max();
      x = apply(kind, {x, node.real(name, input == 1 ? -limit : limit)});
    } else if (node.has(input)) {
      x = apply(kind, {x, scalar(node[input], name)});
    }
  }
  return x;
}

Results isInfinite(const Node& node) {
  Tensor x = node[0];
  Tensor result = isInf(x);
  if (!node.options.flag("detect_negative", true)) result = result & (x > 0);
  return node.options.flag("detect_positive", true) ? result : result & (x < 0);
}

Results dropout(const Node& node) {
  constexpr const char* kRandom = "training mode is not supported, unless the ratio is 0";
  if (node.has(2) && !(node.isKnown(2) && node.elements(2) == KnownElements{Expr(0)})) {
    bool isZero = node.has(1) && node.isKnown(1) && node.elements(1) == KnownElements{0.0};
    node.scope.require(isZero || !node.isKnown(2) || !node.isKnown(1), kRandom);
    Tensor ratio = scalar(node.orElse(1, 0.5, node.scope.builder().getF32Type()), "the ratio");
    if (!isZero) node.demand(~scalar(node[2], "the mode") | equal(ratio, 0), kRandom);
  }
  return {node[0], node.scope.fill(1, node.scope.builder().getI1Type(), node[0].shape())};
}

Tensor softplus(const Node&, const Tensor& x) { return maximum(x, 0) + log1p(exp(-abs(x))); }
Tensor mish(const Node& node, const Tensor& x) {
  return x * apply(ScalarOp::Tanh, {softplus(node, x)});
}
Tensor hardSigmoid(const Tensor& x, double alpha, double beta) {
  return clamp(x * alpha + beta, 0, 1);
}
Tensor hardSigmoid(const Node& node, const Tensor& x) {
  return hardSigmoid(x, node.real("alpha", 0.2F), node.real("beta", 0.5F));
}
Tensor hardSwish(const Node&, const Tensor& x) { return x * hardSigmoid(x, 1.0 / 6, 0.5); }
Tensor leakyRelu(const Node& node, const Tensor& x) {
  return where(x < 0, x * node.real("alpha", 0.01F), x);
}
Tensor elu(const Node& node, const Tensor& x) {
  return where(x < 0, node.real("alpha", 1) * expm1(x), x);
}
Tensor selu(const Node& node, const Tensor& x) {
  return node.real("gamma", 1.05070102F) *
         where(x > 0, x, node.real("alpha", 1.67326319F) * expm1(x));
}
Tensor swish(const Node& node, const Tensor& x) {
  return x * node.call("Sigmoid", x * node.real("alpha", 1));
}
Tensor quickGelu(const Node& node, const Tensor& x) {
  return x * node.call("Sigmoid", x * node.real("alpha", 1.702F));
}
Tensor celu(const Node& node, const Tensor& x) {
  double alpha = node.real("alpha", 1);
  return maximum(x, 0) + minimum(alpha * expm1(x / alpha), 0);
}
Tensor thresholdedRelu(const Node& node, const Tensor& x) {
  return where(x > node.real("alpha", 1), x, 0);
}

Results shrink(const Node& node) {
  Tensor x = gk::isFloat(node[0].element()) ? widen(node[0]) : asFloat64(node[0]);
  double edge = node.real("lambd", 0.5);
  double bias = node.real("bias", 0);
  return cast(where(x < -edge, x + bias, where(x > edge, x - bias, 0)), node[0].element());
}

/*! \brief Before opset 7, a vector of slopes lies along the channels. */
Results parametricRelu(const Node& node) {
  if (node.opset < 7) return node.call("PReLU", {node[0], node[1]});
  return where(node[0] < 0, node[0] * broadcastTo(node[1], node[0].shape()), node[0]);
}

Results shift(const Node& node) {
  StringRef direction = node.options.text("direction");
  node.scope.require(direction == "LEFT" || direction == "RIGHT", "there is no direction '{0}'",
                     direction);
  return node.call(direction == "LEFT" ? "LeftShift" : "RightShift", pairOf(node));
}

Results reinterpret(const Node& node) {
  Tensor x = node[0];
  mlir::Type element = elementFor(node.scope, node.options.integer("to"));
  node.scope.require(gk::bytesOf(element) == gk::bytesOf(x.element()),
                     "{0} and {1} differ in width", x.str(), gk::dtypeName(element));
  if (gk::isFloat(element) == gk::isFloat(x.element()) &&
      (!gk::isFloat(element) || element == x.element()))
    return cast(x, element);
  return callRoutine(gk::Routine::Reinterpret, x, x.shape(), element);
}

/*!
 * \brief By ONNX's own formula, whose tail is zero. That of `GeluExt` goes through the subnormal
 * numbers, which slow the next product of a real model to a third of its speed on some processors.
 */
Tensor gelu(const Node& node, const Tensor& x) {
  StringRef form = node.options.text("approximate", "none");
  if (form != "none" || !requireFloat(x, "x"))
    return node.call("GeluExt", x, {{"approximate", form}});
  Tensor wide = widen(x);
  Tensor twiceShare = 1 + apply(ScalarOp::Erf, {wide * (std::numbers::sqrt2 / 2)});
  return cast(0.5 * wide * twiceShare, x.element());
}

Tensor withBias(const Node& node) { return node.has(1) ? node[0] + node[1] : node[0]; }

}  // namespace

Tensor activate(const Node& node, StringRef name, const Tensor& x,
                llvm::function_ref<double(size_t, double)> parameter) {
  if (name == "Relu" || name == "Sigmoid" || name == "Softsign") return node.call(name, x);
  if (name == "Tanh") return apply(ScalarOp::Tanh, {x});
  if (name == "Softplus") return softplus(node, x);
  if (name == "LeakyRelu") return where(x < 0, x * parameter(0, 0.01F), x);
  if (name == "ThresholdedRelu") return where(x > parameter(0, 1), x, 0);
  if (name == "Elu") return where(x < 0, parameter(0, 1) * expm1(x), x);
  if (!llvm::is_contained({"Clip", "HardSigmoid", "Affine", "ScaledTanh"}, name))
    return node.scope.fail("the activation '{0}' is not supported", name);
  double first = parameter(0, name == "HardSigmoid" ? 0.2F : 1);
  double second = parameter(1, name == "HardSigmoid" ? 0.5 : name == "Affine" ? 0 : 1);
  if (name == "Affine") return x * first + second;
  if (name == "ScaledTanh") return first * apply(ScalarOp::Tanh, {x * second});
  return name == "Clip" ? clamp(x, first, second) : hardSigmoid(x, first, second);
}

Tensor activate(const Node& node, const Tensor& x) {
  StringRef name = node.options.text("activation", "");
  llvm::SmallVector<double> list = node.reals("activation_params");
  return name.empty() ? x : activate(node, name, x, [&](size_t position, double) {
    if (position < list.size()) return list[position];
    return node.options.real(position == 0 ? "activation_alpha" : "activation_beta");
  });
}

Family elementwiseOps() {
  using enum ScalarOp;
  using R = Results;
  // The last two say only how to reach the 8-bit floats, which Ingot lacks.
  constexpr StringRef kCasting = "to saturate round_mode";
  constexpr StringRef kAligning = "broadcast axis";
  return {
      {"Add", binary<Add>, kAligning},
      {"Sub", binary<Sub>, kAligning},
      {"Mul", binary<Mul>, kAligning},
      {"Div", binary<Div>, kAligning},
      {"Pow", raise, kAligning},
      {"Mod", modulo, "fmod"},
      {"Max", variadic<Max>},
      {"Min", variadic<Min>},
      {"Sum", variadic<Add>},
      {"Mean", [](const Node& n) -> R { return variadic<Add>(n)[0] / std::ssize(n.inputs); }},
      {"And", binary<And>, kAligning},
      {"Or", binary<Or>, kAligning},
      {"Xor", binary<Ne>, kAligning},
      {"Not", unary<Not>},
      {"BitwiseAnd", [](const Node& n) -> R { return n.call("BitwiseAnd", pairOf(n)); }},
      {"BitwiseOr", [](const Node& n) -> R { return n.call("BitwiseOr", pairOf(n)); }},
      {"BitwiseXor", [](const Node& n) -> R { return n.call("BitwiseXor", pairOf(n)); }},
      {"BitwiseNot",
       [](const Node& n) -> R { return requireInteger(n[0], "input 0") ? -n[0] - 1 : n[0]; }},
      {"BitShift", shift, "direction"},
      {"BitCast", reinterpret, "to"},
      {"Equal", binary<Eq>, kAligning},
      {"Less", binary<Lt>, kAligning},
      {"LessOrEqual", binary<Le>},
      {"Greater", binary<Lt, 1>, kAligning},
      {"GreaterOrEqual", binary<Le, 1>},
      {"IsNaN", [](const Node& n) -> R { return isNan(n[0]); }},
      {"IsInf", isInfinite, "detect_negative detect_positive"},
      {"Where",
       [](const Node& n) -> R {
         llvm::SmallVector<Tensor> x = n.together({n[0], n[1], n[2]});
         return where(x[0], x[1], x[2]);
       }},
      {"Cast",
       [](const Node& n) -> R { return cast(n[0], elementFor(n.scope, n.options.integer("to"))); },
       kCasting},
      {"CastLike", [](const Node& n) -> R { return cast(n[0], n[1].element()); }, kCasting},
      {"Identity", [](const Node& n) -> R { return n[0]; }},
      {"Dropout", dropout, "ratio seed is_test"},
      {"Neg", unary<Neg>},
      {"Abs", unary<Abs>},
      {"Sign", [](const Node& n) -> R { return n.call("Sign", n[0]); }},
      {"Floor", unary<Floor>},
      {"Ceil", [](const Node& n) -> R { return ceil(n[0]); }},
      {"Round", [](const Node& n) -> R { return n.call("Rint", n[0]); }},
      {"Reciprocal", [](const Node& n) -> R { return 1 / n[0]; }},
      {"Sqrt", unary<Sqrt>},
      {"Exp", unary<Exp>},
      {"Log", unary<Log>},
      {"Erf", unary<Erf>},
      {"Sin", unary<Sin>},
      {"Cos", unary<Cos>},
      {"Tan", [](const Node& n) -> R { return n.call("Tan", n[0]); }},
      {"Sinh", [](const Node& n) -> R { return n.call("Sinh", n[0]); }},
      {"Cosh", [](const Node& n) -> R { return n.call("Cosh", n[0]); }},
      {"Atanh", [](const Node& n) -> R { return n.call("Atanh", n[0]); }},
      {"Asin", unary<Asin>},
      {"Acos", unary<Acos>},
      {"Atan", unary<Atan>},
      {"Tanh", unary<Tanh>},
      {"Asinh", unary<Asinh>},
      {"Acosh", unary<Acosh>},
      {"Clip", clip, "min max"},
      {"Relu", [](const Node& n) -> R { return n.call("ReLU", n[0]); }},
      {"PRelu", parametricRelu},
      {"Celu", floats<celu>, "alpha"},
      {"ThresholdedRelu", floats<thresholdedRelu>, "alpha"},
      {"Shrink", shrink, "bias lambd"},
      {"LeakyRelu", floats<leakyRelu>, "alpha"},
      {"Elu", floats<elu>, "alpha"},
      {"Selu", floats<selu>, "alpha gamma"},
      {"Sigmoid", [](const Node& n) -> R { return n.call("Sigmoid", n[0]); }},
      {"HardSigmoid", floats<hardSigmoid>, "alpha beta"},
      {"HardSwish", floats<hardSwish>},
      {"Swish", floats<swish>, "alpha"},
      {"Mish", floats<mish>},
      {"Softplus", floats<softplus>},
      {"Softsign", [](const Node& n) -> R { return n.call("Softsign", n[0]); }},
      {"Gelu", [](const Node& n) -> R { return gelu(n, n[0]); }, "approximate"},
      {"Gelu", [](const Node& n) -> R { return gelu(n, n[0]); }, "", kMicrosoft},
      {"BiasGelu", [](const Node& n) -> R { return gelu(n, withBias(n)); }, "", kMicrosoft},
      {"FastGelu", [](const Node& n) -> R { return n.call("GeLU", withBias(n)); }, "", kMicrosoft},
      {"QuickGelu", floats<quickGelu>, "alpha", kMicrosoft},
  };
}

}  // namespace ingot::onnx
