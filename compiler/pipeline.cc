/*!
 * \file pipeline.cc
 * \brief Takes a graph through every stage of the compiler.
 */
#include "compiler/pipeline.h"

#include "compiler/import/diagnostics.h"
#include "compiler/launches.h"
#include "compiler/llvm_code.h"
#include "compiler/machine_code.h"
#include "compiler/progress.h"
#include "compiler/runtime_errors.h"
#include "compiler/signature.h"
#include "compiler/target.h"
#include "compiler/weights.h"
#include "dialects/mesh.h"
#include "expanders/merge_sort.h"
#include "expanders/sparse.h"
#include "llvm/Support/ProgramStack.h"
#include "passes/attention/passes.h"
#include "passes/expand/passes.h"
#include "passes/fusion/passes.h"
#include "passes/layout/passes.h"
#include "passes/library/passes.h"
#include "passes/shard/passes.h"
#include "passes/simplify/passes.h"
#include "passes/weights/separate.h"
#include "runtime/ranks/job.h"

namespace ingot {
namespace {

using namespace mlir;

template <typename Printable>
std::string printed(const Printable& object) {
  std::string text;
  llvm::raw_string_ostream(text) << object;
  return text;
}

template <typename Op>
bool has(func::FuncOp graph) {
  return !graph.getOps<Op>().empty();
}

template <typename... Passes>
LogicalResult runOn(func::FuncOp graph, Passes... passes) {
  auto manager = PassManager::on<func::FuncOp>(graph->getContext());
  (manager.addPass(std::move(passes)), ...);
  return manager.run(graph);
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
    if (failed(simplify(options))) return failure();
    if (last == Stage::kGk) return success();
    preparation = passes::separateWeights(*graph, target);
    // A kernel's body is traced and emitted by recursion, with about 2 kB of stack for each op.
    constexpr size_t kShallowOps = 100;
    constexpr unsigned kStackBytes = 16 << 20;
    auto rest = [&] { return runKernelStages(options, last); };
    if (llvm::hasNItemsOrLess(graph->front(), kShallowOps)) return rest();
    return llvm::runOnNewStack(kStackBytes, function_ref<LogicalResult()>(rest));
  }

  LogicalResult simplify(const CompileOptions& options) {
    if (failed(chooseLayout(*graph, target)) || failed(run(passes::createExpandPass())) ||
        failed(describeSignature(*graph, plan, sizes)) ||
        failed(lowerPrecision(*graph, options.precision)) ||
        failed(run(passes::createSimplifyPass()))) {
      return failure();
    }
    if ((*graph)->hasAttr(gk::kMeshAttr)) {
      passes::ShardPassOptions sharding{rankOf(options), options.fusion == Fusion::kAll};
      if (failed(run(passes::createShardPass(target, sharding), passes::createSimplifyPass())))
        return failure();
      describeShares(*graph, plan, sizes);
    }
    for (gk::GatherOp gather : graph->getOps<gk::GatherOp>())
      gather->removeDiscardableAttr(gk::kBatchesAttr);
    if (has<gk::MatMulOp>(*graph) && has<gk::ExpOp>(*graph) && failed(findAttention(options)))
      return failure();
    auto isOfIntegers = [](gk::MatMulOp product) { return gk::isInteger(gk::elementOf(product)); };
    if (target.has("avx2") && llvm::any_of(graph->getOps<gk::MatMulOp>(), isOfIntegers) &&
        failed(run(passes::createMultiplyBytesPass(), passes::createSimplifyPass()))) {
      return failure();
    }
    auto hasVector = [](gk::MatMulOp product) {
      return llvm::is_contained(product.getType().getShape().drop_front(), 1);
    };
    if (!target.isGpu() && options.fusion != Fusion::kNone &&
        llvm::any_of(graph->getOps<gk::MatMulOp>(), hasVector) &&
        failed(run(passes::createSumVectorProductsPass(), passes::createSimplifyPass()))) {
      return failure();
    }
    if (target.isGpu() && has<gk::RoutineOp>(*graph)) {
      graph->walk(expanders::expandSparseProduct);
      graph->walk(expanders::expandOrdering);
      if (failed(run(passes::createSimplifyPass()))) return failure();
    }
    return run(passes::createContractPass());
  }

  LogicalResult findAttention(const CompileOptions& options) {
    if (!target.isGpu())
      return run(passes::createFindAttentionPass(), passes::createSimplifyPass());
    if (options.fusion == Fusion::kNone) return success();
    return run(passes::createCallAttentionPass(), passes::createSimplifyPass());
  }

  LogicalResult runKernelStages(const CompileOptions& options, Stage last) {
    reportProgress("fusing", 0, 0);
    if (target.isGpu() && failed(run(passes::createCallLibrariesPass()))) return failure();
    if (has<gk::AttendOp>(*graph) && plan.measured.empty() &&
        failed(run(passes::createGrowCachesPass())))
      return failure();
    if ((has<gk::RoutineOp>(*graph) || has<gk::CollectiveOp>(*graph)) &&
        failed(run(passes::createCallRoutinesPass())))
      return failure();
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
    return runOn(*graph, std::move(passes)...);
  }

  FirstDiagnostic diagnostic;
  OwningOpRef<func::FuncOp> graph;
  OwningOpRef<func::FuncOp> preparation;  //!< Computes the weights; null if there are none.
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
  if (compilation.preparation) {
    if (llvm::Error error = fillWeights(*compilation.preparation, options.threads, plan))
      return error;
  }
  return std::move(plan);
}

llvm::Error restoreWeights(const gk::Target& target, func::FuncOp graph,
                           const CompileOptions& options, runtime::Plan& plan) {
  Compilation compilation(graph);
  compilation.target = target;
  if (failed(compilation.simplify(options))) return compilation.diagnostic.takeError();
  plan.fingerprint = compilation.plan.fingerprint;
  return fillWeights(*passes::separateWeights(*compilation.graph, target), options.threads, plan);
}

llvm::Expected<runtime::Plan> describeGraph(func::FuncOp graph) {
  Compilation compilation(graph);
  if (failed(compilation.run(passes::createExpandPass())) ||
      failed(describeSignature(*compilation.graph, compilation.plan, compilation.sizes))) {
    return compilation.diagnostic.takeError();
  }
  return std::move(compilation.plan);
}

int64_t rankOf(const CompileOptions& options) {
  return options.rank == -1 ? runtime::findJob().rank : options.rank;
}

LogicalResult chooseLayout(func::FuncOp graph, const gk::Target& target) {
  auto convolves = [](gk::CompositeOp op) { return op.getCallee() == "Conv"; };
  if (target.isGpu() || llvm::none_of(graph.getOps<gk::CompositeOp>(), convolves)) return success();
  return runOn(graph, passes::createChannelsLastPass(target));
}

LogicalResult lowerPrecision(func::FuncOp graph, Precision precision) {
  if (precision == Precision::kSource) return success();
  return runOn(graph, passes::createLowerPrecisionPass(
                          {precision == Precision::kFloat16 ? "float16" : "bfloat16"}));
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
  if (stage < Stage::kLlvm) {
    std::string text;
    llvm::raw_string_ostream out(text);
    compilation.graph->print(out, OpPrintingFlags().useLocalScope());
    return text + "\n";
  }
  LlvmCode code(compilation.target);
  if (failed(code.lower(*compilation.code->module))) return compilation.diagnostic.takeError();
  return stage == Stage::kAsm ? code.assembly() : printed(code.optimized());
}

}  // namespace ingot
