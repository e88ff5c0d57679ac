/*!
 * \file passes.h
 * \brief The passes `gk-simplify` and `gk-contract`, which passes.td describes.
 */
#pragma once

#include "dialects/gk.h"
#include "mlir/Pass/Pass.h"

namespace ingot::passes {

#define GEN_PASS_DECL
#include "passes/simplify/passes.h.inc"

inline void registerSimplifyPasses() {
  mlir::registerPass(createSimplifyPass);
  mlir::registerPass(createContractPass);
}

}  // namespace ingot::passes
