/*!
 * \file corpus.cc
 * \brief What the benchmarks that walk a folder of graphs have in common.
 */
#include "benchmarks/corpus.h"

#include "compiler/import/load.h"
#include "llvm/Support/CommandLine.h"
#include "tools/graph_files.h"

namespace ingot {

std::optional<CorpusOptions> parseCorpusOptions(int argc, char** argv, llvm::StringRef overview,
                                                bool takesGpu) {
  namespace cl = llvm::cl;
  cl::OptionCategory own("Benchmark options");
  cl::list<std::string> folders(cl::Positional, cl::OneOrMore, cl::desc("FOLDER..."), cl::cat(own));
  cl::opt<std::string> cpu("cpu", cl::desc("LLVM's name of the processor to compile for"),
                           cl::value_desc("NAME"), cl::cat(own));
  cl::opt<Device> target("target", cl::desc("Where the code runs; cpu by default"),
                         cl::values(clEnumValN(Device::kCpu, "cpu", "This processor"),
                                    clEnumValN(Device::kCuda, "cuda", "The first GPU"),
                                    clEnumValN(Device::kCudaSim, "cuda-sim", "The simulator")),
                         cl::cat(own));
  if (!takesGpu) target.removeArgument();
  cl::opt<std::string> machine("machine", cl::desc("What `ingot calibrate` wrote"),
                               cl::value_desc("FILE"), cl::cat(own));
  cl::opt<unsigned> every("every", cl::desc("Time only every Nth graph"), cl::value_desc("N"),
                          cl::init(1), cl::cat(own));
  cl::opt<unsigned> megabytes("max-megabytes", cl::desc("Leave out graphs with more data"),
                              cl::value_desc("N"), cl::init(UINT_MAX), cl::cat(own));
  cl::opt<unsigned> threads("threads", cl::desc("Threads; all processors by default"),
                            cl::value_desc("N"), cl::cat(own));
  cl::HideUnrelatedOptions(own);
  if (!cl::ParseCommandLineOptions(argc, argv, overview, &llvm::errs())) return std::nullopt;
  return CorpusOptions{{folders.begin(), folders.end()},
                       {.device = target, .cpu = cpu, .machine = machine},
                       static_cast<int>(threads),
                       std::max<unsigned>(every, 1),
                       int64_t{megabytes} * 1'000'000};
}

bool forEachGraph(std::span<const std::string> folders, GraphVisitor visit, size_t step) {
  runtime::Result<std::vector<std::string>> paths = tools::findGraphs(folders);
  int status = paths.ok() ? 0 : fail(paths.message());
  for (size_t i = 0; paths.ok() && i < paths->size(); i += step) {
    const std::string& path = (*paths)[i];
    llvm::Expected<LoadedGraph> graph = loadGraph(path);
    if (!graph) {
      status = fail(llvm::toString(graph.takeError()));
    } else if (llvm::Error error = visit(path, graph->function())) {
      status = fail(path + ": " + llvm::toString(std::move(error)));
    }
  }
  return status == 0;
}

std::optional<int64_t> signatureBytes(mlir::func::FuncOp graph) {
  gk::Expr bytes;
  for (mlir::Value value : llvm::concat<mlir::Value>(
           graph.getArguments(), graph.front().getTerminator()->getOperands())) {
    bytes = bytes + gk::byteCount(value);
  }
  return bytes.asConstant();
}

int fail(const llvm::Twine& message) {
  llvm::errs() << "error: " << message << "\n";
  return 1;
}

}  // namespace ingot
