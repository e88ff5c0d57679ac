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

/*! \brief How a value that one group stores could be computed by those that read it. */
struct Recipe {
  mlir::Value value;
  llvm::SmallPtrSet<mlir::Operation*, 8> ops;    //!< They would leave their group.
  llvm::SmallSetVector<mlir::Value, 4> sources;  //!< What the readers would load instead.
  int64_t weight = 0;
};

class Groups {
 public:
  using Id = Dag::Vertex;

  /*!
   * \brief With `merge`, starts with the merges that always pay: an elementwise op joins the group
   * that holds all of its users, if that group is an elementwise op or a reduction and what it
   * reads.
   */
  Groups(mlir::func::FuncOp graph, bool merge);

  /*! \brief The groups that remain, in an order in which they can run. */
  std::vector<Id> all() const;
  /*! \brief The group that `id` has been merged into. */
  Id find(Id id);
  const Dag& dag() const { return dag_; }
  bool isEmpty(Id id) const { return groups_[id].ops.empty(); }
  /*! \brief The call of a library that is the group's only op, or null. */
  gk::KernelOp libraryCall(Id id) const {
    return isEmpty(id) ? nullptr : llvm::dyn_cast<gk::KernelOp>(groups_[id].ops.front());
  }
  /*! \brief As `gk::stagesOf` has it. Groups of different stages cannot merge. */
  unsigned stage(Id id) const { return groups_[id].stage; }
  /*! \brief A number that changes whenever the group's kernel does. No two groups share one. */
  unsigned version(Id id) const { return groups_[id].version; }
  /*! \brief The size of its code, in plain elementwise ops. */
  int64_t weight(Id id) const { return groups_[id].weight; }
  /*! \brief The bytes of the largest tensor that it reads or computes. */
  double largest(Id id) const { return groups_[id].largest; }
  bool multiplies(Id id) const {
    return llvm::any_of(groups_[id].ops, llvm::IsaPred<gk::MatMulOp>);
  }
  double bytesPassed(Id producer, Id consumer) const;

  /*! \brief The group that computes the value; none for an input of the graph. */
  std::optional<Id> owner(mlir::Value value) const;
  /*! \brief The other groups that read the result of an op. */
  llvm::SmallSetVector<Id, 4> consumers(mlir::Value value) const;
  /*! \brief For each tensor that groups load, those groups. */
  llvm::MapVector<mlir::Value, llvm::SmallVector<Id>> readers() const;

  /*! \brief The kernel that these groups would make together. */
  gk::Body body(llvm::ArrayRef<Id> ids) const;
  Id merge(Id a, Id b);

  /*! \brief The recipe of a stored value, if it is a few elementwise ops and no result. */
  std::optional<Recipe> recipeOf(mlir::Value value) const;
  /*! \brief The kernel that a group would make after `recompute`. It borrows the recipe. */
  gk::Body body(Id id, const Recipe& recipe) const;
  /*! \brief From now on, the recipe's ops are copied into each kernel that needs them. */
  void recompute(const Recipe& recipe);

 private:
  static constexpr Id kEverywhere = UINT_MAX;  //!< The group of an op that is recomputed.

  struct OpInfo {
    Id group = 0;
    unsigned position = 0;
    bool returned = false;
    llvm::SmallVector<mlir::Value, 2> sources;     //!< Operands, looking through ungrouped ops.
    llvm::SmallVector<mlir::Operation*, 2> users;  //!< Likewise; ungrouped ones may linger.
  };
  struct Group {
    std::vector<mlir::Operation*> ops;
    Id mergedInto = 0;
    unsigned version = 0;
    int64_t weight = 0;
    double largest = 0;
    unsigned stage = 0;
  };

  const OpInfo& info(mlir::Operation* op) const { return infos_.find(op)->second; }
  /*! \brief Whether the kernel of these groups computes the op, if it needs it. */
  bool holds(llvm::ArrayRef<Id> ids, mlir::Operation* op) const;
  bool isStored(llvm::ArrayRef<Id> ids, mlir::Operation* op) const;
  std::optional<Id> obviousGroup(mlir::Operation* op) const;
  /*! \brief Finds the op's sources, and makes it a user of those that are new. */
  void link(mlir::Operation* op);
  /*! \brief Gives a group the edges from its producers, and no others. */
  void reconnect(Id id);

  llvm::DenseMap<mlir::Operation*, OpInfo> infos_;
  std::vector<Group> groups_;
  unsigned versions_ = 0;
  Dag dag_{0};
};

}  // namespace ingot::passes
