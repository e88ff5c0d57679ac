/*!
 * \file pipeline.cc
 * \brief Takes a graph through every stage of the compiler.
 */
#include "compiler/pipeline.h"

#include "compiler/import/diagnostics.h"
#include "compiler/launches.h"
#include "compiler/llvm_code.h"
#include "compiler/machine_code.h"
#include "compiler/runtime_errors.h"
#include "compiler/signature.h"
#include "compiler/target.h"
#include "llvm/Support/ProgramStack.h"
#include "passes/expand/passes.h"
#include "passes/fusion/passes.h"
#include "passes/library/passes.h"
#include "passes/simplify/passes.h"

namespace ingot {
namespace {

using namespace mlir;

template <typename Printable>
std::string printed(const Printable& object) {
  std::string text;
  llvm::raw_string_ostream(text) << object;
  return text;
}

/*! \brief A copy of a graph on its way down, and the plan so far. */
struct Compilation {
  explicit Compilation(func::FuncOp source)
      : diagnostic(source.getContext()), graph(source.clone()) {}

  /*! \brief Runs every stage up to `last`. Machine code is left to the caller. */
  llvm::Error advance(const CompileOptions& options, Stage last) {
    if (llvm::Error error = describeTarget(options).moveInto(target)) return error;
    return failed(runStages(options, last)) ? diagnostic.takeError() : llvm::Error::success();
  }

  LogicalResult runStages(const CompileOptions& options, Stage last) {
    if (failed(run(passes::createExpandPass())) || failed(describeSignature(*graph, plan, sizes)) ||
        failed(run(passes::createSimplifyPass(), passes::createContractPass()))) {
      return failure();
    }
    if (last == Stage::kGk) return success();
    // A kernel's body is traced and emitted by recursion, with about 2 kB of stack for each op.
    constexpr size_t kShallowOps = 100;
    constexpr unsigned kStackBytes = 16 << 20;
    auto rest = [&] { return runKernelStages(options, last); };
    if (llvm::hasNItemsOrLess(graph->front(), kShallowOps)) return rest();
    return llvm::runOnNewStack(kStackBytes, function_ref<LogicalResult()>(rest));
  }

  LogicalResult runKernelStages(const CompileOptions& options, Stage last) {
    if (target.isGpu() && failed(run(passes::createCallLibrariesPass()))) return failure();
    passes::FusePassOptions fusing{.merge = options.fusion != Fusion::kNone, .explain = explains};
    if (failed(run(passes::createFusePass(target, fusing), passes::createOrderUpdatesPass(),
                   passes::createSchedulePass(target, scheduling)))) {
      return failure();
    }
    if (options.fusion == Fusion::kAll &&
        failed(run(passes::createFuseParallelPass(target, {.explain = explains})))) {
      return failure();
    }
    if (last == Stage::kKernels) return success();

    loadCodeDialects(target, graph->getContext());
    code = planLaunches(*graph, target, plan, sizes);
    return code;
  }

  template <typename... Passes>
  LogicalResult run(Passes... passes) {
    auto manager = PassManager::on<func::FuncOp>(graph->getContext());
    (manager.addPass(std::move(passes)), ...);
    return manager.run(*graph);
  }

  FirstDiagnostic diagnostic;
  OwningOpRef<func::FuncOp> graph;
  gk::Target target;
  runtime::Plan plan;
  SizeProgram sizes{plan};
  FailureOr<KernelCode> code;
  bool explains = false;
  passes::SchedulePassOptions scheduling;
};

}  // namespace

llvm::Expected<runtime::Plan> compile(func::FuncOp graph, const CompileOptions& options) {
  llvm::Expected<gk::Target> target = describeTarget(options);
  if (!target) return target.takeError();
  return compileFor(*target, graph, options);
}

llvm::Expected<runtime::Plan> compileFor(const gk::Target& target, func::FuncOp graph,
                                         const CompileOptions& options, ArrayRef<int64_t> ranks) {
  Compilation compilation(graph);
  compilation.target = target;
  compilation.scheduling.ranks.assign(ranks.begin(), ranks.end());
  runtime::Plan& plan = compilation.plan;
  plan.tf32 = options.tf32;
  if (target.isGpu()) {
    plan.device = options.device == Device::kCudaSim ? runtime::DeviceKind::kCudaSim
                                                     : runtime::DeviceKind::kCuda;
  }
  if (failed(compilation.runStages(options, Stage::kAsm)) ||
      failed(addMachineCode(*compilation.code, target, options.threads, plan))) {
    return compilation.diagnostic.takeError();
  }
  return std::move(plan);
}

llvm::Expected<OwningOpRef<func::FuncOp>> lowerWithReasons(func::FuncOp graph,
                                                           const CompileOptions& options) {
  Compilation compilation(graph);
  compilation.explains = true;
  if (llvm::Error error = compilation.advance(options, Stage::kKernels)) return error;
  return std::move(compilation.graph);
}

llvm::Expected<OwningOpRef<func::FuncOp>> lower(func::FuncOp graph, const CompileOptions& options,
                                                Stage stage) {
  Compilation compilation(graph);
  if (llvm::Error error = compilation.advance(options, stage)) return error;
  return std::move(compilation.graph);
}

llvm::Expected<runtime::Model> compileModel(func::FuncOp graph, const CompileOptions& options) {
  llvm::Expected<runtime::Plan> plan = compile(graph, options);
  if (!plan) return plan.takeError();
  return toExpected(runtime::Model::create(std::move(*plan)));
}

llvm::Expected<std::string> emit(func::FuncOp graph, const CompileOptions& options, Stage stage) {
  Compilation compilation(graph);
  if (llvm::Error error = compilation.advance(options, stage)) return error;
  if (stage < Stage::kLlvm) return printed(*compilation.graph->getOperation()) + "\n";
  LlvmCode code(compilation.target);
  if (failed(code.lower(*compilation.code->module))) return compilation.diagnostic.takeError();
  return stage == Stage::kAsm ? code.assembly() : printed(code.optimized());
}

}  // namespace ingot
