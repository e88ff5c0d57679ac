/*!
 * \file elementwise.cc
 * \brief Small elementwise formulas, dropout, and the gradients of Maximum and Minimum.
 */
#include "expanders/families.h"

namespace ingot::expanders {
namespace {

Results expandAddN(const Call& call) {
  Tensor sum = call[0];
  for (const Tensor& term : call.inputs.drop_front()) sum = sum + term;
  return sum;
}

Results expandAssignAdd(const Call& call) {
  return call[0] + broadcastTo(call[1], call[0].shape());
}

Results expandFusedMulAdd(const Call& call) {
  return widen(call[0]) * widen(call[1]) + widen(call[2]);
}

Results expandSquare(const Call& call) { return square(call[0]); }

Results expandSquaredDifference(const Call& call) {
  return square(widen(call[0]) - widen(call[1]));
}

Results expandSqrtGrad(const Call& call) {
  auto [y, dy] = call.take<2>();
  return dy / (2 * y);
}

Results expandErfc(const Call& call) { return erfc(call[0]); }

Results expandClipByNormNoDivSum(const Call& call) {
  auto [x, threshold, standIn, lowest] = call.take<4>();
  Tensor above = x > threshold;
  return maximum(where(above, sqrt(where(above, x, standIn)), x), lowest);
}

/*! \brief Selects, because a product with a mask would turn a masked infinity into NaN. */
Results routeGradient(const Call& call, const Tensor& firstWins) {
  auto [a, b, dy] = call.take<3>();
  call.scope.require(call.options.flag("grad_x") || call.options.flag("grad_y"),
                     "attributes 'grad_x' and 'grad_y' are both false");
  return {sumToShape(where(firstWins, dy, 0), a.shape()),
          sumToShape(where(firstWins, 0, dy), b.shape())};
}

Results expandMaximumGrad(const Call& call) { return routeGradient(call, call[0] >= call[1]); }

Results expandMinimumGrad(const Call& call) { return routeGradient(call, call[0] <= call[1]); }

Tensor drop(const Call& call, const Tensor& mask) {
  double kept = call.options.real("keep_prob");
  call.scope.require(kept > 0, "attribute 'keep_prob' must be above 0");
  Tensor x = widen(call[0]);
  return x * cast(mask, x.element()) / kept;
}

Results expandGkDropout(const Call& call) {
  Tensor mask = cast(call[1], call[0].element()) <= call.options.real("keep_prob");
  return {drop(call, mask), mask};
}

Results expandDropoutGrad(const Call& call) { return drop(call, call[1]); }

}  // namespace

Family elementwise() {
  const Option gradX = Option::flag("grad_x").byDefault(true).orOperand(3);
  const Option gradY = Option::flag("grad_y").byDefault(true).orOperand(4);
  const Option keepProb = Option::real("keep_prob", 0, 1).byDefault(0.5).starred();
  return {
      {.name = "AddN",
       .inputs = {{.name = "x",
                   .elements = Elements::kNumbers,
                   .typeOf = "x",
                   .broadcasts = true,
                   .variadic = true}},
       .outputs = {{"y"}},
       .formats = Formats::kSame,
       .summary = "((x1 + x2) + …) + xn",
       .formula = expandAddN},
      {.name = "AssignAdd",
       .inputs =
           {{.name = "p", .elements = Elements::kNumbers, .broadcasts = true, .updated = true},
            {.name = "x", .elements = Elements::kNumbers, .typeOf = "p", .broadcasts = true}},
       .outputs = {{"p"}},
       .formats = Formats::kSame,
       .summary = "p ← p + x",
       .formula = expandAssignAdd},
      {.name = "FusedMulAdd",
       .inputs = operands({"a", "b", "c"}, Elements::kReals),
       .outputs = {{"y", "a"}},
       .summary = "a·b + c",
       .formula = expandFusedMulAdd},
      {.name = "Square",
       .inputs = {{"x", Elements::kNumbers}},
       .outputs = {{"y"}},
       .summary = "x²",
       .formula = expandSquare},
      {.name = "SquaredDifference",
       .inputs = operands({"a", "b"}, Elements::kReals),
       .outputs = {{"y", "a"}},
       .formats = Formats::kSame,
       .summary = "(a − b)²",
       .formula = expandSquaredDifference},
      {.name = "SqrtGrad",
       .inputs = operands({"y", "dy"}),
       .outputs = {{"dx", "y"}},
       .formats = Formats::kSame,
       .summary = "dy / (2y)",
       .formula = expandSqrtGrad},
      {.name = "Erfc",
       .inputs = {{"x"}},
       .outputs = {{"y", "x"}},
       .summary = "erfc(x), not 1 − erf(x)",
       .formula = expandErfc},
      {.name = "ClipByNormNoDivSum",
       .inputs = operands({"x", "t", "s", "lo"}),
       .outputs = {{"y", "x"}},
       .formats = Formats::kSame,
       .summary = "max(x > t ? √x : x, lo)",
       .formula = expandClipByNormNoDivSum},
      {.name = "MaximumGrad",
       .inputs = operands({"a", "b", "dy"}, Elements::kReals),
       .outputs = {{"da"}, {"db"}},
       .options = {gradX, gradY},
       .formats = Formats::kSame,
       .summary = "da = a ≥ b ? dy : 0 and db the rest, each summed to its input's shape",
       .formula = expandMaximumGrad},
      {.name = "MinimumGrad",
       .inputs = operands({"a", "b", "dy"}, Elements::kReals),
       .outputs = {{"da"}, {"db"}},
       .options = {gradX, gradY},
       .formats = Formats::kSame,
       .summary = "da = a ≤ b ? dy : 0 and db the rest, each summed to its input's shape",
       .formula = expandMinimumGrad},
      {.name = "GkDropout",
       .inputs = {{.name = "x", .keepsType = true},
                  {.name = "r", .shapeOf = "x", .keepsType = true}},
       .outputs = {{"y", "x"}, {"mask", "x"}},
       .options = {keepProb},
       .formats = Formats::kSame,
       .summary = "mask = [r ≤ keep_prob], compared in the type of x; y = x·mask / keep_prob",
       .formula = expandGkDropout},
      {.name = "DropoutGrad",
       .aliases = {"DropoutDoMask"},
       .inputs = {{.name = "dy", .broadcasts = true},
                  {.name = "mask", .elements = Elements::kAny, .broadcasts = true}},
       .outputs = {{"dx", "dy"}},
       .options = {keepProb.orOperand(2)},
       .formats = Formats::kSame,
       .summary = "dy·mask / keep_prob",
       .formula = expandDropoutGrad},
  };
}

}  // namespace ingot::expanders
