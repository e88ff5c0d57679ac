/*!
 * \file groups.cc
 * \brief A partition of a graph's ops into the groups that will become kernels.
 */
#include "passes/fusion/groups.h"

#include "dialects/kernel/launch.h"
#include "dialects/routines.h"

namespace ingot::passes {
namespace {

using namespace mlir;
using namespace gk;

// Each reader compiles a recipe again.
constexpr int64_t kMaxRecipeWeight = 48;

/*! \brief Branches, loops and stores count most: compile time grows with their square. */
int64_t weightOf(Operation* op, bool returned) {
  int64_t store = returned ? 3 : 0;
  if (isa<ConcatOp>(op)) return 6 * int64_t{op->getNumOperands()} + store;
  return (isa<ReduceOp>(op) ? 12 : 1) + store;
}

double bytesOf(Value value) { return assumedBytes(value.getType()); }

}  // namespace

bool isFree(Operation* op) { return isa<ViewOp, ConstantOp, IotaOp, ExtentOp>(op); }

Groups::Groups(func::FuncOp graph, bool merge) {
  std::vector<Operation*> order;
  for (Operation& op : graph.front().without_terminator()) {
    if (!isFree(&op)) order.push_back(&op);
  }
  infos_.reserve(order.size());
  DenseMap<Operation*, unsigned> stages = stagesOf(graph.front());
  for (auto [position, op] : llvm::enumerate(order)) {
    infos_[op].position = position;
    link(op);
    groups_.push_back({.mergedInto = static_cast<Id>(position),
                       .version = versions_++,
                       .stage = stages.lookup(op)});
  }
  for (Value result : graph.front().getTerminator()->getOperands()) {
    if (Operation* producer = result.getDefiningOp()) infos_[producer].returned = true;
  }

  // A group starts out numbered by its last op, so the numbers are a topological order.
  dag_ = Dag(order.size());
  for (Operation* op : llvm::reverse(order)) {
    OpInfo& own = infos_[op];
    own.group = merge ? obviousGroup(op).value_or(own.position) : own.position;
    Group& group = groups_[own.group];
    group.ops.push_back(op);
    group.weight += weightOf(op, own.returned);
    group.largest = std::max(group.largest, bytesOf(op->getResult(0)));
    for (Value operand : op->getOperands())
      group.largest = std::max(group.largest, bytesOf(operand));
    for (Operation* user : own.users) {
      if (info(user).group != own.group) dag_.connect(own.group, info(user).group);
    }
  }
}

void Groups::link(Operation* op) {
  SmallVector<Value, 2> before = std::exchange(infos_[op].sources, {});
  llvm::SmallDenseSet<Value, 8> seen;
  for (SmallVector<Value> pending(llvm::reverse(op->getOperands())); !pending.empty();) {
    Value value = pending.pop_back_val();
    if (!seen.insert(value).second) continue;
    Operation* producer = value.getDefiningOp();
    if (producer && holds({}, producer)) {
      llvm::append_range(pending, llvm::reverse(producer->getOperands()));
      continue;
    }
    infos_[op].sources.push_back(value);
    if (producer && !llvm::is_contained(before, value)) infos_[producer].users.push_back(op);
  }
}

std::optional<Groups::Id> Groups::obviousGroup(Operation* op) const {
  const OpInfo& own = info(op);
  if (!isa<ElementwiseOp>(op) || own.users.empty() || llvm::any_of(op->getUsers(), isFree)) {
    return std::nullopt;
  }
  if (isa<CopyOp>(op) && op->getOperand(0).getDefiningOp<TransposeOp>()) return std::nullopt;
  Id id = info(own.users.front()).group;
  bool alone = llvm::all_of(own.users, [&](Operation* user) { return info(user).group == id; });
  if (!alone || stage(id) != stage(own.position) ||
      !isa<ElementwiseOp, ReduceOp>(groups_[id].ops.front()) || weight(id) >= kMaxKernelOps) {
    return std::nullopt;
  }
  return id;
}

std::vector<Groups::Id> Groups::all() const {
  std::vector<Id> ids;
  for (Id id = 0; id < groups_.size(); ++id) {
    if (!isEmpty(id)) ids.push_back(id);
  }
  llvm::sort(ids, [&](Id a, Id b) {
    return std::pair(stage(a), dag_.rank(a)) < std::pair(stage(b), dag_.rank(b));
  });
  return ids;
}

Groups::Id Groups::find(Id id) {
  while (groups_[id].mergedInto != id) {
    id = groups_[id].mergedInto = groups_[groups_[id].mergedInto].mergedInto;
  }
  return id;
}

double Groups::bytesPassed(Id producer, Id consumer) const {
  llvm::SmallDenseSet<Value> passed;
  // Either end knows, and one of them may be a hub.
  if (dag_.successors(producer).size() < dag_.predecessors(consumer).size()) {
    for (Operation* op : groups_[producer].ops) {
      if (consumers(op->getResult(0)).contains(consumer)) passed.insert(op->getResult(0));
    }
  } else {
    for (Operation* op : groups_[consumer].ops) {
      for (Value source : info(op).sources) {
        if (owner(source) == producer) passed.insert(source);
      }
    }
  }
  double total = 0;
  for (Value value : passed) total += bytesOf(value);
  return total;
}

std::optional<Groups::Id> Groups::owner(Value value) const {
  Operation* op = value.getDefiningOp();
  return op ? std::optional(info(op).group) : std::nullopt;
}

llvm::SmallSetVector<Groups::Id, 4> Groups::consumers(Value value) const {
  const OpInfo& own = info(value.getDefiningOp());
  llvm::SmallSetVector<Id, 4> ids;
  for (Operation* user : own.users) {
    if (!holds(own.group, user)) ids.insert(info(user).group);
  }
  return ids;
}

llvm::MapVector<Value, SmallVector<Groups::Id>> Groups::readers() const {
  llvm::MapVector<Value, SmallVector<Id>> found;
  for (Id id : all()) {
    for (Operation* op : groups_[id].ops) {
      for (Value source : info(op).sources) {
        if (owner(source) == id) continue;
        SmallVector<Id>& list = found[source];
        if (list.empty() || list.back() != id) list.push_back(id);
      }
    }
  }
  return found;
}

bool Groups::holds(ArrayRef<Id> ids, Operation* op) const {
  auto found = infos_.find(op);
  return found == infos_.end() || found->second.group == kEverywhere ||
         llvm::is_contained(ids, found->second.group);
}

bool Groups::isStored(ArrayRef<Id> ids, Operation* op) const {
  const OpInfo& own = info(op);
  return own.returned || own.users.empty() ||
         !llvm::all_of(llvm::reverse(own.users), [&](Operation* user) { return holds(ids, user); });
}

Body Groups::body(ArrayRef<Id> ids) const {
  Body body{
      .contains = [this, ids = SmallVector<Id, 2>(ids)](Operation* op) { return holds(ids, op); }};
  SmallVector<std::pair<unsigned, Operation*>> stored;
  for (Id id : ids) {
    for (Operation* op : groups_[id].ops) {
      if (isStored(ids, op)) stored.emplace_back(info(op).position, op);
    }
  }
  llvm::sort(stored);
  for (auto [position, op] : stored) body.stored.push_back(op->getResult(0));
  return body;
}

Groups::Id Groups::merge(Id a, Id b) {
  auto bulk = [&](Id id) {
    return groups_[id].ops.size() + dag_.successors(id).size() + dag_.predecessors(id).size();
  };
  if (bulk(a) < bulk(b)) std::swap(a, b);
  Group& kept = groups_[a];
  Group gone = std::exchange(groups_[b], {.mergedInto = a, .version = versions_++});
  for (Operation* op : gone.ops) infos_[op].group = a;
  llvm::append_range(kept.ops, gone.ops);
  kept.version = versions_++;
  kept.weight += gone.weight;
  kept.largest = std::max(kept.largest, gone.largest);
  dag_.merge(a, b);
  return a;
}

std::optional<Recipe> Groups::recipeOf(Value value) const {
  Operation* last = value.getDefiningOp();
  if (!isa<ElementwiseOp>(last) || info(last).returned) return std::nullopt;
  Id id = info(last).group;
  Recipe recipe{value};
  llvm::SmallDenseSet<Value, 16> seen;
  for (SmallVector<Value> pending = {value}; !pending.empty();) {
    Value next = pending.pop_back_val();
    if (!seen.insert(next).second) continue;
    Operation* op = next.getDefiningOp();
    bool ungrouped = op && holds({}, op);
    bool taken = op == last || (op && !ungrouped && info(op).group == id &&
                                isa<ElementwiseOp>(op) && !isStored(id, op));
    if (!ungrouped && !taken) {
      recipe.sources.insert(next);
      continue;
    }
    if (taken) recipe.ops.insert(op);
    if (!isFree(op) && ++recipe.weight > kMaxRecipeWeight) return std::nullopt;
    llvm::append_range(pending, op->getOperands());
  }
  return recipe;
}

Body Groups::body(Id id, const Recipe& recipe) const {
  Body result = body(id);
  result.contains = [this, id, &recipe](Operation* op) {
    return holds(id, op) || recipe.ops.contains(op);
  };
  llvm::erase(result.stored, recipe.value);
  if (owner(recipe.value) != id) return result;
  for (Value source : recipe.sources) {
    if (owner(source) == id && !llvm::is_contained(result.stored, source))
      result.stored.push_back(source);
  }
  return result;
}

void Groups::recompute(const Recipe& recipe) {
  Id home = info(recipe.value.getDefiningOp()).group;
  llvm::SmallSetVector<Id, 4> readers = consumers(recipe.value);
  SmallVector<Operation*> users;
  for (Operation* op : groups_[home].ops) {
    if (!recipe.ops.contains(op)) continue;
    infos_[op].group = kEverywhere;
    llvm::append_range(users, info(op).users);
  }
  llvm::erase_if(groups_[home].ops, [&](Operation* op) { return recipe.ops.contains(op); });
  for (Operation* user : users) {
    if (info(user).group != kEverywhere) link(user);
  }
  for (Id reader : readers) groups_[reader].weight += recipe.weight;
  readers.insert(home);
  for (Id id : readers) {
    groups_[id].version = versions_++;
    reconnect(id);
  }
}

void Groups::reconnect(Id id) {
  dag_.disconnectPredecessors(id);
  for (Operation* op : groups_[id].ops) {
    for (Value source : info(op).sources) {
      if (std::optional<Id> producer = owner(source); producer && producer != id)
        dag_.connect(*producer, id);
    }
  }
}

}  // namespace ingot::passes
