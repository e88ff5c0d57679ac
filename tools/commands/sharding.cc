/*!
 * \file sharding.cc
 * \brief What the commands do about a graph that is split among ranks.
 */
#include "tools/commands/sharding.h"

#include "compiler/check/inputs.h"
#include "compiler/import/diagnostics.h"
#include "compiler/import/load.h"
#include "compiler/import/sharding.h"
#include "dialects/mesh.h"

namespace ingot::tools {

using runtime::Result;
using runtime::Status;

Status shardGraph(mlir::func::FuncOp graph, const Options& options) {
  if (options.sharding.empty()) {
    if (options.compile.rank <= 0 || graph->hasAttr(gk::kMeshAttr)) return {};
    return blame(options.graph, "it has no mesh, so a --rank above 0 needs --sharding");
  }
  llvm::Expected<std::string> text = readSource(options.sharding);
  llvm::Expected<Sharding> sharding = text ? parseSharding(*text) : text.takeError();
  llvm::Error error = sharding ? applySharding(graph, *sharding) : sharding.takeError();
  return error ? blame(options.sharding, std::move(error)) : Status();
}

Status useWholeTensors(mlir::func::FuncOp graph, const std::string& path, SizeFinder findSizes) {
  if (!graph->hasAttr(gk::kMeshAttr)) return {};
  graph->setAttr(gk::kWholeAttr, mlir::UnitAttr::get(graph.getContext()));
  if (gk::splitSizeNames(graph).empty()) return {};
  llvm::Expected<runtime::Plan> signature = describeGraph(graph);
  if (!signature) return blame(path, signature.takeError());
  auto chosen = [&]() -> Result<std::vector<int64_t>> {
    llvm::Expected<std::vector<int64_t>> small = chooseSizes(*signature, {});
    if (!small) return blame(path, small.takeError());
    return std::move(*small);
  };
  Result<std::vector<int64_t>> values = findSizes ? findSizes(*signature) : chosen();
  if (!values.ok()) return values.status();
  std::map<std::string, int64_t> sizes;
  for (auto [name, value] : llvm::zip(signature->symbols, *values)) sizes[name] = value;
  FirstDiagnostic diagnostic(graph.getContext());
  return failed(specialize(graph, sizes)) ? blame(path, diagnostic.takeError()) : Status();
}

}  // namespace ingot::tools
