/*!
 * \file trial.cc
 * \brief Draws data, calls a model on guarded buffers, and compares with the interpreter.
 */
#include "test/random/trial.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include <deque>

#include "compiler/check/check.h"
#include "compiler/reference/compare.h"
#include "compiler/target.h"
#include "llvm/Support/xxhash.h"
#include "runtime/thread_pool.h"
#include "test/interpreter/values.h"
#include "test/random/guarded_tensor.h"

namespace ingot::test {
namespace {

using mlir::func::FuncOp;
using runtime::DType;
using runtime::Tensor;
using runtime::TensorView;
using Kind = Verdict::Kind;

constexpr unsigned kTimeLimitSeconds = 120;

/*! \brief The data of a run. Whole numbers sum exactly, so that no lost term can hide. */
enum class Data : uint8_t { kSmooth, kSpecial, kWhole };
constexpr std::array<const char*, 3> kDataNames = {"smooth", "special", "whole"};

void setSpecial(const TensorView& tensor, int64_t position, Dice& dice) {
  DType type = reference::partOf(tensor.dtype);
  if (!reference::isFloat(type)) {
    reference::IntegerFormat format = reference::integerFormat(type);
    int64_t any = format.wrap(dice.bits());
    return setBits(tensor, position,
                   dice.pick({format.lowest(), format.highest(), format.wrap(-1), any, any}));
  }
  reference::FloatFormat format = reference::floatFormat(type);
  double any = std::exp2(dice.fraction() * 60 - 30);
  double size = dice.pick<double>(
      {NAN, INFINITY, INFINITY, 0, 0, format.largest, 5 * format.smallest(), any, any});
  setNumber(tensor, position, dice.percent(50) ? size : -size);
}

/*! \brief The data depends on the input's name and not its position, which minimising changes. */
Tensor drawInput(mlir::Value argument, llvm::StringRef name, const NamedSizes& sizes, Data data,
                 uint64_t seed) {
  Tensor tensor = std::move(
      *Tensor::allocate(reference::dtypeOf(argument), reference::shapeOf(argument, sizes)));
  TensorView view = tensor.view();
  int64_t count = countNumbers(view);
  Dice dice(seed ^ llvm::xxh3_64bits(name));
  int64_t limit = view.dtype == DType::kBool ? 2 : 0;
  bool isIndex = !name.split(kLimitMark).second.getAsInteger(10, limit);
  bool floats = reference::isFloat(reference::partOf(view.dtype));
  int64_t reach = floats ? 3 : 9;
  for (int64_t i = 0; i < count; ++i) {
    if (limit > 0) {
      setBits(view, i, dice.below(limit));
    } else if (floats && data != Data::kWhole) {
      setNumber(view, i, dice.fraction() * 4 - 2);
    } else {
      setNumber(view, i, dice.between(-reach, reach));
    }
  }
  if (data == Data::kSpecial && !isIndex && count > 0) {
    for (int64_t left = dice.below(std::min<int64_t>(count / 4, 24) + 2); left > 0; --left) {
      setSpecial(view, dice.below(count), dice);
    }
  }
  return tensor;
}

std::vector<Tensor> drawInputs(FuncOp graph, const NamedSizes& sizes, size_t run, uint64_t seed) {
  std::vector<Tensor> tensors;
  for (mlir::BlockArgument argument : graph.getArguments()) {
    tensors.push_back(drawInput(argument, gk::inputName(graph, argument.getArgNumber()), sizes,
                                static_cast<Data>((seed + run) % kDataNames.size()), seed));
  }
  return tensors;
}

/*! \brief One call of a model, in which every tensor is guarded. */
class GuardedCall {
 public:
  runtime::Status run(const runtime::Model& model, std::span<const TensorView> given, Dice& dice,
                      runtime::Executor& executor) {
    const runtime::Plan& plan = model.plan();
    auto shapes = model.outputShapes(given);
    if (!shapes.ok()) return shapes.status();
    auto allocate = [&](DType dtype, std::span<const int64_t> shape) {
      using enum GuardedTensor::Placement;
      return tensors_
          .emplace_back(dtype, runtime::Shape(shape.begin(), shape.end()),
                        dice.pick({kAtStart, kAtEnd, kAtEnd, kUnaligned}))
          .view();
    };
    std::vector<TensorView> inputs;
    for (const TensorView& source : given) {
      auto updates = [&](const runtime::TensorSpec& spec) {
        return spec.updates == std::ssize(inputs);
      };
      bool updated = llvm::any_of(plan.outputs, updates);
      inputs.push_back(allocate(source.dtype, source.shape));
      std::memcpy(inputs.back().data, source.data, source.bytes());
      if (!updated) tensors_.back().makeReadOnly();
    }
    for (auto [spec, shape] : llvm::zip_equal(plan.outputs, *shapes)) {
      outputs.push_back(spec.updates >= 0 ? inputs[spec.updates] : allocate(spec.dtype, shape));
    }
    return model.run(inputs, outputs, executor);
  }

