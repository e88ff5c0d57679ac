/*!
 * \file reductions.h
 * \brief The reductions of one sweep, stepped together.
 */
#pragma once

#include "codegen/common/evaluator.h"
#include "codegen/common/scalar_ops.h"

namespace ingot::codegen {

class Reductions {
 public:
  Reductions(Evaluator& eval, llvm::ArrayRef<gk::NodeId> anchors);

  size_t size() const { return anchors_.size(); }
  const Reducer& operator[](size_t i) const { return reducers_[i]; }
  llvm::ArrayRef<Reducer> reducers() const { return reducers_; }
  gk::NodeId anchor(size_t i) const { return anchors_[i]; }

  /*! \brief One value for each reduction, made by `make(i, reducer)`. */
  Values map(llvm::function_ref<mlir::Value(size_t, const Reducer&)> make) const;
  /*! \brief Accumulators that have taken no term. */
  Values start(int64_t lanes) const;
  Values startWide(int64_t lanes) const;
  /*! \brief The accumulators after the terms of the current vector; masked lanes add nothing. */
  Values step(mlir::ValueRange accumulators) const;
  /*! \brief Wide accumulators after the totals of one block of terms. */
  Values addWide(mlir::ValueRange wide, mlir::ValueRange totals) const;
  Values narrow(mlir::ValueRange wide) const;

 private:
  Evaluator& eval_;
  llvm::ArrayRef<gk::NodeId> anchors_;
  llvm::SmallVector<Reducer> reducers_;
};

}  // namespace ingot::codegen
