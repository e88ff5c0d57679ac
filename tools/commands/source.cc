/*!
 * \file source.cc
 * \brief From the GRAPH of a command line to a graph or a model.
 */
#include "tools/commands/source.h"

#include "compiler/cache/cached_compile.h"
#include "compiler/import/load.h"
#include "llvm/Support/BuryPointer.h"
#include "runtime/artifact.h"
#include "tools/commands/progress_line.h"
#include "tools/commands/sharding.h"

namespace ingot::tools {

using runtime::Result;
using runtime::Status;

Status blame(const std::string& path, const std::string& cause) {
  return runtime::failure(path, ": ", cause);
}

Status blame(const std::string& path, llvm::Error cause) {
  return blame(path, llvm::toString(std::move(cause)));
}

bool isArtifact(const Options& options) { return options.graph.ends_with(".ingot"); }

Result<mlir::func::FuncOp> openGraph(const Options& options) {
  llvm::Expected<LoadedGraph> graph = loadGraph(options.graph, options.dims);
  if (!graph) return Status(llvm::toString(graph.takeError()));
  mlir::func::FuncOp function = graph->function();
  llvm::BuryPointer(std::make_unique<LoadedGraph>(std::move(*graph)));
  if (Status sharded = shardGraph(function, options); !sharded.ok()) return sharded;
  return function;
}

Result<runtime::Plan> compileGraph(const Options& options, Adjustment adjust) {
  Result<mlir::func::FuncOp> graph = openGraph(options);
  if (!graph.ok()) return graph.status();
  if (Status adjusted = adjust ? adjust(*graph) : Status(); !adjusted.ok()) return adjusted;
  ProgressLine progress;
  llvm::Expected<runtime::Plan> plan = cache::compile(*graph, options.compile);
  if (!plan) return blame(options.graph, plan.takeError());
  return std::move(*plan);
}

namespace {

Result<runtime::Plan> openPlan(const Options& options, Adjustment adjust) {
  if (isArtifact(options)) {
    const CompileOptions& asked = options.compile;
    for (auto [flag, given] :
         {std::pair("--cpu", !asked.cpu.empty()), std::pair("--machine", !asked.machine.empty()),
          std::pair("--gpu", !asked.gpu.empty()), std::pair("--tf32", asked.tf32),
          std::pair("--precision", asked.precision != Precision::kSource),
          std::pair("--sharding", !options.sharding.empty()), std::pair("--tune", asked.tune),
          std::pair("--fusion", asked.fusion != Fusion::kAll)}) {
      if (given)
        return runtime::failure(options.graph, ": is already compiled; ", flag, " cannot apply");
    }
    Result<runtime::Plan> saved = runtime::loadPlan(options.graph, runtime::VerifyWeights::kYes);
    // The two list the devices in one order.
    auto device = static_cast<runtime::DeviceKind>(options.target.value_or(Device::kCpu));
    if (saved.ok() && options.target && device != saved->device) {
      return runtime::failure(options.graph, ": is compiled for ", nameOf(saved->device), ", not ",
                              nameOf(device));
    }
    return saved;
  }
  return compileGraph(options, adjust);
}

}  // namespace

Result<runtime::Model> openModel(const Options& options, Adjustment adjust) {
  Result<runtime::Plan> plan = openPlan(options, adjust);
  if (!plan.ok()) return plan.status();
  Result<runtime::Model> model = runtime::Model::create(std::move(*plan));
  if (!model.ok()) return blame(options.graph, model.message());
  return model;
}

std::map<std::string, int64_t> runTimeSizes(const Options& options) {
  return isArtifact(options) ? options.dims : std::map<std::string, int64_t>();
}

}  // namespace ingot::tools
