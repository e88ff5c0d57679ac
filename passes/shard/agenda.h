/*!
 * \file agenda.h
 * \brief The ops and the collectives of a sharded graph, in the one order that all ranks keep.
 *
 * It is made from the whole graph alone. Each rank then simplifies and fuses its own part in its
 * own way, but moves nothing past a collective.
 */
#pragma once

#include "passes/shard/propagation.h"

namespace ingot::passes::shard {

using TaskId = size_t;

/*! \brief The part of a task's result that a layout gives a rank, which already holds it. */
struct Source {
  TaskId task = 0;
  Layout layout;
};

/*! \brief An input, an op or a move, which leaves `value` in `layout`. */
struct Task {
  mlir::Value value;
  Layout layout;
  llvm::SmallVector<Source, 2> sources;
  std::optional<Move> move;
  bool isPartial = false;  //!< Then it may be of a wider type than its value.

  bool isAllReduce() const { return move && move->routine == gk::Routine::AllReduce; }
};

struct Entry {
  enum class Kind : uint8_t { kTask, kAllReduce, kStart, kWait };
  Kind kind = Kind::kTask;
  llvm::SmallVector<TaskId, 1> tasks;  //!< One, or the all-reduces of a bucket.
};

struct Agenda {
  std::vector<Task> tasks;  //!< Each comes after its sources.
  llvm::SmallVector<Source> outputs;
  std::vector<Entry> order;
};

/*! \brief Leaves the order empty. With `isWhole`, every rank takes and gives whole tensors. */
Agenda listTasks(mlir::func::FuncOp graph, const Decisions& decisions, bool isWhole);

/*! \brief With `merge`, independent all-reduces share buckets, which overlap with other work. */
void orderTasks(Agenda& agenda, const gk::Target& target, bool merge);

/*! \brief Tells apart the agendas of ranks that could not work together. */
uint64_t fingerprintOf(const Agenda& agenda, const gk::Mesh& mesh);

/*! \brief The type in which partial results of that type travel. */
mlir::Type combinedType(mlir::Type element);

}  // namespace ingot::passes::shard
