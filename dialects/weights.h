/*!
 * \file weights.h
 * \brief The elements of a `gk.weight`, which stay in the file that they came from.
 */
#pragma once

#include "dialects/gk.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ingot::gk {

/*! \brief Refers to some bytes of a file, which it keeps open. They need no alignment. */
mlir::DenseResourceElementsAttr weightIn(std::shared_ptr<const llvm::MemoryBuffer> file,
                                         llvm::StringRef bytes, mlir::RankedTensorType type,
                                         llvm::StringRef key);

/*! \brief Empty if they were left out when the graph was printed. */
llvm::StringRef bytesOf(WeightOp weight);

/*! \brief The element that starts these bytes. */
mlir::TypedAttr numberIn(llvm::StringRef bytes, mlir::Type element);

/*! \brief Takes some of a weight's bytes out of memory, if reading them brings them back. */
void dropPages(WeightOp weight, llvm::StringRef part);

}  // namespace ingot::gk
