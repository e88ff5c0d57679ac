/*!
 * \file team.h
 * \brief The threads of a block that share some results, and how they combine what each has.
 *
 * Within a warp they exchange values in a butterfly, and the warps then meet in shared memory. The
 * order is fixed, and every member ends up with the same bits. All threads of the block must take
 * part.
 */
#pragma once

#include "codegen/common/scalar_ops.h"
#include "codegen/gpu/nest.h"

namespace ingot::codegen::gpu {

class Team {
 public:
  Team(Block& block, gk::TeamShape shape);

  mlir::Value member() const { return member_; }  //!< The thread's position in its team.
  mlir::Value slot() const { return slot_; }      //!< The team's position in the block.
  /*! \brief Whether the thread is the first member; null in a team of one. */
  mlir::Value leads() const { return shape_.size == 1 ? nullptr : block_.b.equal(member_, 0); }

  /*! \brief Combines value i over the members by reducer i, or by those in turn if they are fewer.
   * All have the same number of lanes.
   */
  Values combine(llvm::ArrayRef<Reducer> reducers, Values values);

  struct Scanned {
    mlir::Value before;  //!< The values of the earlier members, combined.
    mlir::Value total;
  };
  Scanned scan(const Reducer& reducer, mlir::Value value);

 private:
  /*! \brief Leaves each warp's values in shared memory, a row of them for each warp. */
  llvm::SmallVector<Pointer> publish(llvm::ArrayRef<mlir::Value> values);
  /*! \brief The team's value in the row of one warp. */
  Pointer placeIn(Pointer rows, int64_t lanes, mlir::Value warp) const;
  /*! \brief Combines all rows into the first, each element in one thread. */
  void mergeRows(const Reducer& reducer, Pointer rows, int64_t lanes);
  int64_t warps() const { return shape_.size / inWarp_; }

  Block& block_;
  gk::TeamShape shape_;
  int64_t inWarp_;  //!< The members that one warp has.
  mlir::Value member_;
  mlir::Value slot_;
};

}  // namespace ingot::codegen::gpu
