/*!
 * \file quantized_ops.cc
 * \brief The ops of quantised models: ONNX's, and those that ONNX Runtime's tools write.
 */
#include "compiler/import/onnx/quantized_ops.h"

#include "compiler/import/onnx/ops.h"
#include "dialects/weights.h"
#include "expanders/sliding.h"

namespace ingot::onnx {
namespace {

using namespace expanders;

mlir::Type uint8Of(Scope& scope) { return scope.builder().getIntegerType(8, /*isSigned=*/false); }
Tensor asInt32(const Tensor& x) { return cast(x, x.scope().builder().getI32Type()); }
Tensor asFloat32(const Tensor& x) { return cast(x, x.scope().builder().getF32Type()); }

bool isZero(const Tensor& x) {
  if (!x) return false;
  if (mlir::Operation* op = x.value().getDefiningOp();
      llvm::isa_and_present<gk::ViewOp, gk::CastOp>(op))
    return isZero({x.scope(), op->getOperand(0)});
  if (auto weight = x.value().getDefiningOp<gk::WeightOp>())
    return bytesOf(weight).find_first_not_of('\0') == StringRef::npos;
  auto constant = x.value().getDefiningOp<gk::ConstantOp>();
  return constant && constant.getValue() == x.scope().builder().getZeroAttr(x.element());
}

/*! \brief A scale or a zero point of the whole tensor, or else of each position along an axis. */
Tensor perAxis(const Tensor& parameter, const Tensor& x, int64_t axis) {
  if (gk::product(parameter.shape()) == 1) return reshape(parameter, {});
  if (parameter.rank() > 1) return parameter;
  axis = x.axis(axis);
  return along(conform(parameter, x.extent(axis), "a scale or a zero point"), axis, x.rank());
}

/*! \brief The same by the attributes `axis` and `block_size`. */
Tensor spread(const Node& node, const Tensor& parameter) {
  Tensor x = node[0];
  int64_t block = node.options.sizes("block_size", 1, Axes{0})[0];
  if (block == 0 || gk::product(parameter.shape()) == 1)
    return perAxis(parameter, x, node.options.integer("axis", 1));
  int64_t axis = x.axis(node.options.integer("axis", 1));
  Expr blocks = ceilDiv(x.extent(axis), block);
  Tensor each =
      insertAxis(conform(parameter, resized(x, axis, blocks), "a scale or a zero point"), axis + 1);
  return slice(
      reshape(broadcastTo(each, resized(each, axis + 1, block)), resized(x, axis, blocks * block)),
      axis, {0, x.extent(axis)});
}

/*! \brief Rounds halves to even, adds the zero point and saturates in its type. */
Tensor quantize(const Tensor& scaled, const Tensor& zero) {
  Scope& scope = scaled.scope();
  if (!scope.require(gk::isInteger(zero.element()) && gk::bytesOf(zero.element()) <= 2,
                     "cannot quantise to {0}", gk::dtypeName(zero.element())))
    return scope.poison();
  // Beside this number, a float has no bits for a fraction.
  double shift = scaled.element().isF64() ? 0x1.8p52 : 0x1.8p23;
  return cast((scaled + shift) - shift + cast(zero, scaled.element()), zero.element());
}

Tensor dequantize(const Tensor& x, const Tensor& scale, const Tensor& zero) {
  requireInteger(x, "a quantised tensor");
  return cast(asInt32(x) - asInt32(zero), widen(scale).element()) * widen(scale);
}

Results quantizeLinear(const Node& node) {
  int64_t stated = node.options.integer("output_dtype", 0);
  Tensor zero =
      node.orElse(2, 0, stated != 0 ? elementFor(node.scope, stated) : uint8Of(node.scope));
  int64_t precision = node.options.integer("precision", 0);
  mlir::Type element = precision != 0 ? elementFor(node.scope, precision) : node[1].element();
  requireFloat(node[1], "the scale");
  Tensor quotient = widen(cast(node[0], element)) / widen(cast(spread(node, node[1]), element));
  return quantize(widen(cast(quotient, element)), spread(node, zero));
}

Results dequantizeLinear(const Node& node) {
  int64_t stated = node.options.integer("output_dtype", 0);
  Tensor y = dequantize(node[0], spread(node, node[1]),
                        spread(node, node.orElse(2, 0, node[0].element())));
  return cast(y, stated != 0 ? elementFor(node.scope, stated) : node[1].element());
}

/*! \brief The uint8 tensor, its scale and its zero point. */
Results quantizeByRange(const Tensor& x) {
  requireFloat(x, "input 0");
  Tensor low = reshape(minimum(reduce(Combiner::Min, x, {}), 0), {});
  Tensor span = reshape(maximum(reduceMax(x, {}), 0), {}) - low;
  Tensor scale = where(equal(span, 0), 1, span) / 255;
  Tensor zero = quantize(-low / scale, x.scope().fill(0, uint8Of(x.scope())));
  return {quantize(x / scale, zero), scale, zero};
}

struct Factor {
  Tensor codes;
  Tensor zero;

