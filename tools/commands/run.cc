/*!
 * \file run.cc
 * \brief `ingot run`: one call, from `.npy` files or seeded inputs.
 */
#include "compiler/check/inputs.h"
#include "compiler/tensors/folder.h"
#include "compiler/tensors/npy.h"
#include "runtime/sizes.h"
#include "runtime/thread_pool.h"
#include "tools/commands/sharding.h"
#include "tools/commands/summary.h"

namespace ingot::tools {
namespace {

using runtime::Plan;
using runtime::Result;
using runtime::Status;
using runtime::Tensor;
using runtime::TensorSpec;
using runtime::TensorView;

/*! \brief The input that `NAME=FILE` names. Both may hold `=`, so the longest name wins. */
const TensorSpec* findInput(const Plan& plan, const std::string& binding) {
  const TensorSpec* found = nullptr;
  for (const TensorSpec& spec : plan.inputs) {
    bool longer = !found || spec.name.size() > found->name.size();
    if (longer && binding.starts_with(spec.name + "=")) found = &spec;
  }
  return found;
}

/*! \brief The file of each input, in the plan's order. */
Result<std::vector<std::string>> inputPaths(const Plan& plan, const Options& options) {
  std::map<const TensorSpec*, std::string> given;
  for (const std::string& binding : options.inputFiles) {
    const TensorSpec* spec = findInput(plan, binding);
    if (!spec) {
      return blame(options.graph, "has no input '" + binding.substr(0, binding.find('=')) + "'");
    }
    if (!given.emplace(spec, binding.substr(spec->name.size() + 1)).second) {
      return blame(options.graph, "input '" + spec->name + "' is given twice");
    }
  }
  std::vector<std::string> paths;
  for (const TensorSpec& spec : plan.inputs) {
    if (!options.inputFolder && !given.contains(&spec)) {
      return blame(options.graph, "no --input is given for '" + spec.name + "'");
    }
    paths.push_back(options.inputFolder ? tensorPath(*options.inputFolder, spec.name)
                                        : given[&spec]);
  }
  return paths;
}

/*! \brief Checks that the inputs have the sizes that `--dim` claims. */
Status checkSizes(const Plan& plan, std::span<const Tensor> inputs, const NamedSizes& claimed) {
  std::vector<int64_t> symbols;
  if (Status bound = bindSymbols(plan, viewsOf(inputs), symbols); !bound.ok()) return bound;
  for (const auto& [name, size] : claimed) {
    auto symbol = llvm::find(plan.symbols, name);
    if (symbol == plan.symbols.end()) return runtime::failure("has no dynamic size '", name, "'");
    int64_t actual = symbols[symbol - plan.symbols.begin()];
    if (actual != size) {
      return runtime::failure("size '", name, "' is ", actual, " in the inputs, not ", size);
    }
  }
  return {};
}

Result<std::vector<Tensor>> readInputs(const Plan& plan, const Options& options) {
  Result<std::vector<std::string>> paths = inputPaths(plan, options);
  if (!paths.ok()) return paths.status();
  std::vector<Tensor> inputs;
  for (const std::string& path : *paths) {
    Result<Tensor> input = readNpy(path);
    if (!input.ok()) return input.status();
    inputs.push_back(std::move(*input));
  }
  Status fits = checkSizes(plan, inputs, runTimeSizes(options));
  if (!fits.ok()) return blame(options.graph, fits.message());
  return inputs;
}

/*! \brief Made from the plan alone, so that a graph and its `.ingot` get the same ones. */
Result<std::vector<Tensor>> seededInputs(const Plan& plan, const Options& options,
                                         runtime::Executor& executor) {
  llvm::Expected<std::vector<Tensor>> inputs =
      makeInputs(plan, runTimeSizes(options), options.seed, executor);
  if (!inputs) return blame(options.graph, inputs.takeError());
  return std::move(*inputs);
}

Status report(const Plan& plan, std::span<const TensorView> outputs, const Options& options) {
  std::vector<NamedTensor> files;
  for (auto [spec, tensor] : llvm::zip(plan.outputs, outputs)) {
    if (!options.outputFolder) llvm::outs() << spec.name << ": " << summarize(tensor) << "\n";
    files.push_back({spec.name, tensor});
    if (spec.updates >= 0) files.push_back({plan.inputs[spec.updates].name, tensor});
  }
  if (!options.outputFolder) return {};
  bool isShare = isArtifact(options) && plan.ranks() > 1;
  return writeTensorFolder(
      *options.outputFolder + (isShare ? "/rank" + std::to_string(plan.rank) : ""), files);
}

Status run(const Options& options) {
  bool given = options.inputFolder || !options.inputFiles.empty();
  std::optional<Result<std::vector<Tensor>>> read;
  auto sizesInFiles = [&](const Plan& signature) -> Result<std::vector<int64_t>> {
    if (!read.emplace(readInputs(signature, options)).ok()) return read->status();
    std::vector<int64_t> symbols;
    Status bound = bindSymbols(signature, viewsOf(**read), symbols);
    return bound.ok() ? Result(symbols) : bound;
  };
  Result<runtime::Model> model = openModel(options, [&](mlir::func::FuncOp graph) {
    return useWholeTensors(graph, options.graph, given ? SizeFinder(sizesInFiles) : nullptr);
  });
  if (!model.ok()) return model.status();
  runtime::ThreadPool pool(options.threads);
  Result<std::vector<Tensor>> tensors = read    ? std::move(*read)
                                        : given ? readInputs(model->plan(), options)
                                                : seededInputs(model->plan(), options, pool);
  if (!tensors.ok()) return tensors.status();

  std::vector<TensorView> inputs = runtime::viewsOf(*tensors);
  Result<runtime::Outputs> outputs = model->allocateOutputs(inputs);
  if (!outputs.ok()) return blame(options.graph, outputs.message());
  Status ran = model->run(inputs, outputs->views, pool);
  if (!ran.ok()) return blame(options.graph, ran.message());
  // All ranks hold the same whole outputs, unless each was given a compiled part of its own.
  if (model->plan().rank > 0 && !isArtifact(options)) return {};
  return report(model->plan(), outputs->views, options);
}

}  // namespace

ExitStatus runCommand(const Options& options) {
  Status status = run(options);
  return status.ok() ? ExitStatus::kSuccess : fail(status.message());
}

}  // namespace ingot::tools
