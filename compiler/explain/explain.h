/*!
 * \file explain.h
 * \brief Plans a graph, and reports on its kernels.
 */
#pragma once

#include "compiler/explain/report.h"
#include "dialects/gk.h"
#include "ingot/options.h"
#include "llvm/Support/Error.h"

namespace ingot::explanation {

/*! \brief Generates no code, so it serves every target. The graph is left as it is. */
llvm::Expected<Report> explainGraph(mlir::func::FuncOp graph, const CompileOptions& options = {});

}  // namespace ingot::explanation
