/*!
 * \file compile.cc
 * \brief `ingot compile`: writes a `.ingot` file, or a stage as text.
 */
#include "llvm/Support/FileSystem.h"
#include "runtime/artifact.h"
#include "runtime/file.h"
#include "tools/commands/source.h"

namespace ingot::tools {
namespace {

using runtime::Result;
using runtime::Status;

Status emitStage(const Options& options) {
  Result<mlir::func::FuncOp> graph = openGraph(options);
  if (!graph.ok()) return graph.status();
  llvm::Expected<std::string> text = emit(*graph, options.compile, *options.emit);
  if (!text) return blame(options.graph, text.takeError());
  if (!text->ends_with('\n')) *text += '\n';
  if (!options.outputFile.empty() && options.outputFile != "-") {
    return runtime::writeFile(options.outputFile, *text);
  }
  llvm::outs() << *text;
  return {};
}

Status writeArtifact(const Options& options) {
  Result<runtime::Plan> plan = compileGraph(options);
  if (!plan.ok()) return plan.status();
  if (plan->ranks() > 1 && options.compile.rank < 0)
    return blame(options.graph, "an artifact is the part of one rank; choose it with --rank");
  return runtime::savePlan(*plan, options.outputFile);
}

}  // namespace

std::optional<Stage> findStage(std::string_view name) {
  if (name == "gk") return Stage::kGk;
  if (name == "kernels") return Stage::kKernels;
  if (name == "llvm") return Stage::kLlvm;
  if (name == "asm" || name == "ptx") return Stage::kAsm;
  return std::nullopt;
}

ExitStatus compileCommand(const Options& options) {
  if (llvm::sys::fs::equivalent(options.graph, options.outputFile)) {
    return failUsage("-o would overwrite the graph " + options.graph);
  }
  if (!options.emit && options.outputFile == "-") return failUsage("-o - needs --emit");
  Status status = options.emit ? emitStage(options) : writeArtifact(options);
  return status.ok() ? ExitStatus::kSuccess : fail(status.message());
}

}  // namespace ingot::tools
