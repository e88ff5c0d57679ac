/*!
 * \file launches.cc
 * \brief Turns a graph of scheduled kernels into a plan's launches, and their code.
 */
#include "compiler/launches.h"

#include "codegen/cpu/kernel_emitter.h"
#include "compiler/memory_plan.h"
#include "llvm/ADT/StringSet.h"

namespace ingot {
namespace {

using namespace mlir;
using codegen::cpu::EmittedKernel;

/*! \brief Equal for kernels that compute the same thing from their operands, in the same way. */
std::vector<const void*> structureOf(gk::KernelOp kernel) {
  std::vector<const void*> key = {kernel.getSchedulesAttr().getAsOpaquePointer()};
  DenseMap<Value, size_t> positions;
  auto define = [&](ValueRange values) {
    for (Value value : values) {
      positions[value] = key.size();
      key.push_back(value.getType().getAsOpaquePointer());
    }
  };
  define(kernel.getBody()->getArguments());
  for (Operation& op : *kernel.getBody()) {
    key.insert(key.end(),
               {op.getName().getAsOpaquePointer(), op.getAttrDictionary().getAsOpaquePointer()});
    for (Value operand : op.getOperands()) {
      key.push_back(
          reinterpret_cast<const void*>(positions[operand]));  // NOLINT(performance-no-int-to-ptr)
    }
    define(op.getResults());
  }
  return key;
}

gk::Expr totalBytes(ValueRange values) {
  gk::Expr total;
  for (Value value : values) total = total + gk::byteCount(value);
  return total;
}

std::vector<std::string> sourceOps(gk::KernelOp kernel) {
  std::vector<std::string> names;
  llvm::StringSet<> seen;
  auto add = [&](const std::string& name) {
    if (seen.insert(name).second) names.push_back(name);
  };
  for (Operation& op : kernel.getBody()->without_terminator()) {
    if (isa<gk::ConstantOp>(op)) continue;
    // An op that stands for several, as a fused multiply-add does, has all of their names.
    op.getLoc()->walk([&](Location loc) {
      if (auto name = dyn_cast<NameLoc>(loc)) add(name.getName().str());
      return WalkResult::advance();
    });
    add(gk::sourceName(&op));
  }
  return names;
}

}  // namespace

FailureOr<KernelCode> planLaunches(func::FuncOp graph, const gk::Target& target,
                                   runtime::Plan& plan, SizeProgram& sizes) {
  KernelCode code{ModuleOp::create(graph.getLoc())};
  MemoryPlanner memory(graph, plan, sizes);
  std::map<std::vector<const void*>, EmittedKernel> known;
  for (gk::KernelOp kernel : graph.getOps<gk::KernelOp>()) {
    auto schedule = cast<gk::ScheduleAttr>(kernel.getSchedulesAttr()[0]);
    runtime::Launch launch{.name = "kernel" + std::to_string(plan.launches.size()),
                           .skeleton = stringifySkeleton(schedule.getSkeleton()).str(),
                           .ops = sourceOps(kernel)};
    auto [entry, isNew] = known.try_emplace(structureOf(kernel));
    if (isNew) {
      FailureOr<EmittedKernel> fresh =
          codegen::cpu::emitKernel(kernel, launch.name, plan.symbols, target, *code.module);
      if (failed(fresh)) return failure();
      entry->second = std::move(*fresh);
    }
    const EmittedKernel& emitted = entry->second;
    for (const EmittedKernel::Phase& phase : emitted.phases) {
      launch.phases.push_back({.tasks = sizes(phase.tasks)});
      code.entries.push_back(phase.function);
    }
    launch.buffers = memory.place(kernel, emitted.sharedBytes);
    launch.scratchBytes = sizes(emitted.scratchBytes);
    launch.bytesRead = sizes(totalBytes(kernel.getOperands()));
    launch.bytesWritten = sizes(totalBytes(kernel.getResults()));
    launch.operations = sizes(emitted.operations);
    launch.predictedMicros = kernel.getMicrosAttr().getValueAsDouble();
    plan.launches.push_back(std::move(launch));
  }
  return code;
}

}  // namespace ingot