  /*! \brief The same numbers in the kind of byte that dot-product instructions take on its side. */
  Factor(const Tensor& given, const Tensor& zeroPoint, bool isSigned)
      : codes(given), zero(asInt32(zeroPoint)) {
    Scope& scope = given.scope();
    scope.require(gk::isInteger(given.element()) && gk::bytesOf(given.element()) == 1,
                  "needs int8 or uint8, not {0}", given.str());
    if (given.element().isUnsignedInteger() != isSigned) return;
    int offset = isSigned ? -128 : 128;
    codes = cast(asInt32(given) + offset, isSigned ? scope.builder().getI8Type() : uint8Of(scope));
    zero = zero + offset;
  }
};

/*! \brief (a - za)(b - zb) in int32. The zero points stay out of the product, whose factors are
 * then bytes. */
Tensor centeredProduct(const Node& node, const Tensor& a, const Tensor& aZero, const Tensor& b,
                       const Tensor& bZero) {
  if (a.rank() == 1)
    return dropAxes(centeredProduct(node, insertAxis(a, 0), aZero, b, bZero),
                    b.rank() == 1 ? -1 : -2);
  if (b.rank() == 1) return dropAxes(centeredProduct(node, a, aZero, insertAxis(b, 1), bZero), -1);
  Factor left(a, perAxis(aZero, a, -2), /*isSigned=*/false);
  Factor right(b, perAxis(bZero, b, -1), /*isSigned=*/true);
  Tensor product = node.product(asInt32(left.codes), asInt32(right.codes));
  Tensor columns = reduceSum(asInt32(right.codes), -2) -
                   right.zero * node.scope.size(b.extent(-2), product.element());
  product = product - left.zero * columns;
  if (isZero(bZero) && right.codes.value() == b.value()) return product;
  return product - reduceSum(asInt32(node.settled(left.codes)), -1) * right.zero;
}

Tensor zeroOf(const Node& node, size_t input) {
  return node.orElse(input, 0, node.scope.builder().getI32Type());
}

Tensor scaledProduct(const Node& node, const Tensor& a, const Tensor& aScale, const Tensor& aZero,
                     const Tensor& b, const Tensor& bScale, const Tensor& bZero) {
  Tensor scale = asFloat32(perAxis(aScale, a, -2)) * asFloat32(perAxis(bScale, b, -1));
  return asFloat32(centeredProduct(node, a, aZero, b, bZero)) * scale;
}

Tensor requantize(const Node& node, const Tensor& y, size_t scale, mlir::Type element) {
  return quantize(y / asFloat32(scalar(node[scale], "the scale")),
                  scalar(node.orElse(scale + 1, 0, element), "the zero point"));
}

Tensor withBias(const Node& node, const Tensor& y, size_t input) {
  return node.has(input) ? y + widen(node[input]) : y;
}

Results linearMatMul(const Node& node) {
  return requantize(node, scaledProduct(node, node[0], node[1], node[2], node[3], node[4], node[5]),
                    6, node[0].element());
}

Results dynamicMatMul(const Node& node) {
  Results a = quantizeByRange(node[0]);
  return withBias(node, scaledProduct(node, a[0], a[1], a[2], node[1], node[2], zeroOf(node, 3)),
                  4);
}

Results matMulToFloat(const Node& node) {
  return cast(withBias(node,
                       scaledProduct(node, node[0], node[2], zeroOf(node, 4), node[1], node[3],
                                     zeroOf(node, 5)),
                       6),
              node[2].element());
}

Results quantizedGemm(const Node& node) {
  auto factor = [&](size_t input, StringRef flag) {
    requireRank(node[input], 2, "A and B");
    return node.options.flag(flag) ? swapAxes(node[input], 0, 1) : node[input];
  };
  Tensor b = factor(3, "transB");
  Tensor sums = centeredProduct(node, factor(0, "transA"), node[2], b, node[5]);
  if (node.has(6)) sums = sums + broadcastTo(node[6], sums.shape());
  Tensor y = asFloat32(sums) *
             (node.real("alpha", 1) * scalar(node[1], "the scale") * perAxis(node[4], b, -1));
  return node.has(7) ? requantize(node, y, 7, node[0].element()) : y;
}

/*! \brief In int32, with the channels last. The padding is the zero point. */
Tensor centeredConvolution(const Node& node, const Tensor& x, const Tensor& xZero, const Tensor& w,
                           const Tensor& wZero) {
  Scope& scope = node.scope;
  int64_t groups = node.options.sizes("group", 1, Axes{1})[0];
  if (!scope.require(x.rank() >= 3 && groups > 0, "needs at least rank 3 and a positive group") ||
      !requireRank(w, x.rank(), "the filters"))
    return scope.poison();
  Factor image(moveAxis(x, 1, -1), scalar(xZero, "the zero point"), /*isSigned=*/false);
  Factor filters(moveAxis(w, 1, -1), perAxis(wZero, w, 0), /*isSigned=*/true);
  llvm::SmallVector<Sliding> slidings = slidingsOf(node.options, image.codes, 1, extentsFrom(w, 2));
  Tensor padded = image.codes;
  for (Sliding& sliding : slidings) {
    auto border = [&](Expr& width) {
      return broadcastTo(cast(image.zero, padded.element()),
                         resized(padded, sliding.axis, std::exchange(width, 0)));
    };
    padded = concat({border(sliding.head), padded, border(sliding.tail)}, sliding.axis);
  }
  Tensor sums = flatten(reduceSum(asMatrix(asInt32(filters.codes) - filters.zero, 1), 1));
  Tensor y =
      convolve(asInt32(padded), asInt32(filters.codes), slidings, groups) - image.zero * sums;
  if (isZero(wZero) && !w.element().isUnsignedInteger()) return y;
  Tensor boxes = insertAxis(
      convolve(asInt32(padded), scope.fill(1, y.element(), resized(filters.codes, 0, groups)),
               slidings, groups),
      -1);
  return y -
         reshape(broadcastTo(boxes, resized(boxes, -1, floorDiv(w.extent(0), groups))), y.shape()) *
             flatten(filters.zero);
}

Results linearConvolution(const Node& node) {
  Tensor sums = centeredConvolution(node, node[0], node[2], node[3], node[5]);
  if (node.has(8)) sums = sums + conform(node[8], sums.extent(-1), "the bias");
  Tensor y = asFloat32(sums) * (scalar(node[1], "the scale") * perAxis(node[4], sums, -1));
  return moveAxis(requantize(node, y, 6, node[0].element()), -1, 1);
}

/*! \brief The tensor that is an input, with its scale and zero point after it. */
Tensor dequantizeAt(const Node& node, size_t input) {
  return dequantize(node[input], scalar(node[input + 1], "the scale"),
                    scalar(zeroOf(node, input + 2), "the zero point"));
}

template <ScalarOp Kind>
Results linearBinary(const Node& node) {
  llvm::SmallVector<Tensor> x = node.together({dequantizeAt(node, 0), dequantizeAt(node, 3)});
  return requantize(node, apply(Kind, {x[0], x[1]}), 6, node[0].element());
}

Results linearGlobalAverage(const Node& node) {
  int64_t first = node.options.flag("channels_last") ? 1 : 2;
  if (node[0].rank() < 3) return node.scope.fail("needs at least rank 3, not {0}", node[0].str());
  Axes axes = llvm::to_vector<4>(llvm::seq(first, first + node[0].rank() - 2));
  return requantize(node, reduceMean(dequantizeAt(node, 0), axes), 3, node[0].element());
}

/*! \brief The weights are [blocks, places in a block, N], so that the product unpacks whole
 * vectors. */
Results matMulOfBits(const Node& node) {
  Scope& scope = node.scope;
  auto setting = [&](StringRef name) { return node.options.sizes(name, 1)[0]; };
  int64_t bits = node.options.integer("bits", 4);
  int64_t block = setting("block_size");
  Expr depth = setting("K");
  Expr columns = setting("N");
  scope.require(!node.has(4), "the input g_idx is not supported");
  if (!scope.require(llvm::is_contained({2, 4, 8}, bits) && block >= 8 && block % 8 == 0,
                     "needs 2, 4 or 8 bits, and blocks of whole bytes") ||
      !scope.require(node[1].element() == uint8Of(scope), "needs uint8 for B, not {0}",
                     node[1].str())) {
    return {};
  }
  Expr blocks = ceilDiv(depth, block);
  auto byColumns = [&](size_t input, const Expr& count) {
    return swapAxes(reshape(node[input], {columns, count}), 0, 1);
  };
  Tensor scales = insertAxis(widen(byColumns(2, blocks)), 1);
  Tensor codes = cast(reshape(unpackBits(byColumns(1, blocks * (block * bits / 8)), 0, bits),
                              {blocks, block, columns}),
                      scales.element());
  Tensor zeros = scope.fill(1 << (bits - 1), scales.element());
  if (node.has(3)) {
    bool isPacked = !gk::isFloat(node[3].element());
    zeros = isPacked
                ? slice(asMatrix(unpackBits(byColumns(3, ceilDiv(blocks * bits, 8)), 0, bits), 2),
                        0, {0, blocks})
                : byColumns(3, blocks);
    zeros = insertAxis(cast(zeros, scales.element()), 1);
  }
  Tensor w = slice(asMatrix((codes - zeros) * scales, 2), 0, {0, depth});
  return cast(withBias(node, multiply(node, widen(node[0]), w), 5), node[0].element());
}

/*! \brief So many products of bytes cannot overflow an int32. */
constexpr int64_t kMaxDepth = INT32_MAX / (255 * 255);

/*! \brief What `dequantize` was given. The parameters have the rank of the codes. */
struct Dequantized {
  Tensor codes;
  Tensor scale;
  Tensor zero;
};

std::optional<Dequantized> sourcesOf(const Tensor& x) {
  if (auto turn = x.value().getDefiningOp<gk::TransposeOp>();
      turn && llvm::equal(turn.getPermutation(), Axes{1, 0})) {
    auto turned = sourcesOf({x.scope(), turn->getOperand(0)});
    if (!turned) return {};
    return Dequantized{swapAxes(turned->codes, 0, 1), swapAxes(turned->scale, 0, 1),
                       swapAxes(turned->zero, 0, 1)};
  }
  auto scaled = x.value().getDefiningOp<gk::MulOp>();
  auto real = scaled ? scaled->getOperand(0).getDefiningOp<gk::CastOp>() : nullptr;
  auto centered = real ? real.getInput().getDefiningOp<gk::SubOp>() : nullptr;
  auto wide = centered ? centered->getOperand(0).getDefiningOp<gk::CastOp>() : nullptr;
  if (!wide) return {};
  auto unspread = [&](mlir::Value value) {
    auto spread = value.getDefiningOp<gk::BroadcastOp>();
    return Tensor(x.scope(), spread ? spread->getOperand(0) : value);
  };
  // A zero point that was never a byte may be too large for the sums.
  mlir::Value zero = centered->getOperand(1);
  while (auto view = zero.getDefiningOp<gk::ViewOp>()) zero = view->getOperand(0);
  auto widened = zero.getDefiningOp<gk::CastOp>();
  mlir::Type code = gk::elementOf(wide.getInput());
  if (!widened || gk::elementOf(widened.getInput()) != code || !gk::isInteger(code) ||
      gk::bytesOf(code) != 1 || !gk::elementOf(wide).isSignlessInteger(32)) {
    return {};
  }
  return Dequantized{{x.scope(), wide.getInput()},
                     unspread(scaled->getOperand(1)),
                     unspread(centered->getOperand(1))};
}

}  // namespace

std::optional<Tensor> productOfBytes(const Node& node, const Tensor& a, const Tensor& b) {
  if (!a || !b || a.rank() < 2 || b.rank() != 2 || !a.element().isF32() || !b.element().isF32() ||
      b.extent(0).asConstant().value_or(INT64_MAX) > kMaxDepth) {
    return {};
  }
  std::optional<Dequantized> left = sourcesOf(a);
  std::optional<Dequantized> right = sourcesOf(b);
  if (!left || !right || gk::product(left->scale.shape()) != 1 ||
      gk::product(left->zero.shape()) != 1 || right->scale.extent(0) != 1 ||
      right->zero.extent(0) != 1) {
    return {};
  }
  return scaledProduct(node, left->codes, left->scale, left->zero, right->codes, right->scale,
                       right->zero);
}

std::optional<Tensor> convolutionOfBytes(const Node& node, const Tensor& x, const Tensor& w) {
  if (!x || !w || x.rank() < 3 || !x.element().isF32() || !w.element().isF32()) return {};
  // With few channels in a group, as in a depthwise filter, there are no four bytes to multiply.
  constexpr int64_t kFewestChannels = 4;
  if (w.extent(1).asConstant().value_or(0) < kFewestChannels ||
      gk::product(extentsFrom(w, 1)).asConstant().value_or(INT64_MAX) > kMaxDepth) {
    return {};
  }
  std::optional<Dequantized> image = sourcesOf(x);
  std::optional<Dequantized> filters = sourcesOf(w);
  auto isPerFilter = [](const Tensor& p) { return gk::product(extentsFrom(p, 1)) == 1; };
  if (!image || !filters || gk::product(image->scale.shape()) != 1 ||
      gk::product(image->zero.shape()) != 1 || !isPerFilter(filters->scale) ||
      !isPerFilter(filters->zero)) {
    return {};
  }
  Tensor sums =
      centeredConvolution(node, image->codes, image->zero, filters->codes, flatten(filters->zero));
  return moveAxis(asFloat32(sums) * (flatten(image->scale) * flatten(filters->scale)), -1, 1);
}

Family quantizedOps() {
  constexpr StringRef kSliding = "auto_pad dilations group kernel_shape pads strides";
  constexpr StringRef kQuantizing = "axis block_size output_dtype precision saturate";
  return {
      {"QuantizeLinear", quantizeLinear, kQuantizing},
      {"DequantizeLinear", dequantizeLinear, "axis block_size output_dtype"},
      {"DynamicQuantizeLinear", [](const Node& n) { return quantizeByRange(n[0]); }},
      {"MatMulInteger",
       [](const Node& n) -> Results {
         return centeredProduct(n, n[0], zeroOf(n, 2), n[1], zeroOf(n, 3));
       }},
      {"QLinearMatMul", linearMatMul},
      {"ConvInteger",
       [](const Node& n) -> Results {
         return moveAxis(centeredConvolution(n, n[0], zeroOf(n, 2), n[1], zeroOf(n, 3)), -1, 1);
       },
       kSliding},
      {"QLinearConv", linearConvolution, kSliding},
      {"QuantizeLinear", quantizeLinear, "axis", kMicrosoft},
      {"DequantizeLinear", dequantizeLinear, "axis", kMicrosoft},
      {"DynamicQuantizeMatMul", dynamicMatMul, "", kMicrosoft},
      {"MatMulIntegerToFloat", matMulToFloat, "", kMicrosoft},
      {"QGemm", quantizedGemm, "alpha transA transB", kMicrosoft},
      {"QLinearAdd", linearBinary<ScalarOp::Add>, "", kMicrosoft},
      {"QLinearMul", linearBinary<ScalarOp::Mul>, "", kMicrosoft},
      {"QLinearGlobalAveragePool", linearGlobalAverage, "channels_last", kMicrosoft},
      // Every level of accuracy is met by multiplying in float32.
      {"MatMulNBits", matMulOfBits, "K N accuracy_level bits block_size", kMicrosoft},
  };
}

}  // namespace ingot::onnx
