/*!
 * \file row_sweeps.h
 * \brief The sweeps of the row skeleton over its rows, or over blocks of them.
 */
#pragma once

#include "codegen/common/reductions.h"
#include "codegen/cpu/cross_reductions.h"
#include "codegen/cpu/loops.h"

namespace ingot::codegen::cpu {

/*! \brief Emits within one phase. */
class RowSweeps {
 public:
  RowSweeps(Task& task, llvm::ArrayRef<gk::Sweep> sweeps, CrossReductions* cross = nullptr);

  /*! \brief Makes every sweep over some rows, and stores their results. */
  void sweepRows(Span rows);
  /*! \brief Makes one sweep over a block of the bound row, and gives each reduction's total. */
  Values sweepBlock(size_t sweep, mlir::Value block);
  /*! \brief Adds up the totals of the bound row's blocks, in order. */
  Values overBlocks(const Reductions& reductions, llvm::function_ref<Values(mlir::Value)> total);

 private:
  /*! \brief A costly value, which one sweep leaves in scratch for later ones. */
  struct Kept {
    gk::NodeId id;
    size_t sweep;
    Pointer rows;
  };
  /*! \brief Values with one entry in scratch for each row of a batch. */
  using RowValues = llvm::MapVector<gk::NodeId, Pointer>;

  Values sweepRow(size_t sweep);
  void exchangeKept(size_t sweep);
  void sweepBatch(Span rows);
  /*! \brief Runs `body` on one vector, with a lane for each row of the batch. */
  void acrossRows(Span rows, const RowValues& known, llvm::function_ref<void()> body);
  /*! \brief Adds to `known` what a sweep needs that is the same all along a row. */
  void prepareRowValues(const gk::Sweep& sweep, Span rows, RowValues& known);

  Task& task_;
  Ir& b_;
  const gk::Space& space_;
  llvm::ArrayRef<gk::Sweep> sweeps_;
  CrossReductions* cross_;
  llvm::SmallVector<unsigned> rowDims_;
  gk::Blocks blocks_;
  int64_t batch_;
  gk::Expr pitch_;  //!< Of the rows in `Kept::rows`.
  llvm::SmallVector<Kept> kept_;
  mlir::Value rowInBatch_;
};

}  // namespace ingot::codegen::cpu
