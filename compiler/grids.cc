/*!
 * \file grids.cc
 * \brief Gives each launch for a GPU its grids, or the library routine that runs it.
 */
#include "compiler/grids.h"

#include "codegen/gpu/kernel_emitter.h"
#include "dialects/kernel/grid.h"
#include "dialects/routines.h"
#include "runtime/abi.h"

namespace ingot {

static_assert(gk::kBlockThreads == abi::kBlockThreads && gk::kAccessBytes == abi::kDeviceAlignment);

void GridPlanner::addGrids(runtime::Launch& launch, llvm::ArrayRef<const Code*> members) {
  for (size_t phase = 0;; ++phase) {
    // Members with one function stand together, so that its code is in the entry once.
    llvm::MapVector<std::pair<llvm::StringRef, int64_t>, llvm::SmallVector<uint32_t>> alike;
    runtime::Grid grid;
    for (auto [member, code] : llvm::enumerate(members)) {
      if (phase >= code->phases.size()) continue;
      int64_t words = std::ssize(code->sizes) + std::ssize(launch.buffersOf(member));
      alike[{code->phases[phase].function, words}].push_back(member);
      grid.sharedBytes = std::max(grid.sharedBytes, code->scratchBytes.constantPart());
    }
    if (alike.empty()) return;

    llvm::SmallVector<codegen::gpu::MemberRun> runs;
    decltype(entries_)::key_type key;
    for (const auto& [body, users] : alike) {
      llvm::append_range(grid.members, users);
      runs.push_back({body.first.str(), body.second, std::ssize(users)});
      key.emplace_back(runs.back().function, runs.back().words, runs.back().members);
    }
    auto [entry, isNew] = entries_.try_emplace(key, launch.name + "_" + std::to_string(phase));
    if (isNew) codegen::gpu::emitGridEntry(entry->second, runs, target_, module_);
    grid.function = entry->second;
    launch.grids.push_back(std::move(grid));
  }
}

void describeLibraryCall(gk::KernelOp kernel, runtime::Launch& launch, SizeProgram& sizes) {
  auto dtypeOf = [](mlir::Value tensor) {
    return *runtime::findDType(gk::dtypeName(gk::elementOf(tensor)));
  };
  // The runtime lists the same routines, after `kNone`.
  launch.routine = static_cast<runtime::Routine>(1 + static_cast<int>(*kernel.getRoutine()));
  if (gk::RoutineOp call = gk::asRoutine(kernel)) {
    launch.call.setting = call.getDescending() ? 1 : 0;
    launch.call.complaint =
        gk::sourceName(call) + ": " + call.getComplaint().value_or("a size is negative").str();
    for (mlir::Value tensor : llvm::concat<mlir::Value>(call->getOperands(), call->getResults())) {
      runtime::TensorSpec& spec = launch.call.tensors.emplace_back("", dtypeOf(tensor));
      for (const gk::Expr& extent : gk::shapeOf(tensor)) spec.shape.push_back(sizes(extent));
    }
    return;
  }
  launch.factorType = dtypeOf(kernel.getOperand(0));
  launch.resultType = dtypeOf(kernel.getResult(0));
  for (const gk::Expr& size : kernel.getGeometryAttr().getValues())
    launch.members.front().sizes.push_back(sizes(size));
}

}  // namespace ingot
