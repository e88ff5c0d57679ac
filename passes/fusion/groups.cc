/*!
 * \file groups.cc
 * \brief A partition of a graph's ops into the groups that will become kernels.
 */
#include "passes/fusion/groups.h"

#include <numeric>

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;

constexpr unsigned kMaxViewChain = 6;
constexpr size_t kMaxConcatParts = 32;

/*! \brief The argument or grouped value that `value` is a view of; null for a constant. */
Value sourceOf(Value value) {
  for (Operation* op = value.getDefiningOp(); op && isFree(op); op = value.getDefiningOp()) {
    if (op->getNumOperands() == 0) return {};
    value = op->getOperand(0);
  }
  return value;
}

void cutViewChains(func::FuncOp graph) {
  DenseMap<Value, unsigned> depths;
  for (Operation& op : graph.front()) {
    if (!isa<ViewOp>(op)) continue;
    unsigned depth = depths.lookup(op.getOperand(0));
    if (depth == kMaxViewChain) {
      OpBuilder builder(&op);
      op.setOperand(0, CopyOp::create(builder, op.getLoc(), op.getOperand(0)));
      depth = 0;
    }
    depths[op.getResult(0)] = depth + 1;
  }
}

/*! \brief Makes a wide concatenation a tree, so that a vector tests few parts to find its own. */
void narrowConcat(ConcatOp op) {
  OpBuilder builder(op);
  while (op.getInputs().size() > 2 * kMaxConcatParts) {
    SmallVector<Value> joined;
    for (ValueRange rest = op.getInputs(); !rest.empty();) {
      ValueRange parts = rest.take_front(kMaxConcatParts);
      rest = rest.drop_front(parts.size());
      Shape shape = shapeOf(op.getResult());
      Expr& extent = shape[op.getAxis()] = 0;
      for (Value part : parts) extent = extent + shapeOf(part)[op.getAxis()];
      Type type = tensorType(shape, elementOf(op.getResult()));
      joined.push_back(ConcatOp::create(builder, op.getLoc(), type, parts, op.getAxis()));
    }
    op.getInputsMutable().assign(joined);
  }
}

/*! \brief Branches, loops and stores count most: compile time grows with their square. */
int64_t weightOf(Operation* op, bool returned) {
  int64_t store = returned ? 3 : 0;
  if (isa<ConcatOp>(op)) return 6 * int64_t{op->getNumOperands()} + store;
  return (isa<ReduceOp>(op) ? 12 : 1) + store;
}

}  // namespace

bool isFree(Operation* op) { return isa<ViewOp, ConstantOp, IotaOp, ExtentOp>(op); }

LogicalResult insertCopies(func::FuncOp graph) {
  cutViewChains(graph);
  llvm::for_each(llvm::to_vector(graph.getOps<ConcatOp>()), narrowConcat);
  Operation* terminator = graph.front().getTerminator();
  OpBuilder builder(terminator);
  DenseSet<Value> taken;
  DenseMap<unsigned, std::pair<Value, Value>> updates;  // The value, before and after.
  for (OpOperand& result : terminator->getOpOperands()) {
    Value value = result.get();
    std::optional<unsigned> input = updatedInput(graph, result.getOperandNumber());
    if (auto earlier = input ? updates.find(*input) : updates.end(); earlier != updates.end()) {
      if (earlier->second.first != value) {
        return graph.emitError("two results update ") << inputName(graph, *input);
      }
      result.set(earlier->second.second);
      continue;
    }
    Operation* op = value.getDefiningOp();
    bool unchanged = input && value == graph.getArgument(*input);
    if (!unchanged && (!op || isFree(op) || !taken.insert(value).second)) {
      result.set(CopyOp::create(builder, op ? op->getLoc() : graph.getLoc(), value));
    }
    if (input) updates[*input] = {value, result.get()};
  }
  return success();
}

