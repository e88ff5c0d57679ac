/*!
 * \file agenda.cc
 * \brief Lists the ops of a sharded graph with the moves between them.
 */
#include "passes/shard/agenda.h"

namespace ingot::passes::shard {
namespace {

using namespace mlir;
using namespace gk;

class Lister {
 public:
  explicit Lister(const Decisions& decisions) : decisions_(decisions) {}

  Agenda run(func::FuncOp graph, bool isWhole) && {
    for (Value input : graph.getArguments()) {
      const Layout& home = decisions_.homes.at(input);
      homes_[input] = {add({input, isWhole ? Layout(home.size()) : home}), home};
    }
    for (Operation& op : graph.front().without_terminator()) addOp(&op);
    for (auto [value, layout] : llvm::zip(graph.front().back().getOperands(), decisions_.outputs)) {
      Source output = reach(homes_[value], layout);
      // No rank takes a part of what it holds only to gather it again. A loop's state relies on
      // that.
      Source held = {output.task, agenda_.tasks[output.task].layout};
      agenda_.outputs.push_back(isWhole ? reach(held, Layout(layout.size())) : output);
    }
    return std::move(agenda_);
  }

 private:
  TaskId add(Task task) {
    agenda_.tasks.push_back(std::move(task));
    return agenda_.tasks.size() - 1;
  }

  TaskId addMove(TaskId from, const Move& move, bool isPartial = false) {
    for (TaskId known : moves_[from]) {
      if (agenda_.tasks[known].move == move) return known;
    }
    return moves_[from].emplace_back(
        add({agenda_.tasks[from].value, move.to, {{from, move.from}}, move, isPartial}));
  }

  Source reach(const Source& home, const Layout& wanted) {
    TaskId task = home.task;
    for (const Move& move : findRoute(home.layout, wanted)) task = addMove(task, move);
    return {task, wanted};
  }

  void addOp(Operation* op) {
    const Sharing& sharing = decisions_.ops.at(op);
    const Layout& home = decisions_.homes.at(op->getResult(0));
    auto partials = llvm::count_if(sharing.choices, [](const Choice& x) { return x.partial; });
    Task task{.value = op->getResult(0), .layout = sharing.result(), .isPartial = partials > 0};
    for (OpOperand& use : op->getOpOperands())
      task.sources.push_back(reach(homes_[use.get()], sharing.operand(use.getOperandNumber())));
    TaskId last = add(std::move(task));
    // A reduce-scatter comes first, to leave less for the all-reduces.
    for (Routine routine : {Routine::ReduceScatter, Routine::AllReduce}) {
      for (auto [axis, choice] : llvm::enumerate(sharing.choices)) {
        if (!choice.partial || home[axis].has_value() != (routine == Routine::ReduceScatter))
          continue;
        const Layout& layout = agenda_.tasks[last].layout;
        Move move{routine, axis, layout, layout, choice.partial};
        move.to[axis] = home[axis];
        last = addMove(last, move, --partials > 0);
      }
    }
    homes_[op->getResult(0)] = {last, home};
  }

  const Decisions& decisions_;
  Agenda agenda_;
  DenseMap<Value, Source> homes_;
  DenseMap<TaskId, SmallVector<TaskId, 1>> moves_;
};

}  // namespace

Agenda listTasks(func::FuncOp graph, const Decisions& decisions, bool isWhole) {
  return Lister(decisions).run(graph, isWhole);
}

// 16-bit sums would round at every step, and neither transport combines small integers alike.
Type combinedType(Type element) {
  if (bytesOf(element) >= 4) return element;
  Builder builder(element.getContext());
  return isFloat(element) ? Type(builder.getF32Type()) : builder.getI32Type();
}

}  // namespace ingot::passes::shard
