/*!
 * \file recurrent_ops.cc
 * \brief ONNX's RNN, GRU and LSTM. What the inputs add is one product, and the rest a loop.
 */
#include "compiler/import/onnx/ops.h"
#include "expanders/control.h"

namespace ingot::onnx {
namespace {

using namespace expanders;
using llvm::ArrayRef;

/*! \brief One direction of a layer. Its inputs are X, W, R, B, the lengths, the states and P. */
struct Direction {
  const Node& node;
  int64_t number;
  int64_t gates;
  Expr width;
  llvm::SmallVector<StringRef> activations;

  Tensor own(size_t input) const { return pick(widen(node[input]), 0, number); }
  Tensor gate(const Tensor& all, int64_t position, int64_t count = 1) const {
    return slice(all, -1, {width * position, width * count});
  }
  Tensor weights(size_t input) const {
    return swapAxes(conform(own(input), resized(own(input), 0, width * gates), "the weights"), 0,
                    1);
  }
  /*! \brief The first is that of the input, and the second that of the state. */
  Tensor bias(int64_t half) const {
    if (!node.has(3)) return node.scope.fill(0, widen(node[0]).element(), width * gates);
    return gate(conform(own(3), width * (2 * gates), "the bias"), half * gates, gates);
  }

  /*! \brief The parameters go to the activations that take them, in turn. */
  Tensor function(size_t position, Tensor x, bool clips = true) const {
    auto takes = [](StringRef name, size_t parameter) {
      return llvm::is_contained({"HardSigmoid", "Affine", "ScaledTanh"}, name) ||
             (parameter == 0 && llvm::is_contained({"LeakyRelu", "ThresholdedRelu", "Elu"}, name));
    };
    position += number * (gates == 4 ? 3 : gates == 3 ? 2 : 1);
    if (position >= activations.size()) return node.scope.fail("has too few activations");
    if (clips && node.options.has("clip"))
      x = clamp(x, -node.options.real("clip"), node.options.real("clip"));
    return activate(node, activations[position], x, [&](size_t parameter, double fallback) {
      llvm::SmallVector<double> list =
          node.reals(parameter == 0 ? "activation_alpha" : "activation_beta");
      size_t next = llvm::count_if(ArrayRef(activations).take_front(position),
                                   [&](StringRef name) { return takes(name, parameter); });
      return next < list.size() ? list[next] : fallback;
    });
  }
};

/*! \brief The next states, from what the input adds to each gate. */
using Cell = Results (*)(const Direction&, const Tensor& input, ArrayRef<Tensor> states);

Results plainCell(const Direction& d, const Tensor& input, ArrayRef<Tensor> states) {
  return d.function(0, input + matmul(states[0], d.weights(2)) + d.bias(1));
}

Results gatedCell(const Direction& d, const Tensor& input, ArrayRef<Tensor> states) {
  const Tensor& h = states[0];
  auto recurrent = [&](const Tensor& state, int64_t first, int64_t count) {
    return matmul(state, d.gate(d.weights(2), first, count)) + d.gate(d.bias(1), first, count);
  };
  bool resetsLast = d.node.options.integer("linear_before_reset", 0) != 0;
  Tensor sums = recurrent(h, 0, resetsLast ? 3 : 2);
  Tensor update = d.function(0, d.gate(input, 0) + d.gate(sums, 0));
  Tensor reset = d.function(0, d.gate(input, 1) + d.gate(sums, 1));
  Tensor fresh = d.function(
      1, d.gate(input, 2) + (resetsLast ? reset * d.gate(sums, 2) : recurrent(reset * h, 2, 1)));
  return (1 - update) * fresh + update * h;
}

/*! \brief The gates are those of the input, the output, forgetting and the cell. */
Results memoryCell(const Direction& d, const Tensor& input, ArrayRef<Tensor> states) {
  Tensor sums = input + matmul(states[0], d.weights(2)) + d.bias(1);
  auto open = [&](int64_t position, const Tensor& cell) {
    Tensor sum = d.gate(sums, position);
    return d.function(0, d.node.has(7) ? sum + d.gate(d.own(7), position) * cell : sum);
  };
  Tensor taken = open(0, states[1]);
  Tensor kept = d.node.options.flag("input_forget") ? 1 - taken : open(2, states[1]);
  Tensor cell = kept * states[1] + taken * d.function(1, d.gate(sums, 3));
  return {open(1, cell) * d.function(2, cell, /*clips=*/false), cell};
}

/*! \brief The last states, and then the outputs [T, B, H]. */
Results runDirection(const Direction& d, Cell cell, const Tensor& x, bool backward) {
  const Node& node = d.node;
  Scope& scope = node.scope;
  Shape shape = {x.extent(1), d.width};
  Results initial;
  for (size_t input = 5; input < (d.gates == 4 ? 7 : 6); ++input) {
    initial.push_back(node.has(input) ? conform(pick(widen(node[input]),
                                                     node.options.flag("layout") ? 1 : 0, d.number),
                                                shape, "a state")
                                      : scope.fill(0, x.element(), shape));
  }
  Tensor inputs = matmul(x, d.weights(1)) + d.bias(0);
  Results results =
      forSteps(scope, x.extent(0), initial, [&](const Tensor& step, ArrayRef<Tensor> states) {
        Tensor time = backward ? scope.size(x.extent(0) - 1) - step : step;
        Results next = cell(d, gather(inputs, time, 0), states);
        next.push_back(Tensor(next[0]));
        if (!node.has(4)) return next;
        Tensor isLive = time < insertAxis(conform(asInt64(node[4]), x.extent(1), "the lengths"), 1);
        for (auto [i, value] : llvm::enumerate(next))
          value = i < states.size() ? where(isLive, value, states[i]) : where(isLive, value, 0);
        return next;
      });
  if (backward) results.back() = reverse(results.back(), 0);
  return results;
}

template <int64_t Gates, Cell Step>
Results layer(const Node& node) {
  StringRef way = node.options.text("direction", "forward");
  node.scope.require(llvm::is_contained({"forward", "reverse", "bidirectional"}, way),
                     "there is no direction '{0}'", way);
  for (size_t input : {0, 1, 2}) requireRank(node[input], 3, "X, W and R");
  if (!requireFloat(node[0], "X")) return {};
  bool isBatchFirst = node.options.flag("layout");
  Tensor x = widen(isBatchFirst ? swapAxes(node[0], 0, 1) : node[0]);
  llvm::SmallVector<StringRef> activations;
  for (int i = 0; i < 2; ++i)
    llvm::append_range(activations, ArrayRef<StringRef>({"Sigmoid", "Tanh", "Tanh"})
                                        .slice(Gates == 1 ? 1 : 0, Gates == 1 ? 1 : Gates - 1));
  if (auto given = node.options.attributes().getAs<mlir::ArrayAttr>("activations")) {
    if (!llvm::all_of(given, llvm::IsaPred<mlir::StringAttr>))
      return node.scope.fail("the activations must be names");
    activations = llvm::to_vector(given.getAsValueRange<mlir::StringAttr>());
  }
  std::vector<Results> parts(Gates == 4 ? 3 : 2);
  for (int64_t number = 0; number < (way == "bidirectional" ? 2 : 1); ++number) {
    Results own = runDirection({node, number, Gates, node[2].extent(2), activations}, Step, x,
                               number == 1 || way == "reverse");
    std::rotate(own.begin(), own.end() - 1, own.end());
    for (auto [all, part] : llvm::zip(parts, own)) all.push_back(part);
  }
  Results results;
  for (const Results& all : parts) {
    Tensor joined = cast(stack(all, -3), node[0].element());
    results.push_back(isBatchFirst ? moveAxis(joined, -2, 0) : joined);
  }
  return results;
}

}  // namespace

Family recurrentOps() {
  return {
      {"RNN", layer<1, plainCell>,
       "activation_alpha activation_beta activations clip direction hidden_size layout"},
      {"GRU", layer<3, gatedCell>,
       "activation_alpha activation_beta activations clip direction hidden_size layout "
       "linear_before_reset"},
      {"LSTM", layer<4, memoryCell>,
       "activation_alpha activation_beta activations clip direction hidden_size layout "
       "input_forget"},
  };
}

}  // namespace ingot::onnx
