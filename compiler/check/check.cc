/*!
 * \file check.cc
 * \brief Runs a model and judges its outputs; after a mismatch, judges each launch alone.
 */
#include "compiler/check/check.h"

#include <cstring>
#include <deque>

#include "compiler/reference/compare.h"
#include "compiler/runtime_errors.h"
#include "dialects/kernel/launch.h"
#include "expanders/reductions.h"
#include "mlir/Pass/PassManager.h"
#include "passes/expand/passes.h"
#include "runtime/thread_pool.h"

namespace ingot {
namespace {

using mlir::func::FuncOp;
using runtime::Executor;
using runtime::Model;
using runtime::Tensor;
using runtime::TensorView;

/*! \brief Fills outputs beforehand, so that an element that is never written is seldom right. */
constexpr int kStaleByte = 0xd7;

/*! \brief A copy of the graph that holds only primitives, and is not simplified. */
llvm::Expected<mlir::OwningOpRef<FuncOp>> expand(FuncOp graph, Precision precision) {
  mlir::OwningOpRef<FuncOp> copy = graph.clone();
  auto manager = mlir::PassManager::on<FuncOp>(graph.getContext());
  manager.addPass(passes::createExpandPass());
  if (mlir::failed(manager.run(*copy)) || mlir::failed(lowerPrecision(*copy, precision)))
    return llvm::createStringError("cannot expand the graph");
  return copy;
}

/*! \brief Points a view at a copy of its elements, which `copies` then owns. */
llvm::Error detach(TensorView& view, std::vector<Tensor>& copies) {
  llvm::Expected<Tensor> copy = toExpected(Tensor::copyOf(view));
  if (!copy) return copy.takeError();
  view.data = copies.emplace_back(std::move(*copy)).data();
  return llvm::Error::success();
}

/*! \brief A call that leaves the given inputs as they are. */
struct Trial {
  static llvm::Expected<Trial> prepare(const Model& model, std::span<const TensorView> given) {
    if (auto shapes = model.outputShapes(given); !shapes.ok()) {
      return llvm::createStringError(shapes.message());
    }
    std::vector<TensorView> inputs(given.begin(), given.end());
    std::vector<Tensor> copies;
    for (const runtime::TensorSpec& output : model.plan().outputs) {
      if (output.updates < 0) continue;
      if (llvm::Error error = detach(inputs[output.updates], copies)) return error;
    }
    llvm::Expected<runtime::Outputs> outputs = toExpected(model.allocateOutputs(inputs));
    if (!outputs) return outputs.takeError();
    for (const runtime::Buffer& buffer : outputs->buffers) {
      std::memset(buffer.data(), kStaleByte, buffer.bytes());
    }
    llvm::Expected<runtime::PreparedCall> call = toExpected(model.prepare(inputs, outputs->views));
    if (!call) return call.takeError();
    NamedSizes sizes = {{gk::kSpareRows.str(), 0}};
    for (auto [name, size] : llvm::zip_equal(model.plan().symbols, call->symbols())) {
      sizes[name] = size;
    }
    for (auto [position, name] : llvm::enumerate(model.plan().measured))
      sizes[name] = position < call->measured().size() ? call->measured()[position] : 0;
    return Trial{std::move(copies), std::move(*outputs), std::move(*call), std::move(sizes)};
  }

  std::vector<Tensor> updatedInputs;
  runtime::Outputs outputs;
  runtime::PreparedCall call;
  NamedSizes sizes;
};

/*! \brief Runs one launch, and compares each of its kernels on the operands that it had. */
llvm::Expected<reference::Comparison> compareLaunch(const gk::Launch& source,
                                                    const runtime::Launch& launch, size_t position,
                                                    Trial& trial, Executor& executor) {
  std::deque<runtime::Shape> shapes;
  auto viewsOf = [&](mlir::ValueRange values, size_t buffer) {
    std::vector<TensorView> views;
    for (mlir::Value value : values) {
      shapes.push_back(reference::shapeOf(value, trial.sizes));
      views.push_back(
          {reference::dtypeOf(value), shapes.back(), trial.call.buffers(position)[buffer++]});
    }
    return views;
  };
  std::vector<std::vector<TensorView>> operands;
  std::vector<std::vector<TensorView>> results;
  std::vector<Tensor> overwritten;
  for (auto [i, member] : llvm::enumerate(launch.members)) {
    gk::KernelOp kernel = source.members[i];
    operands.push_back(viewsOf(kernel.getInputs(), member.firstBuffer));
    results.push_back(viewsOf(kernel.getOutputs(), member.firstBuffer + kernel.getNumOperands()));
    for (TensorView& operand : operands.back()) {
      auto aliases = [&](const TensorView& result) { return result.data == operand.data; };
      if (llvm::none_of(results.back(), aliases)) continue;
      if (llvm::Error error = detach(operand, overwritten)) return error;
    }
  }
  if (runtime::Status ran = trial.call.runLaunch(position, executor); !ran.ok()) {
    return llvm::createStringError(ran.message());
  }
  if (launch.routine >= runtime::Routine::kCollect) return reference::Comparison();
  size_t earlierResults = 0;
  for (size_t i = 0; i < source.members.size(); ++i) {
    gk::KernelOp kernel = source.members[i];
    llvm::Expected<reference::Comparison> alone =
        reference::compare(*kernel.getBody(), operands[i], results[i], trial.sizes, executor);
    if (alone && alone->mismatch) alone->mismatch->result += earlierResults;
    if (!alone || alone->mismatch) return alone;
    earlierResults += results[i].size();
  }
  return reference::Comparison();
}

class Checker {
 public:
  Checker(FuncOp graph, const Model& model, const CheckOptions& options)
      : graph_(graph), model_(model), options_(options), pool_(options.threads) {}

