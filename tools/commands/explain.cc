/*!
 * \file explain.cc
 * \brief `ingot explain`: shows the kernels of a graph, and why each boundary is there.
 */
#include "compiler/explain/explain.h"

#include "compiler/explain/forms.h"
#include "llvm/Support/FileSystem.h"
#include "runtime/file.h"
#include "tools/commands/source.h"

namespace ingot::tools {

using runtime::Result;
using runtime::Status;

ExitStatus explainCommand(const Options& options) {
  if (llvm::sys::fs::equivalent(options.graph, options.htmlFile)) {
    return failUsage("--html would overwrite the graph " + options.graph);
  }
  Result<mlir::func::FuncOp> graph = openGraph(options);
  if (!graph.ok()) return fail(graph.message());
  llvm::Expected<explanation::Report> report = explanation::explainGraph(*graph, options.compile);
  if (!report) return fail(blame(options.graph, report.takeError()).message());

  if (options.htmlFile.empty()) {
    printResult(options.json ? toJson(*report) : toText(*report));
  } else if (options.htmlFile == "-") {
    printResult(toHtml(*report));
  } else if (Status written = runtime::writeFile(options.htmlFile, toHtml(*report));
             !written.ok()) {
    return fail(written.message());
  }
  return ExitStatus::kSuccess;
}

}  // namespace ingot::tools
