/*!
 * \file stores.h
 * \brief Writes a kernel's results, past the cache where the schedule says so.
 */
#pragma once

#include "codegen/cpu/line_joiner.h"

namespace ingot::codegen::cpu {

class Stores {
 public:
  /*! \brief With `mayStream`, the caller's vector loops must obey `needsAligning`. */
  Stores(Task& task, llvm::ArrayRef<const gk::Store*> stores, bool mayStream);
  /*! \brief Every store of the space. */
  Stores(Task& task, bool mayStream);

  /*! \brief Whether full vectors would miss cache lines without `VectorLoop::alignStores`. */
  bool needsAligning() const;

  /*! \brief Stores the current vector. All values are computed first: one may replace an input. */
  void emitVector();
  void emitScalar();

 private:
  bool streams(const gk::Store& store) const;
  /*! \brief Stores whole vectors, past the cache if this call streams. */
  void writeWhole(llvm::ArrayRef<VectorStore> stores) const;

  Task& task_;
  llvm::SmallVector<const gk::Store*> stores_;

  mlir::Value streaming_;  //!< Whether this call streams; null if none does.
};

}  // namespace ingot::codegen::cpu
