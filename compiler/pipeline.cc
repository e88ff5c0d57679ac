/*!
 * \file pipeline.cc
 * \brief Takes a graph through every stage of the compiler.
 */
#include "compiler/pipeline.h"

#include "compiler/import/diagnostics.h"
#include "compiler/launches.h"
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
    passes::FusePassOptions fusing{.merge = options.fusion != Fusion::kNone,
                                   .explain = options.explain};
    if (failed(run(passes::createFusePass(target, fusing), passes::createOrderUpdatesPass(),
                   passes::createSchedulePass(target)))) {
      return failure();
    }
    if (options.fusion == Fusion::kAll &&
        failed(run(passes::createFuseParallelPass(target, {.explain = options.explain})))) {
      return failure();
    }
    if (last == Stage::kKernels) return success();

    code.emplace(target,
                 target.isGpu() && options.device == Device::kCpu ? Device::kCuda : options.device);
    code->loadDialects(graph->getContext());
    FailureOr<KernelCode> kernels = planLaunches(*graph, target, plan, sizes);
    if (failed(kernels)) return failure();
    entries = std::move(kernels->entries);
    return success(code->lower(*kernels->module));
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
  std::vector<std::string> entries;
  std::optional<MachineCode> code;
};

}  // namespace

llvm::Expected<runtime::Plan> compile(func::FuncOp graph, const CompileOptions& options) {
  Compilation compilation(graph);
  if (llvm::Error error = compilation.advance(options, Stage::kAsm)) return error;
  if (llvm::Error error = compilation.code->addTo(compilation.plan, compilation.entries))
    return error;
  compilation.plan.tf32 = options.tf32;
  return std::move(compilation.plan);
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
  if (stage == Stage::kAsm) return compilation.code->assembly();
  if (stage == Stage::kLlvm) return printed(compilation.code->llvmIr());
  return printed(*compilation.graph->getOperation()) + "\n";
}

}  // namespace ingot
