/*!
 * \file call_attention.cc
 * \brief gk-call-attention: hands the attention that cuDNN can fuse to it.
 */
#include "dialects/index_map.h"
#include "expanders/formula.h"
#include "passes/attention/softmax.h"
#include "passes/library/factors.h"
#include "passes/library/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_CALLATTENTIONPASS
#include "passes/library/passes.h.inc"

namespace {

using namespace mlir;
using namespace expanders;
using gk::elementOf;
using gk::shapeOf;

// Rows start on 16 bytes, and every GPU and release of cuDNN 9 takes heads this wide.
constexpr int64_t kAlignment = 8;
constexpr int64_t kWidestHead = 128;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

std::optional<double> numberOf(Value value) {
  auto constant = value.getDefiningOp<gk::ConstantOp>();
  return constant ? std::optional(cast<FloatAttr>(constant.getValue()).getValueAsDouble())
                  : std::nullopt;
}

/*! \brief If the value is another times a constant: multiplies `scale` by that, and gives the
 * other. */
Value beforeScaling(Value value, double& scale) {
  Operation* op = value.getDefiningOp();
  if (!isa_and_present<gk::MulOp, gk::DivOp>(op)) return {};
  for (int side = isa<gk::DivOp>(op) ? 1 : 0; side < 2; ++side) {
    std::optional<double> number = numberOf(op->getOperand(side));
    if (!number) continue;
    scale *= isa<gk::DivOp>(op) ? 1 / *number : *number;
    return op->getOperand(1 - side);
  }
  return {};
}

/*! \brief Whether every element is a constant that passes the test, or of the type `narrow`. */
bool holdsOnly(Value value, function_ref<bool(double)> test, Type narrow, int depth = 12) {
  if (std::optional<double> number = numberOf(value)) return test(*number);
  if (elementOf(beforeWidening(value, narrow)) == narrow) return true;
  Operation* op = value.getDefiningOp();
  if (depth == 0 || !isa_and_present<gk::ViewOp, gk::SelectOp>(op)) return false;
  return llvm::all_of(op->getOperands().take_back(2),
                      [&](Value part) { return holdsOnly(part, test, narrow, depth - 1); });
}

bool isMask(Value value) {
  return holdsOnly(value, [](double x) { return x == 0 || x == -kInfinity; }, {});
}

bool isExactIn(Value value, Type narrow) {
  auto fits = [&](double x) { return FloatAttr::get(narrow, x).getValueAsDouble() == x; };
  return holdsOnly(value, fits, narrow);
}

/*! \brief The first product of attention, and what is done to it before the softmax. */
struct Scores {
  gk::MatMulOp product;
  double scale = 1;
  SmallVector<Value, 2> terms;  //!< Added after the scale. All but one are masks.

  static std::optional<Scores> behind(Value value, Type narrow) {
    Scores scores;
    for (unsigned uses = 2; value && value.hasNUses(uses); uses = 1) {
      if (auto product = value.getDefiningOp<gk::MatMulOp>()) {
        scores.product = product;
        return llvm::count_if(scores.terms, std::not_fn(isMask)) <= 1 ? std::optional(scores)
                                                                      : std::nullopt;
      }
      value = scores.stepBack(value, narrow);
    }
    return std::nullopt;
  }

  Value stepBack(Value value, Type narrow) {
    if (auto reshape = value.getDefiningOp<gk::ReshapeOp>()) return reshape.getInput();
    if (Value before = beforeWidening(value, narrow); before != value) return before;
    auto sum = value.getDefiningOp<gk::AddOp>();
    if (!sum) return beforeScaling(value, scale);
    // In a 16-bit sum either side is exact, and the scores are the one that is no view or input.
    auto isComputed = [&](Value x) {
      Operation* op = findOrigin(x, 0, narrow).tensor.getDefiningOp();
      return isa_and_present<gk::MatMulOp, gk::MulOp, gk::DivOp, gk::AddOp>(op);
    };
    int side = isComputed(sum.getLhs()) ? 1 : 0;
    // A positive scale leaves a mask as it is, but not a bias.
    if ((scale != 1 && !(scale > 0 && isMask(sum->getOperand(side)))) ||
        !isExactIn(sum->getOperand(side), narrow))
      return {};
    terms.push_back(sum->getOperand(side));
    return sum->getOperand(1 - side);
  }
};

/*! \brief The same views of the 16-bit tensor that a factor was widened from, or null. */
Value narrowed(OpBuilder& builder, Value factor, Type narrow, double* scale) {
  if (Value before = beforeWidening(factor, narrow); elementOf(before) == narrow) return before;
  if (Value before = scale ? beforeScaling(factor, *scale) : Value())
    return narrowed(builder, before, narrow, scale);
  auto view = factor.getDefiningOp<gk::ViewOp>();
  Value input = view ? narrowed(builder, view->getOperand(0), narrow, scale) : Value();
  if (!input) return {};
  Operation* copy = builder.clone(*view);
  copy->setOperand(0, input);
  copy->getResult(0).setType(gk::withElement(factor.getType(), narrow));
  return copy->getResult(0);
}

/*! \brief Queries, keys or values, as [N, H, rows, columns] of a factor that may be transposed. */
struct Heads {
  Tensor factor;
  Shape shape;
  bool isTurned = false;

