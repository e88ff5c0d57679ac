/*!
 * \file registry.h
 * \brief Finds composites by name, and builds, checks and expands `gk.composite` ops.
 */
#pragma once

#include <functional>

#include "expanders/formula.h"

namespace ingot::expanders {

/*! \brief What a composite takes, and its formula. */
struct Composite {
  llvm::StringRef name;
  size_t inputCount;
  /*! \brief Gives the outputs, and then the new value of each input that is updated. */
  std::function<Results(const Call&)> formula;
  /*! \brief The positions of the inputs that are updated in place. */
  llvm::SmallVector<unsigned, 3> updated;
  /*! \brief If not empty, the flag without which nothing is updated. */
  llvm::StringRef updatedIf;

  llvm::ArrayRef<unsigned> updatedInputs(const Options& options) const;
};

/*! \brief The composite of that name, or null. */
const Composite* findComposite(llvm::StringRef name);

/*!
 * \brief Builds a `gk.composite` with the result types of its expansion; no results on failure.
 *
 * An output that is an updated input's new value comes back as that same value.
 */
Results createComposite(llvm::StringRef name, const Call& call);

/*! \brief Checks that the op can be expanded, and to its own result types. */
mlir::LogicalResult verifyComposite(gk::CompositeOp op);

/*! \brief Replaces the op by its expansion, or reports why not. */
mlir::LogicalResult expandComposite(gk::CompositeOp op);

}  // namespace ingot::expanders
