/*!
 * \file source.h
 * \brief From the GRAPH of a command line to a graph or a model. Messages start with its path.
 */
#pragma once

#include "compiler/pipeline.h"
#include "runtime/model.h"
#include "tools/commands/commands.h"

namespace ingot::tools {

bool isArtifact(const Options& options);

/*! \brief Loads a graph that lives as long as the process, which saves tearing it down. */
runtime::Result<mlir::func::FuncOp> openGraph(const Options& options);

/*! \brief A last change to a graph before it is compiled. */
using Adjustment = llvm::function_ref<runtime::Status(mlir::func::FuncOp)>;

runtime::Result<runtime::Plan> compileGraph(const Options& options, Adjustment adjust = nullptr);

/*! \brief Loads a `.ingot` file, or compiles a graph. */
runtime::Result<runtime::Model> openModel(const Options& options, Adjustment adjust = nullptr);

/*! \brief The sizes of `--dim` that compiling has not already fixed. */
std::map<std::string, int64_t> runTimeSizes(const Options& options);

/*! \brief A failure whose message is the path, then the cause. */
runtime::Status blame(const std::string& path, const std::string& cause);
runtime::Status blame(const std::string& path, llvm::Error cause);

}  // namespace ingot::tools
