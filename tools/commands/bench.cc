/*!
 * \file bench.cc
 * \brief `ingot bench`: times each kernel, and the whole call, beside a plain copy.
 */
#include "compiler/check/inputs.h"
#include "runtime/thread_pool.h"
#include "tools/commands/bench_report.h"
#include "tools/commands/source.h"
#include "tools/measure/device_workload.h"

namespace ingot::tools {
namespace {

using runtime::Result;
using runtime::Status;

/*! \brief The time spent on all kernels together, and again on the whole call. */
constexpr double kBudgetMicros = 500e3;

/*! \brief The bytes of the inputs that a launch takes twice: to read them and to write them. */
int64_t bytesUpdated(std::span<void* const> buffers, std::span<const runtime::TensorView> inputs) {
  int64_t bytes = 0;
  for (const runtime::TensorView& input : inputs) {
    if (llvm::count(buffers, input.data) > 1) bytes += input.bytes();
  }
  return bytes;
}

Status timeKernels(measure::Workload& work, BenchReport& report) {
  Result<runtime::PreparedCall> call = work.prepare();
  if (!call.ok()) return call.status();
  // A kernel of several meets the caches as the others leave them, so they are timed in turn.
  bool several = report.plan.launches.size() > 1;
  Result<std::vector<double>> inTurn = std::vector<double>();
  if (several) inTurn = work.timeLaunchesInTurn(*call, kBudgetMicros);
  if (!inTurn.ok()) return inTurn.status();
  measure::Arena arena;
  for (auto [i, launch] : llvm::enumerate(report.plan.launches)) {
    int64_t read = call->size(launch.bytesRead);
    int64_t written = call->size(launch.bytesWritten);
    int64_t updated = std::min({bytesUpdated(call->buffers(i), work.inputs()), read, written});
    Result<measure::Traffic> traffic = arena.divide(read - updated, written - updated, updated);
    if (!traffic.ok()) return traffic.status();
    Result<measure::Timing> timing =
        work.timeLaunch(*call, i, *traffic, kBudgetMicros / report.plan.launches.size());
    if (!timing.ok()) return timing.status();
    if (several) timing->micros = (*inTurn)[i];
    report.kernels.push_back(
        {*timing, launch.predictedMicros, read + written, call->size(launch.operations)});
  }
  return {};
}

Status addCall(const Result<measure::Timing>& timing, const measure::Workload& work,
               BenchReport& report) {
  if (!timing.ok()) return timing.status();
  report.call = {.timing = *timing, .bytes = work.traffic().bytesMoved()};
  for (const Figures& kernel : report.kernels) {
    report.call.predictedMicros += kernel.predictedMicros;
    report.call.operations += kernel.operations;
  }
  return {};
}

Status timeOnDevice(const measure::Workload& work, runtime::gpu::Program& program,
                    BenchReport& report) {
  Result<runtime::PreparedCall> call = work.prepare();
  if (!call.ok()) return call.status();
  Result<measure::DeviceWorkload> device = measure::DeviceWorkload::upload(work, program);
  if (!device.ok()) return device.status();
  for (auto [i, launch] : llvm::enumerate(report.plan.launches)) {
    int64_t bytes = call->size(launch.bytesRead) + call->size(launch.bytesWritten);
    Result<measure::Timing> timing =
        device->time(i, bytes, kBudgetMicros / report.plan.launches.size());
    if (!timing.ok()) return timing.status();
    report.kernels.push_back(
        {*timing, launch.predictedMicros, bytes, call->size(launch.operations)});
  }
  Result<double> host = device->timeHost();
  if (!host.ok()) return host.status();
  report.hostMicros = *host;
  return addCall(device->time(std::nullopt, work.traffic().bytesMoved(), kBudgetMicros), work,
                 report);
}

Status timeModel(const runtime::Model& model, const Options& options, BenchReport& report) {
  llvm::Expected<std::vector<int64_t>> symbols = chooseSizes(model.plan(), runTimeSizes(options));
  if (!symbols) return Status(llvm::toString(symbols.takeError()));
  runtime::ThreadPool pool(options.threads);
  report.threads = pool.threads();
  report.symbols = *symbols;
  measure::Arena arena;
  Result<measure::Workload> work = measure::Workload::create(
      model, {*symbols, measure::findReadInputs(model.plan()), options.seed}, arena, pool);
  if (!work.ok()) return work.status();
  if (model.program()) return timeOnDevice(*work, *model.program(), report);
  Status timed = timeKernels(*work, report);
  return timed.ok() ? addCall(work->timeCall(kBudgetMicros), *work, report) : timed;
}

}  // namespace

ExitStatus benchCommand(const Options& options) {
  measure::Stopwatch watch;
  Result<runtime::Model> model = openModel(options);
  if (!model.ok()) return fail(model.message());
  if (model->plan().ranks() > 1)
    return fail(
        blame(options.graph, "the kernels of a sharded graph cannot be timed alone").message());
  BenchReport report{model->plan(), !isArtifact(options), watch.micros()};
  Status timed = timeModel(*model, options, report);
  if (!timed.ok()) return fail(blame(options.graph, timed.message()).message());
  (options.json ? printJson : printTable)(report, llvm::outs());
  return ExitStatus::kSuccess;
}

}  // namespace ingot::tools
