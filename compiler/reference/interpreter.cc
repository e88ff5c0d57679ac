/*!
 * \file interpreter.cc
 * \brief Stores the few nodes that must be stored, then streams the results.
 */
#include "compiler/reference/interpreter.h"

#include <map>

#include "compiler/reference/program.h"
#include "compiler/reference/reductions.h"
#include "compiler/reference/routines.h"

namespace ingot::reference {
namespace {

using runtime::Executor;

/*! \brief Results of one length, which are computed together because they may share work. */
struct ResultGroup {
  std::vector<NodeId> roots;
  std::vector<std::pair<size_t, int>> parts;
  std::optional<Program> program;
};

llvm::Error badIndex() { return llvm::createStringError("an index is out of range"); }

template <typename Use>
void forEachBatch(const Program& program, int64_t count, Executor& executor, Use use) {
  executor.parallelFor(llvm::divideCeilSigned(count, kBatch), [&](int64_t begin, int64_t end) {
    Evaluator evaluator(program);
    for (int64_t first = begin * kBatch; first < end * kBatch; first += kBatch) {
      size_t length = std::min(kBatch, count - first);
      evaluator.runFrom(first, length);
      use(evaluator, std::span<const int64_t>(evaluator.offsets(), length));
    }
  });
}

std::vector<Program> planStorage(std::vector<Node>& nodes, NodeId id) {
  std::vector<Program> programs;
  if (!nodes[id].is<Reduce, Scan, Scatter, MatMul, Routine>()) {
    programs.emplace_back(nodes, std::array{id}, id);
    return programs;
  }
  for (NodeId operand : nodes[id].operands) programs.emplace_back(nodes, std::array{operand});
  return programs;
}

void evaluateWhole(const Program& program, std::span<Element> elements, Executor& executor) {
  forEachBatch(program, std::ssize(elements), executor,
               [&](const Evaluator& evaluator, std::span<const int64_t> offsets) {
                 std::copy_n(evaluator.root(0), offsets.size(), &elements[offsets[0]]);
               });
}

llvm::Error store(std::vector<Node>& nodes, Node& node, std::span<const Program> programs,
                  Executor& executor) {
  runtime::Result<int64_t> bytes = runtime::countBytes(DType::kComplex128, std::array{node.count});
  static_assert(sizeof(Element) == runtime::bytesOf(DType::kComplex128));
  runtime::Status room = bytes.ok() ? node.storage.reserve(*bytes) : bytes.status();
  if (!room.ok()) return llvm::createStringError("the interpreter: " + room.message());

  if (node.is<Reduce>()) {
    storeReduce(node, programs, executor);
  } else if (node.is<Scan>()) {
    storeScan(node, programs, executor);
  } else if (node.is<MatMul>()) {
    storeMatMul(node, programs, executor);
  } else if (node.is<Scatter>()) {
    if (!storeScatter(node, programs, executor)) return badIndex();
  } else if (node.is<Routine>()) {
    std::vector<Elements> operands;
    for (auto [operand, program] : llvm::zip(node.operands, programs))
      evaluateWhole(program, operands.emplace_back(nodes[operand].count), executor);
    if (llvm::Error error = storeRoutine(nodes, node, operands)) return error;
  } else {
    evaluateWhole(programs[0], {node.elements(), static_cast<size_t>(node.count)}, executor);
  }
  if (std::ranges::any_of(programs, &Program::metBadIndex)) return badIndex();
  return llvm::Error::success();
}

}  // namespace

llvm::Error interpret(mlir::Block& block, std::span<const runtime::TensorView> inputs,
                      const NamedSizes& sizes, Executor& executor,
                      llvm::function_ref<void(const ResultBatch&)> use) {
  llvm::Expected<Nodes> built = buildNodes(block, inputs, sizes);
  if (!built) return built.takeError();
  std::vector<Node>& nodes = built->all;

  std::map<int64_t, ResultGroup> groups;
  for (auto [result, parts] : llvm::enumerate(built->results)) {
    for (auto [part, root] : llvm::enumerate(parts)) {
      ResultGroup& group = groups[nodes[root].count];
      group.roots.push_back(root);
      group.parts.emplace_back(result, part);
    }
  }
  groups.erase(0);
  for (auto& [count, group] : groups) group.program.emplace(nodes, group.roots);

  // Planning a node can only mark earlier ones as stored.
  std::map<NodeId, std::vector<Program>> stored;
  for (NodeId id = static_cast<NodeId>(nodes.size()) - 1; id >= 0; --id) {
    if (nodes[id].stored && nodes[id].count > 0) stored.emplace(id, planStorage(nodes, id));
  }
  for (auto next = stored.begin(); next != stored.end();) {
    auto& [id, programs] = *next++;
    if (llvm::Error error = store(nodes, nodes[id], programs, executor)) return error;
    if (std::optional<NodeId> target = jumpOf(nodes, id)) next = stored.lower_bound(*target);
  }

  for (const auto& [count, group] : groups) {
    forEachBatch(*group.program, count, executor,
                 [&](const Evaluator& evaluator, std::span<const int64_t> offsets) {
                   for (auto [position, part] : llvm::enumerate(group.parts)) {
                     use({part.first, part.second, offsets, evaluator.root(position)});
                   }
                 });
    if (group.program->metBadIndex()) return badIndex();
  }
  return llvm::Error::success();
}

}  // namespace ingot::reference
