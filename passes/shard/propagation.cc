/*!
 * \file propagation.cc
 * \brief Spreads the splits of a few tensors over the graph.
 *
 * Forwards, each op follows the operand that the estimator finds cheapest to follow. Backwards, an
 * op that every rank would compute whole computes only the part that its readers take.
 */
#include "passes/shard/propagation.h"

#include "dialects/kernel/launch.h"
#include "passes/estimate/estimator.h"

namespace ingot::passes::shard {
namespace {

using namespace mlir;
using namespace gk;

bool conflicts(const Choice& a, const Choice& b) {
  auto usesStretches = [](const Choice& choice) {
    return choice.kind == Choice::Kind::kShifted || choice.kind == Choice::Kind::kMasked;
  };
  bool needsWholeAxis = usesStretches(a) || usesStretches(b);
  auto collide = [&](const Placement& x, const Placement& y) {
    return x && y && (!x->isApartFrom(*y) || (needsWholeAxis && x->axis() == y->axis()));
  };
  return collide(a.result, b.result) ||
         llvm::any_of(llvm::zip(a.operands, b.operands),
                      [&](const auto& both) { return std::apply(collide, both); });
}

bool canChoose(const Sharing& sharing, size_t axis, const Choice& choice) {
  return llvm::none_of(llvm::enumerate(sharing.choices), [&](const auto& other) {
    return other.index() != axis && conflicts(choice, other.value());
  });
}

class Propagator {
 public:
  Propagator(func::FuncOp graph, const Mesh& mesh, const Target& target)
      : graph_(graph), mesh_(mesh), target_(target) {}

  Decisions run() && {
    for (BlockArgument input : graph_.getArguments())
      place(input, graph_.getArgAttr(input.getArgNumber(), kShardingAttr));
    for (auto [position, type] : llvm::enumerate(graph_.getResultTypes())) {
      std::optional<unsigned> input = updatedInput(graph_, position);
      made_.outputs.push_back(
          input ? made_.homes[graph_.getArgument(*input)]
                : layoutOf(graph_.getResultAttr(position, kShardingAttr), shapeOf(type), mesh_));
    }
    for (Operation& op : graph_.front().without_terminator()) choose(&op);
    for (Operation& op : llvm::reverse(graph_.front().without_terminator())) {
      for (size_t axis = 0; axis < mesh_.size(); ++axis) narrow(&op, axis);
    }
    return std::move(made_);
  }

 private:
  void place(Value value, Attribute sharding) {
    made_.homes[value] = layoutOf(sharding, shapeOf(value), mesh_);
  }

  /*! \brief The time that one rank would take for all of it. */
  double workOf(Operation* op) const {
    if (isa<ViewOp>(op)) return 0;
    double bytes = assumedBytes(op->getResult(0).getType());
    if (!isa<GatherOp>(op)) bytes = std::max(bytes, assumedBytes(op->getOperand(0).getType()));
    double micros = bytes / peakBytesPerMicro(target_);
    auto product = dyn_cast<MatMulOp>(op);
    if (!product) return micros;
    Expr terms = elementCount(product.getResult()) * shapeOf(product.getLhs())[2];
    return micros + 2 * assumedValue(terms) / peakOperationsPerMicro(target_);
  }

  /*! \brief With the axes of the mesh after `decided` left as the operands have them. */
  double priceOf(Operation* op, const Sharing& sharing, size_t decided) const {
    double micros = workOf(op);
    for (const Choice& choice : sharing.choices) micros *= choice.largestShare();
    for (OpOperand& use : op->getOpOperands()) {
      for (const Move& move :
           findRoute(made_.homes.at(use.get()), sharing.operand(use.getOperandNumber()))) {
        if (move.axis <= decided && !isMade(use.get(), move))
          micros += microsOf(move, assumedBytes(use.get().getType()), mesh_, target_);
      }
    }
    for (size_t axis = 0; axis <= decided; ++axis) {
      if (!sharing.choices[axis].partial) continue;
      micros += microsOf({Routine::AllReduce, axis, sharing.result(), sharing.result()},
                         assumedBytes(op->getResult(0).getType()), mesh_, target_);
    }
    return micros;
  }

