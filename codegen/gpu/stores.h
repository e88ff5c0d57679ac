/*!
 * \file stores.h
 * \brief Writes a kernel's results, 16 bytes at a time.
 */
#pragma once

#include "codegen/gpu/nest.h"

namespace ingot::codegen::gpu {

/*! \brief The results at the current spot. All are computed first: one may replace an input. */
class Stores {
 public:
  Stores(Block& block, llvm::ArrayRef<const gk::Store*> stores);
  Stores(Block& block, llvm::ArrayRef<gk::Store> stores);

  /*! \brief Writes them if the condition holds, or is null. */
  void write(mlir::Value condition = {}) const;

 private:
  struct Pending {
    Pointer target;
    mlir::Value value;
    int64_t parts;
    int64_t alignment;
  };

  Ir& b_;
  mlir::Value count_;  //!< The lanes inside the loop's range; null for all.
  llvm::SmallVector<Pending> pending_;
};

/*! \brief The nodes that some stores need. */
llvm::SmallVector<gk::NodeId> rootsOf(llvm::ArrayRef<gk::Store> stores);

}  // namespace ingot::codegen::gpu
