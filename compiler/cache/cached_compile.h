/*!
 * \file cached_compile.h
 * \brief Compiles through the cache that the environment names. See docs/cache.md.
 */
#pragma once

#include "compiler/pipeline.h"

namespace ingot::cache {

/*! \brief The plan that `ingot::compile` would give or, if asked for, `compileTuned`. */
llvm::Expected<runtime::Plan> compile(mlir::func::FuncOp graph, const CompileOptions& options);

}  // namespace ingot::cache
