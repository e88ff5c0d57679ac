/*!
 * \file registry.h
 * \brief Finds composites by name, and builds, checks and expands `gk.composite` ops.
 */
#pragma once

#include "expanders/composite.h"

namespace ingot::expanders {

/*! \brief Every composite of Ingot's own, family by family. */
llvm::ArrayRef<Composite> allComposites();

/*! \brief The composite of that name or alias, or null. */
const Composite* findComposite(llvm::StringRef name);

/*! \brief Adds one from outside Ingot, for good. False if its name is taken. */
bool addComposite(Composite composite);
bool isAdded(llvm::StringRef name);

/*! \brief Builds the primitives of a composite. The results mean nothing if the scope fails. */
Results expandByName(llvm::StringRef name, const Call& call);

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
