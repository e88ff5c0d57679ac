/*!
 * \file elementwise_ops.cc
 * \brief ONNX's arithmetic, comparisons, casts and activations.
 */
#include <numbers>

#include "compiler/import/onnx/ops.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

template <ScalarOp Kind>
Results unary(const Node& node) {
  return apply(Kind, {node[0]});
}

template <ScalarOp Kind, size_t First = 0>
Results binary(const Node& node) {
  llvm::SmallVector<Tensor> x = node.together({node[First], node[1 - First]});
  return apply(Kind, {x[0], x[1]});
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

Tensor clamp(const Tensor& x, Arg low, Arg high) { return minimum(maximum(x, low), high); }

Results power(const Node& node) {
  llvm::SmallVector<Tensor> x = node.together({node[0], node[1]});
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
  if (node.has(2)) {
    KnownElements training = node.elements(2);
    node.scope.require(training == KnownElements{Expr(0)}, "training mode is not supported");
  }
  return {node[0], node.scope.fill(1, node.scope.builder().getI1Type(), node[0].shape())};
}

/*! \brief Halves go to the even neighbour. */
Tensor roundToEven(const Node&, const Tensor& x) {
  Tensor size = abs(x);
  Tensor below = floor(size);
  Tensor rest = size - below;
  Tensor isOdd = notEqual(floor(below * 0.5) * 2, below);
  Tensor whole = where((rest > 0.5) | (equal(rest, 0.5) & isOdd), below + 1, below);
  return where(x < 0, -whole, where(x > 0, whole, x));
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
Tensor tangent(const Node&, const Tensor& x) {
  return apply(ScalarOp::Sin, {x}) / apply(ScalarOp::Cos, {x});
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

Tensor activate(const Node& node, const Tensor& x) {
  StringRef name = node.options.text("activation", "");
  auto parameter = [&](size_t position, StringRef own) -> double {
    auto list = node.options.attributes().getAs<mlir::ArrayAttr>("activation_params");
    if (!list || position >= list.size()) return node.options.real(own);
    auto real = mlir::dyn_cast<mlir::FloatAttr>(list[position]);
    return real ? real.getValueAsDouble() : node.options.real("activation_params");
  };
  if (name.empty()) return x;
  if (name == "Relu" || name == "Sigmoid") return node.call(name, x);
  if (name == "Tanh") return apply(ScalarOp::Tanh, {x});
  if (name == "LeakyRelu") return where(x < 0, x * parameter(0, "activation_alpha"), x);
  if (name != "Clip" && name != "HardSigmoid")
    return node.scope.fail("the activation '{0}' is not supported", name);
  double first = parameter(0, "activation_alpha");
  double second = parameter(1, "activation_beta");
  return name == "Clip" ? clamp(x, first, second) : hardSigmoid(x, first, second);
}

Family elementwiseOps() {
  using enum ScalarOp;
  using R = Results;
  // The last two say only how to reach the 8-bit floats, which Ingot lacks.
  constexpr StringRef kCasting = "to saturate round_mode";
  return {
      {"Add", binary<Add>},
      {"Sub", binary<Sub>},
      {"Mul", binary<Mul>},
      {"Div", binary<Div>},
      {"Pow", power},
      {"Mod", modulo, "fmod"},
      {"Max", variadic<Max>},
      {"Min", variadic<Min>},
      {"Sum", variadic<Add>},
      {"Mean", [](const Node& n) -> R { return variadic<Add>(n)[0] / std::ssize(n.inputs); }},
      {"And", binary<And>},
      {"Or", binary<Or>},
      {"Xor", binary<Ne>},
      {"Not", unary<Not>},
      {"Equal", binary<Eq>},
      {"Less", binary<Lt>},
      {"LessOrEqual", binary<Le>},
      {"Greater", binary<Lt, 1>},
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
      {"Dropout", dropout, "ratio seed"},
      {"Neg", unary<Neg>},
      {"Abs", unary<Abs>},
      {"Sign", [](const Node& n) -> R { return n.call("Sign", n[0]); }},
      {"Floor", unary<Floor>},
      {"Ceil", [](const Node& n) -> R { return -floor(-n[0]); }},
      {"Round", floats<roundToEven>},
      {"Reciprocal", [](const Node& n) -> R { return 1 / n[0]; }},
      {"Sqrt", unary<Sqrt>},
      {"Exp", unary<Exp>},
      {"Log", unary<Log>},
      {"Erf", unary<Erf>},
      {"Sin", unary<Sin>},
      {"Cos", unary<Cos>},
      {"Tan", floats<tangent>},
      {"Asin", unary<Asin>},
      {"Acos", unary<Acos>},
      {"Atan", unary<Atan>},
      {"Tanh", unary<Tanh>},
      {"Asinh", unary<Asinh>},
      {"Acosh", unary<Acosh>},
      {"Clip", clip, "min max"},
      {"Relu", [](const Node& n) -> R { return n.call("ReLU", n[0]); }},
      {"PRelu",
       [](const Node& n) -> R {
         return where(n[0] < 0, n[0] * broadcastTo(n[1], n[0].shape()), n[0]);
       }},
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
