/*!
 * \file generator.cc
 * \brief The moves that grow a graph. Each takes a value, and gives a new one or null.
 *
 * No call has two arguments that roll the dice, so that a seed means one graph to every compiler.
 */
#include "test/random/generator.h"

#include "test/random/motifs.h"

namespace ingot::test {
namespace {

using gk::Combiner;
using gk::elementOf;
using gk::Expr;
using gk::Shape;
using gk::shapeOf;
using mlir::Type;
using mlir::Value;
using enum gk::ScalarOp;

Value arithmetic(Sketch& s, Value x) {
  if (gk::isBool(elementOf(x))) {
    if (s.dice.percent(20)) return s.apply(Not, x);
    Value other = s.operandLike(x);
    return s.apply(s.dice.pick({And, Or, Max, Min}), {x, other});
  }
  x = s.require(x, gk::isNumber);
  if (s.dice.percent(12)) return s.apply(s.dice.pick({Neg, Abs, Copy}), x);
  std::array operands = {x, s.operandLike(x)};
  s.dice.shuffle(operands);
  if (elementOf(x).isUnsignedInteger(64) && s.dice.percent(50)) return s.apply(Threefry, operands);
  if (gk::isInteger(elementOf(x)) && s.dice.percent(12)) return s.apply(Bitand, operands);
  if (gk::isFloat(elementOf(x)) && s.dice.percent(6)) {
    return s.apply(Fma, {operands[0], operands[1], s.operandLike(x)});
  }
  return s.apply(s.dice.pick({Add, Add, Add, Sub, Sub, Mul, Mul, Mul, Div, Div, Rem, Max, Min}),
                 operands);
}

Value function(Sketch& s, Value x) {
  x = s.require(x, gk::isFloat);
  gk::ScalarOp kind =
      s.dice.pick({Floor, Sqrt, Rsqrt, Exp,   Exp,   Expm1, Log,  Log1p, Tanh, Sin,  Cos,
                   Asin,  Acos, Atan,  Asinh, Acosh, Erf,   Erfc, Pow,   Pow,  Atan2});
  auto constant = [&](double value) { return s.constant(shapeOf(x), elementOf(x), value); };
  if (kind == Pow && s.dice.percent(50)) {
    return s.apply(Pow, {x, constant(s.dice.pick<double>({0, 1, 2, 3, 4, -1, -2, 0.5, -0.5}))});
  }
  if (s.dice.percent(85)) {
    if (kind == Asin || kind == Acos) x = s.apply(Mul, {s.apply(Sin, x), constant(0.9)});
    if (llvm::is_contained({Sqrt, Rsqrt, Log, Log1p, Acosh, Pow}, kind)) {
      x = s.apply(Add, {s.apply(Abs, x), constant(1.25)});
    }
  }
  return kind == Pow || kind == Atan2 ? s.apply(kind, {x, s.operandLike(x)}) : s.apply(kind, x);
}

Value comparison(Sketch& s, Value x) {
  x = s.require(x, gk::isReal);
  Value other = s.operandLike(x);
  return s.apply(s.dice.pick({Eq, Ne, Lt, Le}), {x, other});
}

Value select(Sketch& s, Value x) {
  Value condition =
      s.dice.percent(60) ? comparison(s, x) : s.operand(shapeOf(x), s.builder().getI1Type());
  std::array sides = {x, s.operandLike(x)};
  s.dice.shuffle(sides);
  return s.apply(Select, {condition, sides[0], sides[1]});
}

Value cast(Sketch& s, Value x) { return s.convert(x, s.randomReal()); }

Value complex(Sketch& s, Value x) {
  x = s.convert(x, s.dice.percent(60) ? s.builder().getF32Type() : s.builder().getF64Type());
  return s.apply(Complex, {x, s.operandLike(x)});
}

Value position(Sketch& s, Value x) {
  x = s.require(x, gk::isNumber);
  Shape shape = shapeOf(x);
  if (shape.empty()) return {};
  Type type = gk::tensorType(shape, s.builder().getI64Type());
  int64_t axis = s.dice.below(std::ssize(shape));
  Value number = s.dice.percent(70) ? s.create<gk::IotaOp>(type, axis)
                                    : s.create<gk::ExtentOp>(
                                          type, gk::SizesAttr::get(x.getContext(), {shape[axis]}));
  number = s.convert(number, elementOf(x));
  return s.apply(s.dice.pick({Add, Mul, Min}), {x, number});
}

Value broadcast(Sketch& s, Value x) {
  Shape from = shapeOf(x);
  from.insert(from.begin() + s.dice.below(std::ssize(from) + 1), 1);
  Shape to = from;
  for (Expr& extent : to) {
    if (extent == 1 && s.dice.percent(80)) extent = s.randomExtent();
  }
  return s.fits(to) ? s.view<gk::BroadcastOp>(s.view<gk::ReshapeOp>(x, from), to) : Value();
}

Value reshape(Sketch& s, Value x) {
  Shape factors;
  for (Expr extent : shapeOf(x)) {
    for (int64_t divisor : {2, 2, 3, 5, 2, 7}) {
      std::optional<Expr> rest = gk::exactDiv(extent, divisor);
      if (!rest || s.dice.percent(40)) continue;
      factors.push_back(divisor);
      extent = *rest;
    }
    if (extent != 1 || s.dice.percent(30)) factors.push_back(extent);
  }
  if (s.dice.percent(35)) s.dice.shuffle(factors);
  Shape to;
  for (const Expr& factor : factors) {
    if (to.empty() || s.dice.percent(50)) to.push_back(1);
    to.back() = to.back() * factor;
  }
  return s.fits(to, 2) ? s.view<gk::ReshapeOp>(x, to) : Value();
}

Value transpose(Sketch& s, Value x) {
  Shape from = shapeOf(x);
  auto order = llvm::to_vector(llvm::seq<int64_t>(std::ssize(from)));
  s.dice.shuffle(order);
  if (llvm::is_sorted(order)) std::ranges::reverse(order);
  Shape to;
  for (int64_t axis : order) to.push_back(from[axis]);
  return s.view<gk::TransposeOp>(x, to, llvm::ArrayRef(order));
}

/*! \param whole Whether to keep every element, and only reverse some axes. */
Value sliceOf(Sketch& s, Value x, bool whole) {
  Shape to = shapeOf(x);
  Shape starts;
  llvm::SmallVector<int64_t> steps;
  for (Expr& extent : to) {
    bool cut = !whole && extent != 1 && s.dice.percent(60);
    int64_t step = cut ? s.dice.pick({1, 1, 1, 2, 3}) : 1;
    int64_t skipped = cut ? s.dice.below(std::clamp<int64_t>(extent.assuming(8) / 2, 1, 4)) : 0;
    int64_t dropped = cut && extent != 2 ? s.dice.below(2) : 0;
    bool backwards = s.dice.percent(whole ? 70 : 30);
    starts.push_back(backwards ? extent - 1 - skipped : skipped);
    steps.push_back(backwards ? -step : step);
    extent = gk::ceilDiv(gk::max(extent - skipped - dropped, 0), step);
  }
  return s.view<gk::SliceOp>(x, to, gk::SizesAttr::get(x.getContext(), starts),
                             llvm::ArrayRef(steps));
}

Value slice(Sketch& s, Value x) { return sliceOf(s, x, /*whole=*/false); }

Value window(Sketch& s, Value x) {
  Shape to = shapeOf(x);
  if (to.empty()) return {};
  int64_t axis = s.dice.below(std::ssize(to));
  int64_t width = s.dice.between(1, 4);
  int64_t step = s.dice.between(1, 3);
  int64_t dilation = s.dice.pick({1, 1, 2});
  to[axis] = gk::ceilDiv(gk::max(to[axis] - (width - 1) * dilation, 0), step);
  if (to[axis] == 0) return {};
  to.insert(to.begin() + axis + 1, width);
  return s.fits(to) ? s.view<gk::WindowOp>(x, to, axis, step, dilation) : Value();
}

Value join(Sketch& s, llvm::ArrayRef<Value> pieces, int64_t axis) {
  Shape to = shapeOf(pieces[0]);
  for (Value piece : pieces.drop_front()) to[axis] = to[axis] + shapeOf(piece)[axis];
  return s.create<gk::ConcatOp>(gk::tensorType(to, elementOf(pieces[0])), pieces, axis);
}

Value concat(Sketch& s, Value x) {
  Shape shape = shapeOf(x);
  if (shape.empty()) return {};
  int64_t axis = s.dice.below(std::ssize(shape));
  bool pads = s.dice.percent(40);
  llvm::SmallVector<Value> pieces = {x};
  for (int64_t more = s.dice.between(1, 3); more > 0; --more) {
    if (pads || s.dice.percent(60)) shape[axis] = pads ? s.dice.below(4) : s.randomExtent();
    if (!s.fits(shape)) break;
    pieces.push_back(pads ? s.constant(shape, elementOf(x), s.dice.pick({0, 0, -3}))
                          : s.operand(shape, elementOf(x)));
  }
  s.dice.shuffle(pieces);
  return join(s, pieces, axis);
}

/*! \brief Indices into an axis of `x`, which is first padded if it may be empty. */
Value indicesInto(Sketch& s, Value& x, int64_t axis, const Shape& shape) {
  Shape row = shapeOf(x);
  int64_t limit = row[axis].asConstant().value_or(0);
  if (limit > 0 && s.dice.percent(75)) return s.indexInput(shape, limit);
  if (limit == 0) {
    row[axis] = 1;
    x = join(s, {x, s.constant(row, elementOf(x), 1)}, axis);
  }
  Type wide = s.builder().getI64Type();
  Value extent = s.create<gk::ExtentOp>(gk::tensorType(shape, wide),
                                        gk::SizesAttr::get(x.getContext(), {shapeOf(x)[axis]}));
  return s.apply(Rem, {s.convert(s.indexInput(shape, 1000), wide), extent});
}

Value gather(Sketch& s, Value x) {
  Shape to = shapeOf(x);
  if (to.empty()) return {};
  int64_t axis = s.dice.below(std::ssize(to));
  Shape picks(s.dice.pick({0, 1, 1, 1, 2}));
  for (Expr& extent : picks) extent = s.randomExtent();
  to.insert(to.erase(to.begin() + axis), picks.begin(), picks.end());
  if (!s.fits(to)) return {};
  Value indices = indicesInto(s, x, axis, picks);
  return s.view<gk::GatherOp>(x, to, indices, axis);
}

Value scatter(Sketch& s, Value x) {
  x = s.require(x, [](Type type) { return gk::isInteger(type) || type.isF32() || type.isF64(); });
  Value updates = s.asMatrix(x);
  Shape shape = {s.randomExtent(), shapeOf(updates)[1]};
  if (!s.fits(shape)) return {};
  Value target = s.operand(shape, elementOf(x));
  Value indices = indicesInto(s, target, 0, {shapeOf(updates)[0]});
  return s.create<gk::ScatterOp>(target.getType(), static_cast<gk::Combiner>(s.dice.below(4)),
                                 target, indices, updates);
}

Combiner combinerFor(Sketch& s, Value x) {
  if (gk::isBool(elementOf(x)) || s.dice.percent(35)) {
    return s.dice.pick({Combiner::Max, Combiner::Min});
  }
  return s.dice.percent(12) ? Combiner::Prod : Combiner::Sum;
}

llvm::SmallVector<int64_t> randomAxes(Sketch& s, Value x) {
  int64_t rank = std::ssize(shapeOf(x));
  if (rank > 0 && s.dice.percent(30)) return {rank - 1};
  llvm::SmallVector<int64_t> axes;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (s.dice.percent(50)) axes.push_back(axis);
  }
  if (rank > 0 && axes.empty() && s.dice.percent(90)) axes.push_back(0);
  return axes;
}

Value reduce(Sketch& s, Value x) {
  x = s.require(x, gk::isReal);
  Combiner combiner = combinerFor(s, x);
  return s.reduce(combiner, x, randomAxes(s, x));
}

/*! \brief Softmax, or normalisation by the mean and the variance. */
Value normalise(Sketch& s, Value x) {
  x = s.require(x, gk::isFloat);
  Shape shape = shapeOf(x);
  llvm::SmallVector<int64_t> axes = randomAxes(s, x);
  auto spread = [&](Value reduced) {
    if (s.dice.percent(20)) s.keep(reduced);
    return s.view<gk::BroadcastOp>(reduced, shape);
  };
  if (s.dice.percent(50)) {
    Value power = s.apply(Exp, s.apply(Sub, {x, spread(s.reduce(Combiner::Max, x, axes))}));
    return s.apply(Div, {power, spread(s.reduce(Combiner::Sum, power, axes))});
  }
  Expr count = 1;
  for (int64_t axis : axes) count = count * shape[axis];
  auto mean = [&](Value terms) {
    Value sum = s.reduce(Combiner::Sum, terms, axes);
    Value size = s.create<gk::ExtentOp>(gk::withElement(sum.getType(), s.builder().getI64Type()),
                                        gk::SizesAttr::get(x.getContext(), {count}));
    return s.apply(Div, {sum, s.convert(size, elementOf(x))});
  };
  Value centred = s.apply(Sub, {x, spread(mean(x))});
  Value variance = mean(s.apply(Mul, {centred, centred}));
  variance = s.apply(Add, {variance, s.constant(shapeOf(variance), elementOf(x), 0.125)});
  return s.apply(Mul, {centred, spread(s.apply(Rsqrt, variance))});
}

Value scan(Sketch& s, Value x) {
  if (shapeOf(x).empty()) return {};
  x = s.require(x, gk::isNumber);
  Combiner combiner = combinerFor(s, x);
  return s.create<gk::ScanOp>(x.getType(), combiner, x, s.dice.below(std::ssize(shapeOf(x))));
}

/*! \brief Each row in order, or the positions of its first few elements in that order. */
Value sort(Sketch& s, Value x) {
  x = s.asMatrix(
      s.require(x, [](Type type) { return gk::isReal(type) && gk::bytesOf(type) >= 4; }));
  Type type = x.getType();
  bool orders = s.dice.percent(40);
  if (orders) {
    Shape shape = {shapeOf(x)[0], gk::min(shapeOf(x)[1], s.dice.pick({1, 3, 1000}))};
    type = gk::tensorType(shape, s.builder().getI64Type());
  }
  return s.create<gk::RoutineOp>(type, orders ? gk::Routine::Order : gk::Routine::Sort,
                                 mlir::ValueRange(x), s.dice.percent(40), nullptr, nullptr);
}

Value matmul(Sketch& s, Value x) {
  x = s.require(x, gk::isNumber);
  if (shapeOf(x).size() != 3) {
    x = s.asMatrix(x);
    x = s.view<gk::ReshapeOp>(x, {1, shapeOf(x)[0], shapeOf(x)[1]});
  }
  Shape own = shapeOf(x);
  Shape other = own;
  Shape to = own;
  bool left = s.dice.percent(60);
  to[left ? 2 : 1] = other[left ? 2 : 1] = s.randomExtent();
  other[left ? 1 : 2] = own[left ? 2 : 1];
  constexpr int64_t kProductBudgets = 16;
  if (!s.fits(to) || !s.fits(other) ||
      !s.fits({gk::product(own), to[left ? 2 : 1]}, kProductBudgets)) {
    return {};
  }
  Value y = s.dice.percent(70)
                ? s.operand(other, elementOf(x))
                : s.view<gk::TransposeOp>(s.operand({other[0], other[2], other[1]}, elementOf(x)),
                                          other, llvm::ArrayRef<int64_t>{0, 2, 1});
  return s.create<gk::MatMulOp>(gk::tensorType(to, elementOf(x)), left ? x : y, left ? y : x);
}

/*! \brief The elements of `x` in another order, and in the same shape. */
Value rearranged(Sketch& s, Value x) {
  return s.dice.percent(50) ? sliceOf(s, x, /*whole=*/true)
                            : s.view<gk::ReshapeOp>(transpose(s, x), shapeOf(x));
}

/*! \brief Reads one value at two positions. */
Value diamond(Sketch& s, Value x) {
  x = s.require(x, gk::isNumber);
  Value other = rearranged(s, x);
  return s.apply(s.dice.pick({Add, Mul, Max}), {x, other});
}

using Move = Value (*)(Sketch&, Value);
constexpr std::array<std::pair<Move, int>, 24> kMoves = {{
    {arithmetic, 22}, {function, 10}, {comparison, 2}, {select, 4},    {cast, 6},      {complex, 1},
    {position, 3},    {broadcast, 4}, {reshape, 5},    {transpose, 6}, {slice, 5},     {window, 3},
    {concat, 5},      {gather, 3},    {scatter, 2},    {reduce, 9},    {normalise, 5}, {scan, 2},
    {matmul, 3},      {diamond, 3},   {crossed, 3},    {family, 3},    {revisited, 2}, {sort, 2},
}};

Move randomMove(Dice& dice) {
  std::vector<Move> urn;
  for (auto [move, weight] : kMoves) urn.insert(urn.end(), weight, move);
  return dice.pick(urn);
}

/*! \brief Writes results over some inputs, most of which the graph still reads. */
void addUpdates(Sketch& s) {
  for (Value value : s.values().vec()) {
    auto target = mlir::dyn_cast<mlir::BlockArgument>(value);
    if (!target || !s.dice.percent(target.getArgNumber() == 0 ? 70 : 35)) continue;
    int64_t style = s.dice.below(5);
    Value next = style == 0 ? rearranged(s, target) : style == 1 ? diamond(s, target) : Value();
    if (style == 2) {
      next = s.input(shapeOf(target), elementOf(target));
      s.output(target, mlir::cast<mlir::BlockArgument>(next));
    }
    if (!next) next = style == 3 ? arithmetic(s, target) : s.operandLike(target);
    s.output(s.convert(next, elementOf(target)), target);
  }
}

}  // namespace

RandomGraph generateGraph(mlir::MLIRContext* context, uint64_t seed) {
  Sketch s(context, seed);
  Value last = s.values().front();
  for (int moves = s.dice.pick({1, 2, 3, 4, 5, 6, 8, 10, 14, 20}); moves > 0;) {
    Value x = s.dice.percent(72) ? last : s.dice.pick(s.values());
    Value next = s.fits(shapeOf(x), 4) ? randomMove(s.dice)(s, x) : reduce(s, x);
    if (!next || next == x) continue;
    s.keep(last = next);
    --moves;
  }
  if (s.dice.percent(30)) addUpdates(s);
  s.output(last);
  for (Value value : s.values()) {
    bool unread = value.use_empty() && value != last && value.getDefiningOp();
    if (s.dice.percent(unread ? 90 : 8)) s.output(value);
  }
  return s.finish();
}

}  // namespace ingot::test
