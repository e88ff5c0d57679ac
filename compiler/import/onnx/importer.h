/*!
 * \file importer.h
 * \brief Reads an ONNX model. See docs/onnx.md.
 */
#pragma once

#include <map>

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace ingot::onnx {

/*! \brief Null after a diagnostic. `dims` are put in first, so they can decide ranks and branches.
 */
mlir::OwningOpRef<mlir::ModuleOp> importModel(llvm::StringRef path,
                                              const std::map<std::string, int64_t>& dims,
                                              mlir::MLIRContext* context);

}  // namespace ingot::onnx
