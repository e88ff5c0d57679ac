/*!
 * \file corpus.h
 * \brief What the benchmarks that walk a folder of graphs have in common.
 */
#pragma once

#include <span>

#include "compiler/pipeline.h"
#include "compiler/runtime_errors.h"

namespace ingot {

struct CorpusOptions {
  std::vector<std::string> folders;
  CompileOptions compile;
  int threads = 0;
  unsigned every = 1;
  int64_t maxBytes = 0;
};

/*! \brief Reads the command line. For bad usage, says why and gives nothing. */
std::optional<CorpusOptions> parseCorpusOptions(int argc, char** argv, llvm::StringRef overview,
                                                bool takesGpu = false);

using GraphVisitor = llvm::function_ref<llvm::Error(const std::string& path, mlir::func::FuncOp)>;

/*! \brief Visits every `step`th graph under the folders. Prints each failure; false after any. */
bool forEachGraph(std::span<const std::string> folders, GraphVisitor visit, size_t step = 1);

/*! \brief The bytes of all inputs and outputs, if their sizes are static. */
std::optional<int64_t> signatureBytes(mlir::func::FuncOp graph);

/*! \brief Prints a message to stderr, and gives the exit status of a failure. */
int fail(const llvm::Twine& message);

}  // namespace ingot