  /*! \param given Nothing for random inputs. */
  llvm::Expected<CheckReport> run(std::optional<std::span<const TensorView>> given) {
    llvm::Expected<mlir::OwningOpRef<FuncOp>> primitives =
        expand(graph_, options_.compile.precision);
    if (!primitives) return primitives.takeError();
    if (given) return judge(**primitives, *given);
    llvm::Expected<std::vector<Tensor>> inputs =
        makeInputs(**primitives, model_.plan(), options_.sizes, options_.seed, pool_);
    if (!inputs) return inputs.takeError();
    return judge(**primitives, runtime::viewsOf(*inputs));
  }

 private:
  llvm::Expected<CheckReport> judge(FuncOp primitives, std::span<const TensorView> inputs) {
    llvm::Expected<reference::Comparison> whole = compareOutputs(primitives, inputs);
    if (!whole) return whole.takeError();
    CheckReport report{.elements = whole->elements, .loose = whole->loose, .nans = whole->nans};
    if (!whole->mismatch) return report;
    report.mismatch = "output '" + gk::outputName(graph_, whole->mismatch->result) +
                      "': " + whole->mismatch->text;
    // The ranks whose results are right would not take part in the search.
    if (model_.plan().ranks() > 1) {
      report.culprit = "the kernels of a sharded graph cannot be checked one by one";
      return report;
    }
    llvm::Expected<std::string> culprit = findCulprit(inputs);
    report.culprit = culprit ? std::move(*culprit)
                             : "cannot check each kernel: " + llvm::toString(culprit.takeError());
    return report;
  }

  llvm::Expected<reference::Comparison> compareOutputs(FuncOp primitives,
                                                       std::span<const TensorView> inputs) {
    llvm::Expected<Trial> trial = Trial::prepare(model_, inputs);
    if (!trial) return trial.takeError();
    if (runtime::Status ran = trial->call.run(pool_); !ran.ok()) {
      return llvm::createStringError(ran.message());
    }
    return reference::compare(primitives.front(), inputs, trial->outputs.views, trial->sizes,
                              pool_);
  }

  llvm::Expected<std::string> findCulprit(std::span<const TensorView> inputs) {
    auto kernels = lower(graph_, options_.compile, Stage::kKernels);
    if (!kernels) return kernels.takeError();
    (*kernels)->walk(expanders::expandAttend);
    (*kernels)->walk(expanders::expandBytewise);
    llvm::Expected<Trial> trial = Trial::prepare(model_, inputs);
    if (!trial) return trial.takeError();
    std::vector<gk::Launch> sources = gk::launchesOf(**kernels);
    for (auto [position, launch, source] : llvm::enumerate(model_.plan().launches, sources)) {
      llvm::Expected<reference::Comparison> alone =
          compareLaunch(source, launch, position, *trial, pool_);
      if (!alone) return alone.takeError();
      if (!alone->mismatch) continue;
      std::vector<mlir::Value> stored;
      for (gk::KernelOp kernel : source.members)
        llvm::append_range(stored, kernel.getStoredValues());
      return llvm::formatv("kernel {0} ('{1}', {2}) differs in the result of {3}: {4}", position,
                           launch.name, launch.skeleton,
                           gk::sourceName(stored[alone->mismatch->result].getDefiningOp()),
                           alone->mismatch->text)
          .str();
    }
    return "no kernel differs, so the graph passes or the memory plan are at fault";
  }

  FuncOp graph_;
  const Model& model_;
  const CheckOptions& options_;
  runtime::ThreadPool pool_;
};

}  // namespace

llvm::Expected<CheckReport> checkGraph(FuncOp graph, const CheckOptions& options) {
  llvm::Expected<Model> model = compileModel(graph, options.compile);
  if (!model) return model.takeError();
  return Checker(graph, *model, options).run(std::nullopt);
}

llvm::Expected<CheckReport> checkGraph(FuncOp graph, const CheckOptions& options,
                                       std::span<const TensorView> inputs) {
  llvm::Expected<Model> model = compileModel(graph, options.compile);
  if (!model) return model.takeError();
  return checkModel(graph, *model, options, inputs);
}

llvm::Expected<CheckReport> checkModel(FuncOp graph, const Model& model,
                                       const CheckOptions& options,
                                       std::span<const TensorView> inputs) {
  return Checker(graph, model, options).run(inputs);
}

}  // namespace ingot
