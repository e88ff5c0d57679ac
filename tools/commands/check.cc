/*!
 * \file check.cc
 * \brief `ingot check`: compiled code against the reference interpreter, graph by graph.
 */
#include "compiler/check/check.h"

#include "compiler/import/load.h"
#include "runtime/ranks/job.h"
#include "tools/commands/sharding.h"
#include "tools/graph_files.h"

namespace ingot::tools {
namespace {

/*! \brief One line of stderr that is drawn over and over, if that is a terminal. */
class ProgressBar {
 public:
  explicit ProgressBar(size_t total) : total_(total) {}

  void show(size_t done, size_t failed) const {
    if (!visible_) return;
    size_t filled = kWidth * done / total_;
    std::string bar = std::string(filled, '#') + std::string(kWidth - filled, '.');
    llvm::errs()
        << llvm::formatv("\r[{0}] {1} of {2}, {3} failed", bar, done, total_, failed).str();
  }

  void erase() const {
    if (visible_) llvm::errs() << "\r\x1b[K";
  }

 private:
  static constexpr size_t kWidth = 40;

  size_t total_;
  bool visible_ = llvm::errs().is_displayed();
};

runtime::Result<CheckReport> checkFile(const std::string& path, const Options& options) {
  llvm::Expected<LoadedGraph> graph = loadGraph(path, options.dims);
  if (!graph) return runtime::Status(llvm::toString(graph.takeError()));
  runtime::Status prepared = shardGraph(graph->function(), options);
  if (prepared.ok()) prepared = useWholeTensors(graph->function(), path);
  if (!prepared.ok()) return prepared;
  llvm::Expected<CheckReport> report =
      checkGraph(graph->function(),
                 {.compile = options.compile, .threads = options.threads, .seed = options.seed});
  if (!report) return blame(path, report.takeError());
  return std::move(*report);
}

}  // namespace

ExitStatus checkCommand(const Options& options) {
  runtime::Result<std::vector<std::string>> paths = findGraphs(options.paths);
  if (!paths.ok()) return fail(paths.message());
  ProgressBar progress(paths->size());
  bool isOneOfSeveral = runtime::findJob().isLaunched;
  size_t passed = 0;
  for (auto [done, path] : llvm::enumerate(*paths)) {
    progress.show(done, done - passed);
    runtime::Result<CheckReport> report = checkFile(path, options);
    progress.erase();
    if (!report.ok()) {
      fail(report.message());
    } else if (!report->passed()) {
      llvm::outs() << path << ": " << *report->mismatch << "; " << report->culprit << "\n";
      llvm::outs().flush();
    } else {
      ++passed;
    }
    // The other ranks may be waiting in a collective of this graph.
    if (isOneOfSeveral && passed <= done) return ExitStatus::kFailure;
  }
  if (isOneOfSeveral && runtime::findJob().rank > 0) return ExitStatus::kSuccess;
  llvm::outs() << "passed " << passed << " of " << paths->size() << "\n";
  return passed == paths->size() ? ExitStatus::kSuccess : ExitStatus::kFailure;
}

}  // namespace ingot::tools
