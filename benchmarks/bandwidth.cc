/*!
 * \file bandwidth.cc
 * \brief `ingot-bandwidth`: how near to a plain copy the memory-bound graphs of a corpus run.
 *
 * The bytes of a graph are those of its signature, so every temporary and every second pass over
 * an input counts against Ingot.
 */
#include "benchmarks/corpus.h"
#include "runtime/thread_pool.h"
#include "tools/measure/device_workload.h"

namespace ingot {
namespace {

/*! \brief The least that a graph must move to be bound by memory. A GPU's cache is the larger. */
int64_t minBytes(const CompileOptions& options) {
  return options.device == Device::kCpu ? 16'000'000 : 64'000'000;
}
constexpr double kBudgetMicros = 120e3;
constexpr size_t kWorstShown = 10;

struct Score {
  std::string path;
  int64_t bytes = 0;
  size_t kernels = 0;
  measure::Timing timing;
};

/*! \brief Whether a graph of primitives is static, has no matrix product and moves enough. */
bool isMemoryBound(mlir::func::FuncOp graph, int64_t least) {
  if (!graph.getOps<gk::MatMulOp>().empty()) return false;
  gk::Expr bytes;
  for (mlir::Value input : graph.getArguments()) {
    if (!input.use_empty()) bytes = bytes + gk::byteCount(input);
  }
  llvm::DenseSet<unsigned> updated;
  for (mlir::OpOperand& output : graph.front().getTerminator()->getOpOperands()) {
    std::optional<unsigned> input = gk::updatedInput(graph, output.getOperandNumber());
    if (!input || updated.insert(*input).second) bytes = bytes + gk::byteCount(output.get());
  }
  return bytes.asConstant().value_or(0) >= least;
}

void print(const Score& score) {
  llvm::outs() << llvm::formatv("{0,7:f1}% {1,9:f1} {2,9:f3} {3,9:f3} {4,7:f1} {5,7}  {6}\n",
                                100 * score.timing.shareOfLimit(), score.bytes / 1e6,
                                score.timing.micros / 1e3, score.timing.limitMicros / 1e3,
                                score.bytes / score.timing.micros / 1e3, score.kernels, score.path);
  llvm::outs().flush();
}

class Benchmark {
 public:
  explicit Benchmark(const CorpusOptions& options)
      : options_(options.compile),
        pool_(options.threads),
        every_(options.every),
        maxBytes_(options.maxBytes) {}

  /*! \brief Times the graph and prints its line, unless it is left out. */
  llvm::Error visit(const std::string& path, mlir::func::FuncOp graph) {
    if (signatureBytes(graph).value_or(0) > maxBytes_) return llvm::Error::success();
    auto primitives = lower(graph, options_, Stage::kGk);
    if (!primitives) return primitives.takeError();
    if (!isMemoryBound(**primitives, minBytes(options_)) || eligible_++ % every_ != 0)
      return llvm::Error::success();

    llvm::Expected<runtime::Model> model = compileModel(graph, options_);
    if (!model) return model.takeError();
    measure::WorkloadOptions tensors;
    for (mlir::Value input : (*primitives)->getArguments()) {
      tensors.isRead.push_back(!input.use_empty());
    }
    auto work = measure::Workload::create(*model, tensors, arena_, pool_);
    if (!work.ok()) return toError(work.status());
    runtime::Result<measure::Timing> timing =
        model->program() ? timeOnDevice(*work, *model) : work->timeCall(kBudgetMicros);
    if (!timing.ok()) return toError(timing.status());
    print(scores_.emplace_back(path, work->traffic().bytesMoved(), model->plan().launches.size(),
                               *timing));
    return llvm::Error::success();
  }

  /*! \brief Prints the geomean and the worst graphs; false if none was timed. */
  bool summarize() {
    if (scores_.empty()) return false;
    double logs = 0;
    for (const Score& score : scores_) logs += std::log(score.timing.shareOfLimit());
    llvm::outs() << llvm::formatv(
        "\ngeomean {0:f1}% of a copy's speed; graphs: {1}; threads: {2}\n",
        100 * std::exp(logs / scores_.size()), scores_.size(), pool_.threads());
    std::ranges::sort(hostMicros_);
    if (!hostMicros_.empty()) {
      llvm::outs() << llvm::formatv(
          "a call of one kernel takes the host {0:f2} us at the median, and {1:f2} us at worst\n",
          hostMicros_[hostMicros_.size() / 2], hostMicros_.back());
    }
    std::ranges::sort(scores_, {}, [](const Score& score) { return score.timing.shareOfLimit(); });
    llvm::outs() << "\nworst:\n";
    llvm::for_each(llvm::ArrayRef(scores_).take_front(kWorstShown), print);
    return true;
  }

 private:
  runtime::Result<measure::Timing> timeOnDevice(const measure::Workload& work,
                                                const runtime::Model& model) {
    auto device = measure::DeviceWorkload::upload(work, *model.program());
    if (!device.ok()) return device.status();
    const std::vector<runtime::Launch>& launches = model.plan().launches;
    if (launches.size() == 1 && launches.front().grids.size() == 1) {
      runtime::Result<double> host = device->timeHost();
      if (!host.ok()) return host.status();
      hostMicros_.push_back(*host);
    }
    return device->time(std::nullopt, work.traffic().bytesMoved(), kBudgetMicros);
  }

  CompileOptions options_;
  runtime::ThreadPool pool_;
  unsigned every_;
  int64_t maxBytes_;
  unsigned eligible_ = 0;
  measure::Arena arena_;
  std::vector<Score> scores_;
  std::vector<double> hostMicros_;  //!< To queue each call of one kernel on a GPU.
};

}  // namespace
}  // namespace ingot

int main(int argc, char** argv) {
  std::optional<ingot::CorpusOptions> options = ingot::parseCorpusOptions(
      argc, argv, "Times graphs beside a plain copy\n", /*takesGpu=*/true);
  if (!options) return 2;
  ingot::Benchmark benchmark(*options);
  llvm::outs() << " of copy        MB  Ingot ms   copy ms    GB/s kernels  graph\n";
  bool ok =
      ingot::forEachGraph(options->folders, std::bind_front(&ingot::Benchmark::visit, &benchmark));
  if (!benchmark.summarize())
    return ingot::fail("no graph without a matrix product moves " +
                       std::to_string(ingot::minBytes(options->compile) / 1'000'000) + " MB");
  return ok ? 0 : 1;
}