Groups::Groups(func::FuncOp graph) {
  std::vector<Operation*> order;
  for (Operation& op : graph.front().without_terminator()) {
    if (isFree(&op)) continue;
    infos_[&op].position = order.size();
    order.push_back(&op);
    for (Value operand : op.getOperands()) {
      Value source = sourceOf(operand);
      if (!source) continue;
      infos_[&op].sources.push_back(source);
      if (Operation* producer = source.getDefiningOp()) infos_[producer].users.push_back(&op);
    }
  }
  for (Value result : graph.front().getTerminator()->getOperands()) {
    if (Operation* producer = result.getDefiningOp()) infos_[producer].returned = true;
  }

  // A group starts out numbered by its last op, so the numbers are a topological order.
  members_.resize(order.size());
  weights_.resize(order.size());
  mergedInto_.resize(order.size());
  std::iota(mergedInto_.begin(), mergedInto_.end(), 0);
  dag_ = Dag(order.size());
  for (Operation* op : llvm::reverse(order)) {
    OpInfo& own = infos_[op];
    own.group = obviousGroup(op).value_or(own.position);
    members_[own.group].push_back(op);
    weights_[own.group] += weightOf(op, own.returned);
    for (Operation* user : own.users) {
      if (info(user).group != own.group) dag_.connect(own.group, info(user).group);
    }
  }
}

std::optional<Groups::Id> Groups::obviousGroup(Operation* op) const {
  const OpInfo& own = info(op);
  if (!isa<ElementwiseOp>(op) || own.users.empty() || llvm::any_of(op->getUsers(), isFree)) {
    return std::nullopt;
  }
  Id group = info(own.users.front()).group;
  bool alone = llvm::all_of(own.users, [&](Operation* user) { return info(user).group == group; });
  if (!alone || !isa<ElementwiseOp, ReduceOp>(members_[group].front()) ||
      weights_[group] >= kMaxKernelOps) {
    return std::nullopt;
  }
  return group;
}

std::vector<Groups::Id> Groups::all() const {
  std::vector<Id> ids;
  for (Id id = 0; id < members_.size(); ++id) {
    if (!members_[id].empty()) ids.push_back(id);
  }
  llvm::sort(ids, [&](Id a, Id b) { return dag_.rank(a) < dag_.rank(b); });
  return ids;
}

Groups::Id Groups::find(Id id) {
  while (mergedInto_[id] != id) id = mergedInto_[id] = mergedInto_[mergedInto_[id]];
  return id;
}

std::vector<SmallVector<Groups::Id>> Groups::readers() const {
  llvm::MapVector<Value, SmallVector<Id>> found;
  for (Id id : all()) {
    for (Operation* op : members_[id]) {
      for (Value source : info(op).sources) {
        if (source.getDefiningOp() && info(source.getDefiningOp()).group == id) continue;
        SmallVector<Id>& list = found[source];
        if (list.empty() || list.back() != id) list.push_back(id);
      }
    }
  }
  std::vector<SmallVector<Id>> shared;
  for (auto& [source, list] : found) {
    if (list.size() > 1) shared.push_back(std::move(list));
  }
  return shared;
}

Body Groups::body(ArrayRef<Id> ids) const {
  auto inside = [this, ids = SmallVector<Id, 2>(ids)](Operation* op) {
    auto found = infos_.find(op);
    return found == infos_.end() || llvm::is_contained(ids, found->second.group);
  };
  Body body{.contains = inside};
  for (Id id : ids) {
    for (Operation* op : members_[id]) {
      const OpInfo& own = info(op);
      if (own.returned || own.users.empty() || !llvm::all_of(own.users, inside)) {
        body.stored.push_back(op->getResult(0));
      }
    }
  }
  llvm::sort(body.stored, [&](Value a, Value b) {
    return info(a.getDefiningOp()).position < info(b.getDefiningOp()).position;
  });
  return body;
}

Groups::Id Groups::merge(Id a, Id b) {
  if (members_[a].size() < members_[b].size()) std::swap(a, b);
  for (Operation* op : std::exchange(members_[b], {})) {
    infos_[op].group = a;
    members_[a].push_back(op);
  }
  weights_[a] += weights_[b];
  mergedInto_[b] = a;
  dag_.merge(a, b);
  return a;
}

}  // namespace ingot::passes