  /*! \brief Of the first head in each group, or with `anyInGroup` of any. */
  Origin origin(int64_t group, bool anyInGroup) const {
    Expr head = Expr::index(1, floorDiv(shape[1], group)) * group +
                (anyInGroup ? Expr::index(4, group) : 0);
    Shape at = {Expr::index(0, shape[0]) * shape[1] + head, Expr::index(2, shape[2]),
                Expr::index(3, shape[3])};
    if (isTurned) std::swap(at[1], at[2]);
    return findOrigin(factor.value(), gk::linearize(at, factor.shape()));
  }

  bool repeatsWithin(int64_t group) const {
    return origin(group, true).offset == origin(group, false).offset;
  }

  /*! \brief Appends its layout to `sizes`, and gives the tensor that this is about. */
  Value describe(int64_t group, Shape& sizes) const {
    Shape kept = {shape[0], floorDiv(shape[1], group), shape[2], shape[3]};
    Shape dense = {0, gk::product(ArrayRef(kept).drop_front()), kept[2] * kept[3], kept[3], 1};
    Origin found = origin(group, false);
    Shape layout = {found.offset.constantPart(), 0, 0, 0, 0};
    bool isStrided = true;
    for (const gk::Term& term : found.offset.terms()) {
      isStrided &= term.factors.size() == 1 && term.factors[0]->kind == gk::AtomData::Kind::kIndex;
      if (isStrided) layout[1 + term.factors[0]->id] = term.coefficient;
    }
    for (int axis = 0; axis < 3; ++axis) {
      Expr& stride = layout[1 + axis];
      if (kept[axis] == 1) stride = dense[1 + axis];
      isStrided &= stride.constantPart() >= kept[3].constantPart() && mod(stride, kAlignment) == 0;
    }
    isStrided &= layout[4] == 1 && mod(layout[0], kAlignment) == 0;
    llvm::append_range(sizes, ArrayRef(isStrided ? layout : dense).drop_back());
    if (isStrided) return found.tensor;
    Tensor rows = isTurned ? swapAxes(factor, 1, 2) : factor;
    return pick(reshape(rows, {kept[0], kept[1], group, kept[2], kept[3]}), 2, 0).value();
  }
};

/*! \brief The sum of the terms, with the extent 1 where all heads or all batches share it. */
Tensor biasOf(Scope& scope, ArrayRef<Value> terms, const Shape& shape, Type narrow) {
  Tensor bias = scope.fill(0, scope.builder().getF32Type(), {1, 1, shape[2], shape[3]});
  for (Value term : terms) {
    auto spread = term.getDefiningOp<gk::BroadcastOp>();
    bias = bias + widen(spread && shapeOf(term) == shape ? Tensor(scope, spread.getInput())
                                                         : reshape({scope, term}, shape));
  }
  Tensor largest = reduceMax(bias, 3);
  // cuDNN scales scores by log2(e). A row that is all far below zero must not overflow then.
  if (narrow.isBF16()) {
    Tensor kept = where(equal(bias, largest), scope.fill(-0x1p100, bias.element()), -kInfinity);
    bias = where(largest < -0x1p28, kept, bias);
  }
  // It also gives zeros for a row that is wholly masked, where a softmax gives NaN.
  return expanders::cast(where(equal(largest, -kInfinity), NAN, bias), narrow);
}

bool suitsCudnn(gk::MatMulOp first, gk::MatMulOp second) {
  auto isHead = [](const Expr& width) {
    return mod(width, kAlignment) == 0 && width.constantPart() <= kWidestHead;
  };
  for (Value factor : {first.getLhs(), first.getRhs(), second.getRhs()}) {
    if (!cast<ShapedType>(factor.getType()).hasStaticShape() || gk::elementCount(factor) == 0)
      return false;
  }
  Shape scores = shapeOf(first.getResult());
  return scores == shapeOf(second.getLhs()) && scores[2] != 1 &&
         isHead(shapeOf(first.getLhs())[2]) && isHead(shapeOf(second.getRhs())[2]);
}

void callAttention(gk::MatMulOp product) {
  std::optional<Softmax> softmax = softmaxBehind(product.getLhs());
  Type narrow = softmax ? softmax->rounding : Type();
  std::optional<Scores> scores = narrow ? Scores::behind(softmax->scores, narrow) : std::nullopt;
  if (!scores || !suitsCudnn(scores->product, product)) return;
  // It rounds its result, as the graph must too.
  Value rounded = product;
  while (elementOf(rounded) != narrow && rounded.hasOneUse() &&
         isa<gk::ViewOp, gk::CastOp>(*rounded.user_begin()))
    rounded = rounded.user_begin()->getResult(0);
  OpBuilder builder(product);
  Value queries = narrowed(builder, scores->product.getLhs(), narrow, &scores->scale);
  Value keys = narrowed(builder, scores->product.getRhs(), narrow, &scores->scale);
  Value values = narrowed(builder, product.getRhs(), narrow, nullptr);
  auto scale = static_cast<float>(scores->scale);
  Shape flat = shapeOf(product.getLhs());
  Shape shape = shapeOf(softmax->scores);
  if (elementOf(rounded) != narrow || !queries || !keys || !values || shape.back() != flat[2] ||
      !std::isnormal(scale) || scale < 0)
    return;
  if (shape.size() != 4 || shape[2] != flat[1]) shape = {flat[0], 1, flat[1], flat[2]};

  Scope scope(builder, builder.getFusedLoc({product.getLoc(), scores->product.getLoc()}));
  Expr depth = shapeOf(queries)[2];
  Expr width = shapeOf(values)[2];
  const auto& [n, h, m, t] = std::tie(shape[0], shape[1], shape[2], shape[3]);
  Heads k{{scope, keys}, {n, h, t, depth}, /*isTurned=*/true};
  Heads v{{scope, values}, {n, h, t, width}};
  int64_t group = h.constantPart();
  while (group > 1 && !(mod(h, group) == 0 && k.repeatsWithin(group) && v.repeatsWithin(group)))
    --group;
  std::optional<Tensor> bias;
  if (!scores->terms.empty()) bias = biasOf(scope, scores->terms, shape, narrow);
  Shape sizes = {n,
                 h,
                 floorDiv(h, group),
                 m,
                 t,
                 depth,
                 width,
                 std::bit_cast<int32_t>(scale),
                 bias ? bias->extent(0) : 0,
                 bias ? bias->extent(1) : 0};
  SmallVector<Value> operands = {Heads{{scope, queries}, {n, h, m, depth}}.describe(1, sizes),
                                 k.describe(group, sizes), v.describe(group, sizes)};
  if (bias) operands.push_back(bias->value());
  bool joinsHeads = headsOf(product) == h;
  sizes.append({0, h * m * width, joinsHeads ? width : m * width, joinsHeads ? h * width : width});
  Tensor result = scope.create<gk::RoutineOp>(
      joinsHeads ? Shape{n, m, h, width} : Shape{n, h, m, width}, narrow, gk::Routine::Attention,
      ValueRange(operands), false, gk::SizesAttr::get(builder.getContext(), sizes), nullptr);
  result = reshape(joinsHeads ? swapAxes(result, 1, 2) : result, shapeOf(product.getResult()));
  // Probabilities of zero still make NaN of a value that is not finite.
  if (softmax->zeroesNan) result = where(isNan(result), reduceSum(v.factor * 0, 1), result);
  product.replaceAllUsesWith(expanders::cast(result, elementOf(product)).value());
  if (rounded == product) return;
  if (Value exact = narrowed(builder, rounded.getDefiningOp()->getOperand(0), narrow, nullptr))
    rounded.replaceAllUsesWith(exact);
}

struct CallAttentionPass : impl::CallAttentionPassBase<CallAttentionPass> {
  void runOnOperation() override {
    llvm::for_each(getOperation().getOps<gk::MatMulOp>(), callAttention);
  }
};

}  // namespace
}  // namespace ingot::passes
