/*!
 * \file load.cc
 * \brief Chooses an importer for a file, fixes named sizes, and verifies the result.
 */
#include "compiler/import/load.h"

#include "compiler/import/diagnostics.h"
#include "compiler/import/json_importer.h"
#include "compiler/import/mlir_importer.h"
#include "compiler/import/named_sizes.h"
#include "compiler/import/onnx/importer.h"
#include "expanders/registry.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "mlir/IR/Verifier.h"

namespace ingot {
namespace {

using namespace mlir;
using Importer = std::function<OwningOpRef<ModuleOp>(StringRef, MLIRContext*)>;

constexpr uint64_t kMaxFileBytes = uint64_t{1} << 30;

llvm::Expected<Importer> chooseImporter(StringRef path) {
  std::string extension = llvm::sys::path::extension(path).lower();
  if (extension == ".json" || extension == ".info") return json::importGraph;
  if (extension == ".mlir") return importMlir;
  return llvm::createStringError("not a graph: the name must end in .onnx, .json, .info or .mlir");
}

llvm::Expected<LoadedGraph> importWith(const Importer& importer, StringRef text,
                                       const std::map<std::string, int64_t>& dims) {
  LoadedGraph graph = LoadedGraph::withContext();
  FirstDiagnostic diagnostic(graph.context.get());
  graph.module = importer(text, graph.context.get());
  if (!graph.module || failed(specialize(graph.function(), dims))) return diagnostic.takeError();
  return graph;
}

}  // namespace

LogicalResult specialize(func::FuncOp graph, const std::map<std::string, int64_t>& dims) {
  if (!dims.empty() && failed(fixSizes(graph, dims))) return failure();
  if (failed(verify(graph))) return failure();
  return success(llvm::all_of(graph.getOps<gk::CompositeOp>(), [](gk::CompositeOp op) {
    return succeeded(expanders::verifyComposite(op));
  }));
}

LoadedGraph LoadedGraph::withContext() {
  LoadedGraph graph;
  graph.context = std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
  graph.context->loadDialect<gk::GKDialect, func::FuncDialect>();
  graph.context->printOpOnDiagnostic(false);
  return graph;
}

LoadedGraph& LoadedGraph::operator=(LoadedGraph&& other) noexcept {
  // The old module must go before the context that it lives in.
  module = std::move(other.module);
  context = std::move(other.context);
  return *this;
}

func::FuncOp LoadedGraph::function() const {
  return cast<func::FuncOp>(module.get().getBody()->front());
}

llvm::Expected<std::string> readSource(StringRef path) {
  uint64_t bytes = 0;
  if (!llvm::sys::fs::file_size(path, bytes) && bytes > kMaxFileBytes) {
    return llvm::createStringError("the file is past the limit of " + Twine(kMaxFileBytes) +
                                   " bytes");
  }
  auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) return llvm::createStringError("cannot read: " + file.getError().message());
  StringRef text = (*file)->getBuffer();
  text.consume_front(kByteOrderMark);
  if (text.ltrim().empty()) return llvm::createStringError("the file is empty");
  return text.str();
}

llvm::Expected<LoadedGraph> importJson(StringRef text) {
  return importWith(json::importGraph, text, {});
}

llvm::Expected<LoadedGraph> importMlirText(const std::string& text) {
  return importWith(importMlir, text, {});
}

llvm::Expected<LoadedGraph> importFile(StringRef path, const std::map<std::string, int64_t>& dims) {
  if (llvm::sys::path::extension(path).equals_insensitive(".onnx")) {
    auto import = [&](StringRef, MLIRContext* context) {
      return onnx::importModel(path, dims, context);
    };
    return importWith(import, "", {});
  }
  llvm::Expected<Importer> importer = chooseImporter(path);
  if (!importer) return importer.takeError();
  llvm::Expected<std::string> text = readSource(path);
  if (!text) return text.takeError();
  return importWith(*importer, *text, dims);
}

llvm::Expected<LoadedGraph> loadGraph(StringRef path, const std::map<std::string, int64_t>& dims) {
  llvm::Expected<LoadedGraph> graph = importFile(path, dims);
  if (graph) return graph;
  return llvm::createStringError(path + ": " + llvm::toString(graph.takeError()));
}

}  // namespace ingot
