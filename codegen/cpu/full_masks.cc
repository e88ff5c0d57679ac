/*!
 * \file full_masks.cc
 * \brief Keeps masked loads and stores quick on a processor that has none.
 */
#include "codegen/cpu/full_masks.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace ingot::codegen::cpu {
namespace {

using namespace llvm;

bool isLoad(const IntrinsicInst& call) { return call.getIntrinsicID() == Intrinsic::masked_load; }

/*! \brief Null for any other intrinsic. */
Value* maskOf(const IntrinsicInst& call) {
  if (isLoad(call)) return call.getArgOperand(1);
  return call.getIntrinsicID() == Intrinsic::masked_store ? call.getArgOperand(2) : nullptr;
}

void bypass(IntrinsicInst* access) {
  IRBuilder<> builder(access);
  Instruction* whole = nullptr;
  Instruction* partial = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateAndReduce(maskOf(*access)), access->getIterator(),
                                &whole, &partial);
  BasicBlock* after = access->getParent();
  access->moveBefore(partial->getIterator());
  builder.SetInsertPoint(whole);
  if (!isLoad(*access)) {
    builder.CreateAlignedStore(access->getArgOperand(0), access->getArgOperand(1),
                               access->getParamAlign(1).valueOrOne());
    return;
  }
  Value* plain = builder.CreateAlignedLoad(access->getType(), access->getArgOperand(0),
                                           access->getParamAlign(0).valueOrOne());
  PHINode* either = PHINode::Create(access->getType(), 2, "", after->begin());
  access->replaceAllUsesWith(either);
  either->addIncoming(plain, whole->getParent());
  either->addIncoming(access, partial->getParent());
}

}  // namespace

void bypassFullMasks(Function& function) {
  SmallVector<IntrinsicInst*> accesses;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (call && maskOf(*call) && !isa<Constant>(maskOf(*call))) accesses.push_back(call);
  }
  for_each(accesses, bypass);
}

}  // namespace ingot::codegen::cpu
