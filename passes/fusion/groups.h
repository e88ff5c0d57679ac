/*!
 * \file groups.h
 * \brief A partition of a graph's ops into the groups that will become kernels.
 */
#pragma once

#include "dialects/kernel/space.h"
#include "passes/fusion/dag.h"

namespace ingot::passes {

/*! \brief Whether the op belongs to no group, and is copied into each kernel that reads it. */
bool isFree(mlir::Operation* op);

/*!
 * \brief Inserts `gk.copy` so that each result needing a buffer is its own, non-free op, and so
 * that no chain of views is too long for one offset. Very wide concatenations become trees.
 */
mlir::LogicalResult insertCopies(mlir::func::FuncOp graph);

class Groups {
 public:
  using Id = Dag::Vertex;

  /*!
   * \brief Starts with the merges that always pay: an elementwise op joins the group that holds
   * all of its users, if that group is an elementwise op or a reduction and what it reads.
   */
  explicit Groups(mlir::func::FuncOp graph);

  /*! \brief The groups that remain, in an order in which they can run. */
  std::vector<Id> all() const;
  /*! \brief The group that `id` has been merged into. */
  Id find(Id id);
  const Dag& dag() const { return dag_; }
  llvm::ArrayRef<mlir::Operation*> ops(Id id) const { return members_[id]; }
  /*! \brief The size of its code, in plain elementwise ops. */
  int64_t weight(Id id) const { return weights_[id]; }
  /*! \brief For each tensor that several groups read, those groups. */
  std::vector<llvm::SmallVector<Id>> readers() const;

  /*! \brief The kernel that these groups would make together. */
  gk::Body body(llvm::ArrayRef<Id> ids) const;
  Id merge(Id a, Id b);

 private:
  struct OpInfo {
    Id group = 0;
    unsigned position = 0;
    bool returned = false;
    llvm::SmallVector<mlir::Value, 2> sources;     //!< Operands, looking through free ops.
    llvm::SmallVector<mlir::Operation*, 2> users;  //!< Likewise.
  };

  const OpInfo& info(mlir::Operation* op) const { return infos_.find(op)->second; }
  std::optional<Id> obviousGroup(mlir::Operation* op) const;

  llvm::DenseMap<mlir::Operation*, OpInfo> infos_;
  std::vector<std::vector<mlir::Operation*>> members_;
  std::vector<int64_t> weights_;
  std::vector<Id> mergedInto_;
  Dag dag_{0};
};

}  // namespace ingot::passes