  bool isIntact() const { return std::ranges::all_of(tensors_, &GuardedTensor::isIntact); }

  std::vector<TensorView> outputs;

 private:
  std::deque<GuardedTensor> tensors_;
};

bool haveSameBits(const TensorView& a, const TensorView& b) {
  return std::memcmp(a.data, b.data, a.bytes()) == 0;
}

Verdict tryCall(FuncOp graph, const runtime::Model& model, const CompileOptions& options,
                std::span<const TensorView> inputs, const NamedSizes& sizes, Dice& dice) {
  runtime::ThreadPool one(1);
  runtime::ThreadPool three(3);
  GuardedCall serial;
  GuardedCall parallel;
  runtime::Status ran = serial.run(model, inputs, dice, one);
  if (ran.ok()) ran = parallel.run(model, inputs, dice, three);
  if (!ran.ok()) return {.kind = Kind::kCallFailed, .message = ran.message()};
  if (!serial.isIntact() || !parallel.isIntact()) {
    // The kind of a fault on a guard page, which is what another placement would have given.
    return {.kind = Kind::kCrashed, .message = "the call wrote outside a tensor"};
  }

  auto comparison = reference::compare(graph.front(), inputs, serial.outputs, sizes, one);
  if (!comparison) {
    return {.kind = Kind::kCallFailed,
            .message = "only the interpreter failed: " + llvm::toString(comparison.takeError())};
  }
  if (const auto& mismatch = comparison->mismatch) {
    auto report = checkModel(graph, model, {.compile = options, .threads = 1}, inputs);
    return {
        .kind = Kind::kWrong,
        .message = llvm::formatv("result {0}: {1}\n{2}", mismatch->result, mismatch->text,
                                 report ? report->culprit : llvm::toString(report.takeError()))};
  }
  if (!llvm::equal(serial.outputs, parallel.outputs, haveSameBits)) {
    return {.kind = Kind::kUnstable, .message = "the bits at 1 and at 3 threads differ"};
  }
  auto idle = static_cast<double>(comparison->loose + comparison->nans);
  return {.telling = 1 - idle / std::max<int64_t>(comparison->elements, 1)};
}

Verdict tryHere(FuncOp graph, llvm::ArrayRef<NamedSizes> runs, uint64_t seed, Targets scope) {
  std::vector<std::vector<Tensor>> inputs;
  for (auto [run, sizes] : llvm::enumerate(runs))
    inputs.push_back(drawInputs(graph, sizes, run, seed));
  std::vector<CompileOptions> targets = {{}};
  if (__builtin_cpu_supports("x86-64-v3")) targets.push_back({.cpu = "x86-64-v3"});

  if (seed % 4 == 0) targets.back().fusion = Fusion::kNone;

  const char* gpu = std::getenv("INGOT_TEST_TARGET");
  targets.push_back(
      {.device = gpu && llvm::StringRef(gpu) == "cuda" ? Device::kCuda : Device::kCudaSim,
       .fusion = seed % 4 == 1 ? Fusion::kNone : Fusion::kAll});
  // For these two, even small graphs are worth unrolling and splitting.
  if (seed % 3 == 1) targets.back().machine = INGOT_INPUTS "/one_multiprocessor.json";
  if (seed % 3 == 2) targets.back().machine = INGOT_INPUTS "/free_launches.json";
  if (scope == Targets::kHost) targets.resize(1);
  Dice dice(seed);
  double telling = 0;
  for (const CompileOptions& options : targets) {
    std::string target = nameOf(static_cast<runtime::DeviceKind>(options.device)) +
                         (options.cpu.empty() ? "" : " " + options.cpu);
    if (options.fusion == Fusion::kNone) target += ", no fusion";
    // Tuning may choose any of the runners-up.
    bool isOdd = (seed + (&options - targets.data())) % 2 == 1;
    int64_t rank = isOdd && options.device == Device::kCpu ? dice.below(6) : 0;
    if (rank > 0) target += ", the schedules of rank " + std::to_string(rank);
    llvm::Expected<runtime::Plan> plan =
        compileFor(llvm::cantFail(describeTarget(options)), graph, options, rank);
    if (plan) plan->shareMicros = 0;  // Even the smallest launch is shared among threads.
    runtime::Result<runtime::Model> model =
        plan ? runtime::Model::create(std::move(*plan))
             : runtime::failure(llvm::toString(plan.takeError()));
    if (!model.ok())
      return {.kind = Kind::kNotCompiled, .message = target + ": " + model.message()};
    for (auto [run, sizes, tensors] : llvm::enumerate(runs, inputs)) {
      Verdict verdict = tryCall(graph, *model, options, runtime::viewsOf(tensors), sizes, dice);
      telling += verdict.telling;
      if (verdict.kind == Kind::kPassed) continue;
      std::string setting = target + ", " + kDataNames[(seed + run) % kDataNames.size()] + " data";
      for (const std::string& name : model->plan().symbols) {
        setting += ", " + name + " = " + std::to_string(sizes.at(name));
      }
      verdict.message = setting + ": " + verdict.message;
      return verdict;
    }
  }
  return {.telling = telling / static_cast<double>(targets.size() * runs.size())};
}

/*! \brief A verdict in memory that a child shares with its parent. */
struct SharedVerdict {
  Kind kind = Kind::kCrashed;
  double telling = 0;
  std::array<char, 4000> message = {};
};

}  // namespace

Verdict tryOnRanks(FuncOp graph, const NamedSizes& sizes, uint64_t seed, Device device) {
  CompileOptions options = {.device = device, .threads = 1};
  if (seed % 2 == 1 && device == Device::kCpu) options.machine = INGOT_INPUTS "/free_links.json";
  llvm::Expected<runtime::Model> model = compileModel(graph, options);
  if (!model) return {.kind = Kind::kNotCompiled, .message = llvm::toString(model.takeError())};
  Dice dice(seed);
  return tryCall(graph, *model, options, runtime::viewsOf(drawInputs(graph, sizes, 0, seed)), sizes,
                 dice);
}

Verdict tryGraph(FuncOp graph, llvm::ArrayRef<NamedSizes> runs, uint64_t seed, Targets targets) {
  void* memory = mmap(nullptr, sizeof(SharedVerdict), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) llvm::report_bad_alloc_error("cannot map a verdict");
  auto* shared = new (memory) SharedVerdict;
  pid_t child = fork();
  if (child < 0) llvm::reportFatalUsageError("cannot fork");
  if (child == 0) {
    alarm(kTimeLimitSeconds);
    rlimit noCore = {};
    setrlimit(RLIMIT_CORE, &noCore);
    Verdict verdict = tryHere(graph, runs, seed, targets);
    *shared = {verdict.kind, verdict.telling};
    verdict.message.copy(shared->message.data(), shared->message.size() - 1);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  Verdict verdict{shared->kind, shared->telling, shared->message.data()};
  munmap(memory, sizeof(SharedVerdict));
  if (verdict.kind == Kind::kCrashed && verdict.message.empty()) {
    verdict.message =
        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the process exited early";
  }
  return verdict;
}

}  // namespace ingot::test