  bool isMade(Value value, const Move& move) const {
    auto known = moves_.find(value);
    return known != moves_.end() && llvm::is_contained(known->second, move);
  }

  bool movesNothing(Operation* op, const Choice& choice, size_t axis) const {
    return llvm::all_of(op->getOpOperands(), [&](OpOperand& use) {
      const Placement& held = made_.homes.at(use.get())[axis];
      return !held || held == choice.operands[use.getOperandNumber()];
    });
  }

  void choose(Operation* op) {
    Sharing sharing{SmallVector<Choice, 2>(mesh_.size(), Choice(op))};
    for (size_t axis = 0; axis < mesh_.size(); ++axis) {
      SmallVector<Choice, 4> choices;
      for (OpOperand& use : op->getOpOperands()) {
        const Placement& split = made_.homes[use.get()][axis];
        auto choice = split ? followOperand(op, use.getOperandNumber(), *split) : std::nullopt;
        if (choice && canChoose(sharing, axis, *choice)) choices.push_back(std::move(*choice));
      }
      if (choices.empty()) continue;
      // Where the operands already lie right, gathering them would undo what the user split.
      // But the few updates of a scatter may well be less to move than its result.
      auto liesRight = [&](const Choice& choice) { return movesNothing(op, choice, axis); };
      if (isa<ScatterOp>(op) || llvm::none_of(choices, liesRight)) choices.emplace_back(op);
      auto price = [&](const Choice& choice) {
        sharing.choices[axis] = choice;
        return priceOf(op, sharing, axis);
      };
      sharing.choices[axis] = *std::ranges::min_element(choices, {}, price);
    }
    for (OpOperand& use : op->getOpOperands()) {
      for (Move& move :
           findRoute(made_.homes[use.get()], sharing.operand(use.getOperandNumber()))) {
        if (!isMade(use.get(), move)) moves_[use.get()].push_back(std::move(move));
      }
    }
    if (Attribute sharding = op->getDiscardableAttr(kShardingAttr)) {
      place(op->getResult(0), sharding);
    } else {
      made_.homes[op->getResult(0)] = sharing.result();
    }
    made_.ops[op] = std::move(sharing);
  }

  /*! \brief The split that all readers of a value take, if there is one. */
  Placement wantedOf(Value value, size_t axis) const {
    Placement wanted;
    for (OpOperand& use : value.getUses()) {
      unsigned position = use.getOperandNumber();
      const Placement& own = isa<func::ReturnOp>(use.getOwner())
                                 ? made_.outputs[position][axis]
                                 : made_.ops.at(use.getOwner()).choices[axis].operands[position];
      if (!own || (wanted && wanted != own)) return std::nullopt;
      wanted = own;
    }
    return wanted;
  }

  void narrow(Operation* op, size_t axis) {
    Layout& home = made_.homes[op->getResult(0)];
    Placement wanted = wantedOf(op->getResult(0), axis);
    if (home[axis] || !wanted || !wanted->isPartition() || !canPlace(home, axis, *wanted)) return;
    Sharing& sharing = made_.ops[op];
    // The all-reduce of partial results becomes a reduce-scatter.
    if (!sharing.choices[axis].partial) {
      std::optional<Choice> choice = followResult(op, *wanted);
      if (!choice || !canChoose(sharing, axis, *choice) || !movesNothing(op, *choice, axis)) return;
      sharing.choices[axis] = std::move(*choice);
    }
    home[axis] = wanted;
  }

  func::FuncOp graph_;
  const Mesh& mesh_;
  const Target& target_;
  Decisions made_;
  DenseMap<Value, SmallVector<Move, 0>> moves_;  //!< Later readers get these for nothing.
};

}  // namespace

Layout Sharing::operand(unsigned position) const {
  return Layout(llvm::map_range(choices, [&](const Choice& x) { return x.operands[position]; }));
}

Layout Sharing::result() const {
  return Layout(llvm::map_range(choices, [](const Choice& x) { return x.result; }));
}

Decisions propagate(func::FuncOp graph, const Mesh& mesh, const Target& target) {
  return Propagator(graph, mesh, target).run();
}

}  // namespace ingot::passes::shard
