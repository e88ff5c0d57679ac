/*!
 * \file launches.cc
 * \brief Turns a graph of scheduled kernels into a plan's launches, and their code.
 */
#include "compiler/launches.h"

#include "compiler/code_library.h"
#include "compiler/grids.h"
#include "compiler/memory_plan.h"
#include "dialects/kernel/grid.h"
#include "dialects/kernel/launch.h"
#include "dialects/routines.h"

namespace ingot {
namespace {

using namespace mlir;
using codegen::EmittedKernel;
using gk::Expr;

runtime::Member describeMember(const Code& code, size_t firstBuffer, SizeProgram& sizes) {
  runtime::Member member{.firstBuffer = static_cast<uint32_t>(firstBuffer),
                         .scratchBytes = sizes(code.scratchBytes),
                         .microsPerElement = code.microsPerElement};
  for (const Expr& size : code.sizes) member.sizes.push_back(sizes(size));
  for (const EmittedKernel::Phase& phase : code.phases) {
    member.phases.push_back({.tasks = sizes(phase.tasks), .elements = sizes(phase.elements)});
  }
  return member;
}

}  // namespace

FailureOr<KernelCode> planLaunches(func::FuncOp graph, const gk::Target& target,
                                   runtime::Plan& plan, SizeProgram& sizes) {
  KernelCode result{ModuleOp::create(graph.getLoc())};
  MemoryPlanner memory(graph, plan, sizes);
  CodeLibrary library(graph, target, plan.symbols, *result.module);
  GridPlanner grids(target, *result.module);
  plan.shareMicros = 2 * target.wakeMicros;
  SmallVector<int64_t> loops;
  DenseMap<Operation*, int64_t> started;
  int64_t measured = 0;
  for (const gk::Launch& source : gk::launchesOf(graph)) {
    runtime::Launch launch{.name = "kernel" + std::to_string(plan.launches.size()),
                           .skeleton = source.skeleton().str(),
                           .ops = source.sourceOps(),
                           .bytesRead = sizes(source.bytesRead()),
                           .bytesWritten = sizes(source.bytesWritten()),
                           .predictedMicros = source.predictedMicros()};
    SmallVector<Expr> operations;
    SmallVector<const Code*> codes;
    for (size_t position = 0; position < source.members.size(); ++position) {
      gk::KernelOp kernel = source.members[position];
      std::string suffix = source.members.size() > 1 ? "_member" + std::to_string(position) : "";
      const Code* code = library.codeFor(kernel, launch.name + suffix);
      if (!code) return failure();
      for (const EmittedKernel::Phase& phase : code->phases)
        result.entries.push_back(phase.function);
      launch.members.push_back(describeMember(*code, launch.buffers.size(), sizes));
      llvm::append_range(launch.buffers, memory.place(kernel, code->sharedBytes));
      operations.push_back(code->operations);
      codes.push_back(code);
      if (kernel.getRoutine()) describeLibraryCall(kernel, launch, sizes);
      if (target.isGpu() && !kernel.getRoutine() &&
          std::ssize(code->sizes) + std::ssize(launch.buffersOf(position)) + 2 >
              gk::kMaxLaunchWords) {
        return kernel.emitOpError("has more tensors and sizes than the ")
               << gk::kMaxLaunchWords - 2 << " that a launch on a GPU can take";
      }
    }
    memory.finishLaunch();
    if (target.isGpu()) grids.addGrids(launch, codes);
    launch.operations = sizes(gk::sumOf(operations));
    // A `while` skips to the launch after its `repeat`, which goes back to the `while`.
    if (launch.routine == runtime::Routine::kWhile) loops.push_back(std::ssize(plan.launches));
    if (launch.routine == runtime::Routine::kRepeat) {
      launch.call.setting = loops.pop_back_val();
      plan.launches[launch.call.setting].call.setting = std::ssize(plan.launches) + 1;
    }
    if (launch.routine == runtime::Routine::kMeasure) {
      launch.call.setting = measured;
      measured += std::ssize(gk::namesMeasuredBy(source.members.front()));
    }
    if (launch.call.exchange.pending) started[source.members.front()] = std::ssize(plan.launches);
    if (gk::KernelOp first = source.members.front(); launch.routine == runtime::Routine::kWait)
      launch.call.setting = started.at(first.getOperand(0).getDefiningOp());
    plan.launches.push_back(std::move(launch));
  }
  return result;
}

}  // namespace ingot
