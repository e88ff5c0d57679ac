/*!
 * \file program.cc
 * \brief Plans and runs the two sweeps.
 */
#include "compiler/reference/program.h"

#include <map>
#include <numeric>

#include "llvm/ADT/MapVector.h"

namespace ingot::reference {
namespace {

/*! \brief A node needed at more lists than this is stored, or shifted sums would be exponential. */
constexpr size_t kMaxLists = 4;
/*! \brief A computed node that a view repeats this often is stored. */
constexpr int64_t kMaxRepeats = 4;

bool isLeaf(const Node& node) { return node.is<Memory, Constant, Counter>(); }

/*! \brief The operand of a concatenation that holds a column of the result. */
size_t operandAt(const Concat& concat, int64_t column) {
  return llvm::upper_bound(concat.starts, column) - concat.starts.begin() - 1;
}

Element indexAt(const Gather& gather, const Node& indices, int64_t offset) {
  return indices.elements()[offset / gather.inner % gather.indices];
}

bool isInRange(const Gather& gather, Element index) {
  return index.integer >= 0 && index.integer < gather.extent;
}

}  // namespace

Program::Program(std::vector<Node>& nodes, std::span<const NodeId> roots, NodeId defining)
    : nodes_(nodes) {
  // For each node and list, the (step, operand) pairs that wait for it; roots have the step -1.
  using Users = llvm::SmallVector<std::pair<int, int>>;
  std::map<NodeId, llvm::SmallMapVector<int, Users, 2>> wanted;
  for (auto [position, root] : llvm::enumerate(roots)) wanted[root][0].emplace_back(-1, position);
  roots_.resize(roots.size());

  while (!wanted.empty()) {
    auto entry = wanted.extract(std::prev(wanted.end()));
    NodeId id = entry.key();
    Node& node = nodes[id];
    if (node.is<Reduce, Scan, Scatter, MatMul, Routine>()) node.stored = true;
    if (entry.mapped().size() > kMaxLists && !isLeaf(node)) node.stored = true;

    for (auto& [list, users] : entry.mapped()) {
      int position = static_cast<int>(steps_.size());
      for (auto [user, operand] : users) {
        (user < 0 ? roots_[operand] : steps_[user].operands[operand]) = position;
      }
      Step& step = steps_.emplace_back(Step{.node = id, .list = list, .operandList = list});
      step.loads = node.stored && id != defining;
      if (step.loads) continue;

      llvm::ArrayRef<NodeId> operands = node.operands;
      if (node.is<Gather>()) {
        nodes[operands.back()].stored = true;
        operands = operands.drop_back();
      }
      bool moves = node.is<Layout, Concat, Gather>();
      if (moves) step.operandList = lists_;
      step.operands.resize(operands.size());
      for (auto [number, operand] : llvm::enumerate(operands)) {
        wanted[operand][moves ? lists_++ : list].emplace_back(position, number);
        Node& source = nodes[operand];
        if (node.is<Layout, Gather>() && source.is<Elementwise>() &&
            node.count / kMaxRepeats >= source.count) {
          source.stored = true;
        }
      }
    }
  }
  assignSlots();
}

void Program::assignSlots() {
  std::vector<int> uses(steps_.size());
  for (int root : roots_) ++uses[root];
  for (const Step& step : steps_) {
    for (int operand : step.operands) ++uses[operand];
  }
  llvm::SmallVector<int> idle;
  for (Step& step : llvm::reverse(steps_)) {
    step.slot = idle.empty() ? slots_++ : idle.pop_back_val();
    for (int operand : step.operands) {
      if (--uses[operand] == 0) idle.push_back(steps_[operand].slot);
    }
  }
}

Evaluator::Evaluator(const Program& program)
    : program_(program),
      lengths_(program.lists_),
      offsets_(std::make_unique_for_overwrite<int64_t[]>(program.lists_ * kBatch)),
      values_(std::make_unique_for_overwrite<Element[]>(program.slots_ * kBatch)) {}

const Element* Evaluator::run(int64_t count) {
  lengths_[0] = count;
  for (const Step& step : program_.steps_) {
    if (step.operandList != step.list) mapOffsets(step);
  }
  for (const Step& step : llvm::reverse(program_.steps_)) compute(step);
  return root(0);
}

const Element* Evaluator::runFrom(int64_t first, int64_t count) {
  std::iota(offsets(), offsets() + count, first);
  return run(count);
}

void Evaluator::mapOffsets(const Step& step) {
  const Node& node = program_.nodes_[step.node];
  std::span<const int64_t> offsets = list(step.list);
  int64_t* mapped = list(step.operandList).data();
  size_t* lengths = &lengths_[step.operandList];
  if (const auto* layout = std::get_if<Layout>(&node.op)) {
    layout->map(offsets, mapped);
    *lengths = offsets.size();
    return;
  }
  std::fill_n(lengths, step.operands.size(), 0);
  if (const auto* concat = std::get_if<Concat>(&node.op)) {
    const std::vector<int64_t>& starts = concat->starts;
    for (int64_t offset : offsets) {
      auto [row, column] = std::div(offset, starts.back());
      size_t k = operandAt(*concat, column);
      mapped[k * kBatch + lengths[k]++] = row * (starts[k + 1] - starts[k]) + column - starts[k];
    }
    return;
  }
  const auto& gather = std::get<Gather>(node.op);
  for (int64_t offset : offsets) {
    Element index = indexAt(gather, program_.nodes_[node.operands[1]], offset);
    if (!isInRange(gather, index)) continue;
    int64_t outer = offset / gather.inner / gather.indices;
    mapped[(*lengths)++] =
        (outer * gather.extent + index.integer) * gather.inner + offset % gather.inner;
  }
}

void Evaluator::compute(const Step& step) {
  const Node& node = program_.nodes_[step.node];
  std::span<const int64_t> offsets = list(step.list);
  if (offsets.empty()) return;
  Element* results = &values_[step.slot * kBatch];
  llvm::SmallVector<const Element*, 4> operands;
  for (int operand : step.operands) operands.push_back(valuesOf(operand));

  if (step.loads) {
    const Element* stored = node.elements();
    for (int64_t offset : offsets) *results++ = stored[offset];
  } else if (const auto* elementwise = std::get_if<Elementwise>(&node.op)) {
    operands.resize(3);
    elementwise->apply({operands[0], operands[1], operands[2]}, {results, offsets.size()});
  } else if (const auto* memory = std::get_if<Memory>(&node.op)) {
    memory->load(offsets, results);
  } else if (const auto* constant = std::get_if<Constant>(&node.op)) {
    std::fill_n(results, offsets.size(), constant->value);
  } else if (node.is<Counter>()) {
    for (int64_t offset : offsets) *results++ = integerElement(offset);
  } else if (node.is<Layout>()) {
    std::copy_n(operands[0], offsets.size(), results);
  } else if (const auto* concat = std::get_if<Concat>(&node.op)) {
    for (int64_t offset : offsets) {
      *results++ = *operands[operandAt(*concat, offset % concat->starts.back())]++;
    }
  } else {
    const auto& gather = std::get<Gather>(node.op);
    double anything = node.type == DType::kBool ? 1 : kUnknown;
    for (int64_t offset : offsets) {
      Element index = indexAt(gather, program_.nodes_[node.operands[1]], offset);
      bool inRange = isInRange(gather, index);
      if (!inRange && index.isExact()) *program_.badIndex_ = true;
      Element found = inRange ? *operands[0]++ : integerElement(0);
      if (!inRange || !index.isExact()) found.error = anything;
      *results++ = found;
    }
  }
}

}  // namespace ingot::reference
