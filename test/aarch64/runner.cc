/*!
 * \file runner.cc
 * \brief `runner FILE.ingot INPUTS OUTPUTS THREADS`: `ingot run` without the compiler.
 */
#include <cfenv>
#include <cstdio>
#include <string>
#include <vector>

#include "compiler/tensors/folder.h"
#include "compiler/tensors/npy.h"
#include "runtime/model.h"
#include "runtime/thread_pool.h"

namespace ingot {
namespace {

using namespace runtime;

/*! \brief Calls the model in a floating-point mode that it must neither use nor change. */
Status runInOtherMode(const Model& model, std::span<const TensorView> inputs,
                      std::span<const TensorView> outputs, int threads) {
  constexpr uint64_t kFlushToZero = 1 << 24;
  uint64_t before = kFlushToZero | FE_TOWARDZERO;
  uint64_t after = before;
  ThreadPool pool(threads);
#ifdef __aarch64__
  asm volatile("msr fpcr, %0" : : "r"(before) : "memory");
#endif
  Status ran = model.run(inputs, outputs, pool);
#ifdef __aarch64__
  asm volatile("mrs %0, fpcr" : "=r"(after) : : "memory");
#endif
  return after == before ? ran : failure("the call changed the floating-point mode");
}

Status run(const std::string& path, const std::string& from, const std::string& to, int threads) {
  Result<Model> model = Model::load(path);
  if (!model.ok()) return model.status();
  const Plan& plan = model->plan();
  std::vector<Tensor> tensors;
  for (const TensorSpec& spec : plan.inputs) {
    Result<Tensor> input = readNpy(tensorPath(from, spec.name));
    if (!input.ok()) return input.status();
    tensors.push_back(std::move(*input));
  }
  std::vector<TensorView> inputs = viewsOf(tensors);
  Result<Outputs> outputs = model->allocateOutputs(inputs);
  if (!outputs.ok()) return outputs.status();
  if (Status ran = runInOtherMode(*model, inputs, outputs->views, threads); !ran.ok()) return ran;

  std::vector<NamedTensor> files;
  for (size_t i = 0; i < plan.outputs.size(); ++i) {
    const TensorSpec& spec = plan.outputs[i];
    files.push_back({spec.name, outputs->views[i]});
    if (spec.updates >= 0) files.push_back({plan.inputs[spec.updates].name, outputs->views[i]});
  }
  return writeTensorFolder(to, files);
}

}  // namespace
}  // namespace ingot

int main(int argc, char** argv) {
  ingot::runtime::Status status =
      argc == 5 ? ingot::run(argv[1], argv[2], argv[3], std::stoi(argv[4]))
                : ingot::runtime::failure("usage: runner FILE.ingot INPUTS OUTPUTS THREADS");
  if (status.ok()) return 0;
  std::fprintf(stderr, "%s\n", status.message().c_str());
  return 1;
}
