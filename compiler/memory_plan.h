/*!
 * \file memory_plan.h
 * \brief Gives every tensor between kernels a buffer, reusing those of tensors that are dead.
 */
#pragma once

#include "compiler/size_program.h"
#include "dialects/gk.h"

namespace ingot {

/*! \brief Is told of a graph's kernels in order, and adds workspace slots to the plan. */
class MemoryPlanner {
 public:
  MemoryPlanner(mlir::func::FuncOp graph, runtime::Plan& plan, SizeProgram& sizes);

  /*! \brief The buffers of the kernel's operands, of its results, and of its shared scratch if any.
   */
  std::vector<runtime::BufferRef> place(gk::KernelOp kernel, const gk::Expr& sharedBytes);
  /*! \brief Frees what the kernels placed since the last call were the last to use. */
  void finishLaunch();

 private:
  runtime::BufferRef acquire(const gk::Expr& bytes);
  /*! \brief Lays the operands of an all-reduce out in one slot, for their kernels to store there.
   */
  void placeBucket(gk::KernelOp allReduce);
  void placeResult(mlir::OpResult result);

  runtime::Plan& plan_;
  SizeProgram& sizes_;
  llvm::DenseMap<mlir::Value, runtime::BufferRef> homes_;
  llvm::DenseMap<mlir::Value, unsigned> usesLeft_;  //!< For tensors in the workspace.
  llvm::DenseMap<uint32_t, unsigned> sharers_;      //!< The live tensors in each bucket's slot.
  int openLoops_ = 0;
  uint32_t firstShared_ = 0;  //!< Earlier slots may hold something while later sizes are measured.
  std::vector<runtime::BufferRef> dying_;
  std::vector<int64_t> slotBytes_;         //!< At the assumed sizes.
  std::multimap<int64_t, uint32_t> free_;  //!< Slots, by those bytes.
};

}  // namespace ingot
