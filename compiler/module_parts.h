/*!
 * \file module_parts.h
 * \brief Cuts a module of emitted kernels into modules that can be compiled apart.
 */
#pragma once

#include <vector>

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace ingot {

struct ModulePart {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  int64_t ops = 0;
};

/*!
 * \brief Moves each entry into a part, with copies of the functions and globals that it uses.
 *
 * The parts depend on the module alone, so that any number of threads gives the same artifact.
 */
std::vector<ModulePart> splitModule(mlir::OwningOpRef<mlir::ModuleOp> module);

}  // namespace ingot
