/*!
 * \file control_ops.cc
 * \brief ONNX's branches and loops, and its optional values where they are plain tensors.
 */
#include "compiler/import/onnx/ops.h"
#include "expanders/control.h"

namespace ingot::onnx {
namespace {

using namespace expanders;
using llvm::ArrayRef;

Tensor conditionOf(const Tensor& given) {
  Tensor condition = scalar(given, "the condition");
  given.scope().require(gk::isBool(condition.element()), "needs a bool, not {0}", condition.str());
  return condition;
}

/*! \brief Imports the branch that is taken; if only a call can tell, both, and selects. */
Results branch(const Node& node) {
  Tensor condition = conditionOf(node[0]);
  if (!condition) return {};
  if (node.isFixed(0))
    return node.subgraph(node.size(0) != 0 ? "then_branch" : "else_branch", {}, {});
  Results taken = node.subgraph("then_branch", {}, condition.value());
  Results others = node.subgraph("else_branch", {}, (~condition).value());
  node.scope.require(taken.size() == others.size(), "its branches give {0} and {1} outputs",
                     taken.size(), others.size());
  for (auto [a, b] : llvm::zip(taken, others)) {
    node.scope.require(node.facts.apply(a.shape()) == node.facts.apply(b.shape()),
                       "its branches give {0} and {1}, and only a call can tell which; if a size "
                       "decides it, fix that with --dim",
                       a.str(), b.str());
    a = where(condition, node.settled(a), node.settled(b));
  }
  return taken;
}

Results inputsFrom(const Node& node, size_t first, size_t last) {
  Results some;
  for (size_t input = first; input < last; ++input) some.push_back(node[input]);
  return some;
}

/*! \brief The outputs of a Loop's body: the condition, the states and the rows. */
Results runBody(const Node& node, const Tensor& step, const Tensor& condition,
                ArrayRef<Tensor> states) {
  Results arguments = {step, condition};
  llvm::append_range(arguments, states);
  Results results = node.subgraph("body", arguments, {});
  if (!node.scope.require(results.size() > states.size(), "its body has too few outputs"))
    results.resize(states.size() + 1, node.scope.poison());
  results[0] = conditionOf(results[0]);
  return results;
}

/*! \brief Gives the number of rounds, the last condition and the last states. */
Results runUntilDone(const Node& node, const Tensor& limit, const Results& initial) {
  Results states = initial;
  states.insert(states.begin(), node.scope.size(0));
  auto goesOn = [&](ArrayRef<Tensor> now) {
    return node.has(1) ? now[1] & (now[0] < limit) : now[0] < limit;
  };
  Loop loop(goesOn(states), states);
  ArrayRef<Tensor> own = loop.states();
  Results next = runBody(node, own[0], own[1], own.drop_front(2));
  next.truncate(initial.size());
  next.insert(next.begin(), own[0] + 1);
  loop.repeat(goesOn(next), next);
  return Results(own.begin(), own.end());
}

Results loop(const Node& node) {
  Scope& scope = node.scope;
  scope.require(node.has(0) || node.has(1), "needs a count or a condition, or it never ends");
  Tensor limit =
      asInt64(scalar(node.orElse(0, INT64_MAX, scope.builder().getI64Type()), "the count"));
  if (node.isTaken) limit = where(Tensor(scope, node.isTaken), limit, 0);
  Results states = inputsFrom(node, 2, node.inputs.size());
  bool hasRows = node.outputs.size() > states.size();
  states.insert(states.begin(), conditionOf(node.orElse(1, 1, scope.builder().getI1Type())));
  if (!hasRows) {
    Results last = runUntilDone(node, limit, states);
    return Results(last.begin() + 2, last.end());
  }
  // The rows need their room before the first round, so a loop that may end early runs twice.
  Expr count = node.has(1) ? node.measured(runUntilDone(node, limit, states)[0])[0]
               : node.isKnown(0) && !node.isTaken ? gk::max(node.size(0), 0)
                                                  : node.measured(maximum(limit, 0))[0];
  Results results = forSteps(scope, count, states, [&](const Tensor& step, ArrayRef<Tensor> own) {
    return runBody(node, step, own[0], own.drop_front());
  });
  return Results(results.begin() + 1, results.end());
}

Results scanOver(const Node& node) {
  size_t scanned = node.options.sizes("num_scan_inputs", 1)[0];
  if (node.opset < 9) return node.scope.fail("the form of opset 8 is not supported");
  if (scanned == 0 || scanned > node.inputs.size())
    return node.scope.fail("cannot scan {0} of {1} inputs", scanned, node.inputs.size());
  size_t stateCount = node.inputs.size() - scanned;
  auto setting = [&](StringRef name, size_t position) {
    Axes list = node.options.integers(name, Axes());
    return position < list.size() ? list[position] : 0;
  };
  Results sequences = inputsFrom(node, stateCount, node.inputs.size());
  for (auto [position, x] : llvm::enumerate(sequences)) {
    x = moveAxis(x, setting("scan_input_axes", position), 0);
    if (setting("scan_input_directions", position) != 0) x = reverse(x, 0);
    x = conform(x, resized(x, 0, sequences[0].extent(0)), "a scanned input");
  }
  Results results = forSteps(node.scope, sequences[0].extent(0), inputsFrom(node, 0, stateCount),
                             [&](const Tensor& step, ArrayRef<Tensor> states) {
                               Results arguments(states.begin(), states.end());
                               for (const Tensor& x : sequences)
                                 arguments.push_back(gather(x, step, 0));
                               return node.subgraph("body", arguments, {});
                             });
  for (auto [position, y] : llvm::enumerate(llvm::drop_begin(results, stateCount))) {
    if (setting("scan_output_directions", position) != 0) y = reverse(y, 0);
    y = moveAxis(y, 0, setting("scan_output_axes", position));
  }
  return results;
}

}  // namespace

Family controlOps() {
  return {
      {"If", branch, "then_branch else_branch"},
      {"Loop", loop, "body"},
      {"Scan", scanOver,
       "body num_scan_inputs scan_input_axes scan_input_directions scan_output_axes "
       "scan_output_directions"},
      {"OptionalGetElement", [](const Node& n) -> Results { return n[0]; }},
      {"OptionalHasElement",
       [](const Node& n) -> Results {
         return n.scope.fill(n.has(0) ? 1 : 0, n.scope.builder().getI1Type());
       }},
  };
}

}  // namespace ingot::onnx
