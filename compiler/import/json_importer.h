/*!
 * \file json_importer.h
 * \brief Turns graph-kernel JSON into a gk graph. See docs/graph-json.md.
 */
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace ingot::json {

/*! \brief A module of one function, or null after a diagnostic. */
mlir::OwningOpRef<mlir::ModuleOp> importGraph(llvm::StringRef text, mlir::MLIRContext* context);

}  // namespace ingot::json
