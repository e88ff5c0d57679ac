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
  auto idsOf = [&](llvm::ArrayRef<gk::Expr> values) {
    std::vector<runtime::SizeId> ids;
    for (const gk::Expr& value : values) ids.push_back(sizes(value));
    return ids;
  };
  // The runtime lists the same routines, after `kNone`.
  launch.routine = static_cast<runtime::Routine>(1 + static_cast<int>(*kernel.getRoutine()));
  auto describeTensors = [&](mlir::Operation* call) {
    for (mlir::Value tensor : llvm::concat<mlir::Value>(call->getOperands(), call->getResults())) {
      runtime::TensorSpec& spec = launch.call.tensors.emplace_back("", dtypeOf(tensor));
      spec.shape = idsOf(gk::shapeOf(tensor));
    }
  };
  if (gk::CollectiveOp call = gk::asCollective(kernel)) {
    auto parts = [&](gk::SizesAttr counts) {
      return counts ? idsOf(counts.getValues()) : std::vector<runtime::SizeId>();
    };
    launch.call.exchange = {
        static_cast<uint32_t>(call.getAxis()),
        static_cast<runtime::Combiner>(call.getCombiner().value_or(gk::Combiner::Sum)),
        call.getPending(), parts(call.getSentAttr()), parts(call.getReceivedAttr())};
    return describeTensors(call);
  }
  gk::RoutineOp call = gk::asRoutine(kernel);
  if (call && call.getRoutine() != gk::Routine::Attention) {
    launch.call.setting = call.getDescending() ? 1 : 0;
    launch.call.complaint =
        gk::sourceName(call) + ": " + call.getComplaint().value_or("a size is negative").str();
    return describeTensors(call);
  }
  launch.factorType = dtypeOf(kernel.getOperand(0));
  launch.resultType = dtypeOf(kernel.getResult(0));
  launch.members.front().sizes =
      idsOf((call ? call.getSizesAttr() : kernel.getGeometryAttr()).getValues());
}

}  // namespace ingot
