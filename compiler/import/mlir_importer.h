/*!
 * \file mlir_importer.h
 * \brief Reads a graph from the textual form of the gk dialect.
 */
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace ingot {

/*!
 * \brief A verified module of one function that keeps to the rules of a graph, or null after a
 * diagnostic. A zero byte must follow the text.
 */
mlir::OwningOpRef<mlir::ModuleOp> importMlir(llvm::StringRef text, mlir::MLIRContext* context);

}  // namespace ingot
