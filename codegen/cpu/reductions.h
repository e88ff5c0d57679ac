/*!
 * \file reductions.h
 * \brief The reductions of one sweep, stepped together.
 */
#pragma once

#include "codegen/common/scalar_ops.h"
#include "codegen/cpu/nest.h"

namespace ingot::codegen::cpu {

class Reductions {
 public:
  Reductions(Task& task, llvm::ArrayRef<gk::NodeId> anchors);

  size_t size() const { return anchors_.size(); }
  const Reducer& operator[](size_t i) const { return reducers_[i]; }
  gk::NodeId anchor(size_t i) const { return anchors_[i]; }

  /*! \brief One value for each reduction, made by `make(i, reducer)`. */
  Values map(llvm::function_ref<mlir::Value(size_t, const Reducer&)> make) const;
  /*! \brief Accumulators that have taken no term. */
  Values start(int64_t lanes) const;
  Values startWide(int64_t lanes) const;
  /*! \brief The accumulators after the terms of the current vector; masked lanes add nothing. */
  Values step(mlir::ValueRange accumulators) const;

 private:
  Task& task_;
  llvm::ArrayRef<gk::NodeId> anchors_;
  llvm::SmallVector<Reducer> reducers_;
};

}  // namespace ingot::codegen::cpu
