/*!
 * \file shard_pass.cc
 * \brief gk-shard: replaces a graph by one rank's part of it.
 */
#include "passes/shard/local.h"
#include "passes/shard/passes.h"

namespace ingot::passes {

#define GEN_PASS_DEF_SHARDPASS
#include "passes/shard/passes.h.inc"

namespace {

#define GEN_PASS_REGISTRATION
#include "passes/shard/passes.h.inc"

using namespace mlir;
using namespace gk;
using namespace shard;
using expanders::Scope;

/*! \brief Builds a rank's part in a block of its own. */
class Rewriter {
 public:
  Rewriter(const Decisions& decisions, const Agenda& agenda, Coordinates rank, Block* block)
      : decisions_(decisions),
        agenda_(agenda),
        rank_(std::move(rank)),
        builder_(block->getParent()),
        values_(agenda.tasks.size()) {
    builder_.setInsertionPointToEnd(block);
  }

  LogicalResult run(func::FuncOp graph) {
    for (BlockArgument input : graph.getArguments()) {
      Shape shape = localShape(shapeOf(input), agenda_.tasks[input.getArgNumber()].layout, rank_);
      values_[input.getArgNumber()] =
          builder_.getBlock()->addArgument(tensorType(shape, elementOf(input)), input.getLoc());
    }
    for (const Entry& entry : agenda_.order) {
      if (failed(entry.kind == Entry::Kind::kTask ? build(entry.tasks[0]) : allReduce(entry)))
        return failure();
    }
    SmallVector<Value> outputs;
    for (const Source& source : agenda_.outputs) {
      Scope scope(builder_, agenda_.tasks[source.task].value.getLoc());
      outputs.push_back(fetch(scope, source).value());
      if (scope.failed()) return failure();
    }
    func::ReturnOp::create(builder_, graph.front().back().getLoc(), outputs);
    return success();
  }

 private:
  Tensor fetch(Scope& scope, const Source& source) const {
    const Task& task = agenda_.tasks[source.task];
    return takePart({scope, values_[source.task]}, shapeOf(task.value), task.layout, source.layout,
                    rank_);
  }

  LogicalResult store(TaskId id, const Tensor& result) {
    const Task& task = agenda_.tasks[id];
    values_[id] =
        (task.isPartial ? result : expanders::cast(result, elementOf(task.value))).value();
    return failure(result.scope().failed());
  }

  LogicalResult build(TaskId id) {
    if (values_[id]) return success();
    const Task& task = agenda_.tasks[id];
    Scope scope(builder_, task.value.getLoc());
    expanders::Results operands;
    for (const Source& source : task.sources) operands.push_back(fetch(scope, source));
    if (task.move) return store(id, buildMove(operands[0], shapeOf(task.value), *task.move, rank_));
    Operation* op = task.value.getDefiningOp();
    return store(id, buildOp(scope, op, decisions_.ops.at(op), operands, rank_));
  }

  LogicalResult allReduce(const Entry& bucket) {
    const Move& move = *agenda_.tasks[bucket.tasks[0]].move;
    bool waits = bucket.kind == Entry::Kind::kWait;
    bool starts = bucket.kind == Entry::Kind::kStart;
    SmallVector<Value> vectors;
    SmallVector<Location> origins;
    for (TaskId id : bucket.tasks) {
      Scope scope(builder_, origins.emplace_back(agenda_.tasks[id].value.getLoc()));
      vectors.push_back(
          waits ? values_[id]
                : packTerms(fetch(scope, agenda_.tasks[id].sources[0]), *move.combiner).value());
      if (scope.failed()) return failure();
    }
    auto op = CollectiveOp::create(
        builder_, builder_.getFusedLoc(origins), ValueRange(vectors).getTypes(),
        waits ? Routine::Wait : Routine::AllReduce, vectors, move.axis,
        waits ? nullptr : CombinerAttr::get(builder_.getContext(), *move.combiner), nullptr,
        nullptr, starts);
    for (auto [id, vector, origin] : llvm::zip(bucket.tasks, op.getResults(), origins)) {
      values_[id] = vector;
      if (starts) continue;
      Scope scope(builder_, origin);
      Shape shape = localShape(shapeOf(agenda_.tasks[id].value), agenda_.tasks[id].layout, rank_);
      if (failed(store(id, unpackTerms({scope, vector}, *move.combiner, shape)))) return failure();
    }
    return success();
  }

  const Decisions& decisions_;
  const Agenda& agenda_;
  Coordinates rank_;
  OpBuilder builder_;
  std::vector<Value> values_;
};

struct ShardPass : impl::ShardPassBase<ShardPass> {
  using ShardPassBase::ShardPassBase;
  ShardPass(Target target, const ShardPassOptions& options)
      : ShardPassBase(options), target(std::move(target)) {}

  void runOnOperation() override {
    func::FuncOp graph = getOperation();
    Mesh mesh = meshOf(graph);
    if (mesh.empty() || graph.isExternal() || graph->hasAttr(kRankAttr)) return;
    if (failed(check(graph, mesh))) return signalPassFailure();
    Decisions decisions = propagate(graph, mesh, target);
    Agenda agenda = listTasks(graph, decisions, graph->hasAttr(kWholeAttr));
    orderTasks(agenda, target, merge);
    Builder builder(graph);
    graph->setAttr(kFingerprintAttr,
                   builder.getI64IntegerAttr(static_cast<int64_t>(fingerprintOf(agenda, mesh))));
    graph->setAttr(kRankAttr, builder.getI64IntegerAttr(rank));

    Block& part = graph.getBody().emplaceBlock();
    if (failed(Rewriter(decisions, agenda, coordinatesOf(mesh, rank), &part).run(graph)))
      return signalPassFailure();
    graph.front().erase();
    graph.setType(builder.getFunctionType(part.getArgumentTypes(), part.back().getOperandTypes()));
    StringAttr name = builder.getStringAttr(kShardingAttr);
    for (unsigned i = 0; i < graph.getNumArguments(); ++i) graph.removeArgAttr(i, name);
    for (unsigned i = 0; i < graph.getNumResults(); ++i) graph.removeResultAttr(i, name);
  }

  LogicalResult check(func::FuncOp graph, const Mesh& mesh) {
    auto refuse = [&] { return emitError(UnknownLoc::get(&getContext())); };
    if (rank < 0 || rank >= countRanks(mesh))
      return refuse() << "the mesh has " << countRanks(mesh) << " ranks, so there is no rank "
                      << rank.getValue();
    if (SmallVector<std::string> names = splitSizeNames(graph); !names.empty()) {
      return refuse() << "an axis of the size '" << names[0]
                      << "' is to be split, so that size must be fixed, with --dim or dims";
    }
    for (Operation& op : graph.front().without_terminator()) {
      if (!isa<GKDialect>(op.getDialect()) || isa<CompositeOp, KernelOp, CollectiveOp>(op))
        return op.emitOpError("is not a primitive, and cannot be sharded");
    }
    return success();
  }

  Target target;
};

}  // namespace

std::unique_ptr<Pass> createShardPass(const Target& target, const ShardPassOptions& options) {
  return std::make_unique<ShardPass>(target, options);
}

void registerShardPasses() { registerPasses(); }

}  // namespace ingot::passes
