/*!
 * \file memory_plan.cc
 * \brief Gives every tensor between kernels a buffer, reusing those of tensors that are dead.
 */
#include "compiler/memory_plan.h"

#include "dialects/kernel/target.h"
#include "dialects/routines.h"
#include "runtime/abi.h"

namespace ingot {

using namespace mlir;
using runtime::BufferRef;

MemoryPlanner::MemoryPlanner(func::FuncOp graph, runtime::Plan& plan, SizeProgram& sizes)
    : plan_(plan), sizes_(sizes) {
  auto inputs = static_cast<uint32_t>(plan.inputs.size());
  for (BlockArgument argument : graph.getArguments()) {
    uint32_t number = argument.getArgNumber();
    homes_[argument] = number < inputs ? BufferRef{BufferRef::Space::kInput, number}
                                       : BufferRef{BufferRef::Space::kWeight, number - inputs};
  }
  for (OpOperand& output : graph.front().getTerminator()->getOpOperands()) {
    std::optional<unsigned> input = gk::updatedInput(graph, output.getOperandNumber());
    homes_[output.get()] = input ? BufferRef{BufferRef::Space::kInput, *input}
                                 : BufferRef{BufferRef::Space::kOutput, output.getOperandNumber()};
  }
}

BufferRef MemoryPlanner::acquire(const gk::Expr& bytes) {
  int64_t wanted = bytes.assuming(gk::kAssumedSize);
  uint32_t slot = plan_.workspace.size();
  if (free_.empty()) {
    plan_.workspace.emplace_back();
    slotBytes_.push_back(0);
  } else {
    // The smallest that is large enough, or else the one that has to grow least.
    auto best = free_.lower_bound(wanted);
    if (best == free_.end()) --best;
    slot = best->second;
    free_.erase(best);
  }
  slotBytes_[slot] = std::max(slotBytes_[slot], wanted);
  std::vector<runtime::SizeId>& tenants = plan_.workspace[slot].bytes;
  if (runtime::SizeId id = sizes_(bytes); !llvm::is_contained(tenants, id)) tenants.push_back(id);
  return {BufferRef::Space::kWorkspace, slot};
}

void MemoryPlanner::finishLaunch() {
  // The next round of a loop reads again what was made before it.
  if (openLoops_ > 0) return;
  for (BufferRef buffer : std::exchange(dying_, {})) {
    if (buffer.index >= firstShared_) free_.emplace(slotBytes_[buffer.index], buffer.index);
  }
}

void MemoryPlanner::placeBucket(gk::KernelOp allReduce) {
  // Only the last operand may have a dynamic size.
  SmallVector<uint64_t> offsets = {0};
  for (Value operand : allReduce.getOperands().drop_back()) {
    offsets.push_back(
        llvm::alignTo(offsets.back() + gk::byteCount(operand).constantPart(), abi::kAlignment));
  }
  BufferRef slot =
      acquire(gk::byteCount(allReduce.getOperands().back()) + static_cast<int64_t>(offsets.back()));
  sharers_[slot.index] = offsets.size();
  for (auto [operand, offset] : llvm::zip(allReduce.getOperands(), offsets)) {
    homes_[operand] = {slot.space, slot.index, offset};
    usesLeft_[operand] = 2;
  }
}

void MemoryPlanner::placeResult(OpResult result) {
  if (homes_.contains(result)) return;
  auto kernel = cast<gk::KernelOp>(result.getOwner());
  auto isKernelOf = [](Operation* op, gk::Routine routine) {
    auto call = dyn_cast<gk::KernelOp>(op);
    return call && call.getRoutine() == routine;
  };
  if (result.hasOneUse() && isKernelOf(*result.user_begin(), gk::Routine::AllReduce))
    return placeBucket(cast<gk::KernelOp>(*result.user_begin()));
  bool mayStay = isKernelOf(kernel, gk::Routine::Reinterpret) ||
                 isKernelOf(kernel, gk::Routine::AllReduce) ||
                 isKernelOf(kernel, gk::Routine::Wait);
  Value source = mayStay ? kernel.getOperand(result.getResultNumber()) : Value();
  bool stays = source && source.hasOneUse() && usesLeft_.erase(source);
  BufferRef home = stays ? homes_[source] : acquire(gk::byteCount(result));
  homes_[result] = home;
  usesLeft_[result] = result.getNumUses() + 1;  // Storing it is a use too.
}

std::vector<BufferRef> MemoryPlanner::place(gk::KernelOp kernel, const gk::Expr& sharedBytes) {
  std::vector<BufferRef> buffers;
  for (Value operand : kernel.getOperands()) buffers.push_back(homes_[operand]);
  for (OpResult result : kernel.getResults()) {
    placeResult(result);
    buffers.push_back(homes_[result]);
  }
  if (sharedBytes != 0) {
    buffers.push_back(acquire(sharedBytes));
    dying_.push_back(buffers.back());
  }
  for (Value value : llvm::concat<Value>(kernel.getOperands(), kernel.getResults())) {
    auto left = usesLeft_.find(value);
    if (left == usesLeft_.end() || --left->second > 0) continue;
    unsigned& sharers = sharers_[homes_[value].index];
    if (sharers > 0) --sharers;
    if (sharers == 0) dying_.push_back(homes_[value]);
  }
  if (gk::isRoutine(kernel, gk::Routine::Repeat)) --openLoops_;
  if (gk::isRoutine(kernel, gk::Routine::While)) ++openLoops_;
  if (gk::isRoutine(kernel, gk::Routine::Measure)) {
    free_.clear();
    firstShared_ = plan_.workspace.size();
  }
  return buffers;
}

}  // namespace ingot
