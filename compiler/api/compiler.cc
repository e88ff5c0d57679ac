/*!
 * \file compiler.cc
 * \brief The public ways to compile and to explain a graph.
 */
#include "compiler/api/graph_state.h"
#include "compiler/cache/cached_compile.h"
#include "compiler/explain/explain.h"
#include "compiler/explain/forms.h"
#include "llvm/ADT/StringExtras.h"
#include "runtime/artifact.h"
#include "runtime/file.h"

namespace ingot {
namespace {

using detail::Access;

/*! \brief The finished graph, unless an option would be ignored. */
Result<mlir::func::FuncOp> prepare(const Graph& graph, const CompileOptions& options) {
  bool onCpu = options.device == Device::kCpu;
  if (onCpu && (!options.gpu.empty() || (options.tf32 && options.machine.empty())))
    return Diagnostic{.cause = "the options gpu and tf32 need the target cuda or cuda-sim"};
  if (!onCpu && !options.cpu.empty())
    return Diagnostic{.cause = "the option cpu needs the target cpu"};
  if (options.threads < 0) return Diagnostic{.cause = "the number of threads is negative"};
  return Access::stateOf(graph).finish();
}

}  // namespace

std::optional<Diagnostic> Artifact::save(const std::string& path) const {
  runtime::Status written =
      runtime::writeFile(path, llvm::toStringRef(llvm::ArrayRef(bytes_.data(), bytes_.size())));
  if (written.ok()) return std::nullopt;
  return Diagnostic{.file = path, .cause = written.message().substr(path.size() + 2)};
}

Result<Artifact> compile(const Graph& graph, const CompileOptions& options) {
  Result<mlir::func::FuncOp> function = prepare(graph, options);
  if (!function) return function.error();
  llvm::Expected<runtime::Plan> plan = cache::compile(*function, options);
  if (!plan) return Access::stateOf(graph).blame(plan.takeError());
  runtime::SharedBytes file = runtime::serializeInPlace(*plan);
  return Access::artifactOf(std::move(file.owner), file.bytes);
}

Result<std::string> explain(const Graph& graph, const CompileOptions& options, Format format) {
  Result<mlir::func::FuncOp> function = prepare(graph, options);
  if (!function) return function.error();
  llvm::Expected<explanation::Report> report = explanation::explainGraph(*function, options);
  if (!report) return Access::stateOf(graph).blame(report.takeError());
  if (format == Format::kJson) return toJson(*report);
  return format == Format::kHtml ? toHtml(*report) : toText(*report);
}

}  // namespace ingot
