/*!
 * \file simulation.cc
 * \brief Rewrites the LLVM IR of GPU kernels so that the host can run it, one thread at a time.
 */
#include "codegen/gpu/lowering.h"
#include "codegen/gpu/threads.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/ReplaceConstant.h"
#include "runtime/abi.h"

namespace ingot::codegen::gpu {
namespace {

using namespace llvm;
using abi::Request;

class Instrumenter {
 public:
  explicit Instrumenter(Function& entry) : b_(&*entry.getEntryBlock().begin()), entry_(entry) {
    handler_ = b_.CreateLoad(b_.getPtrTy(), entry.getArg(1));
  }

  void run(GlobalVariable* shared) {
    SmallVector<Instruction*> original(make_pointer_range(instructions(entry_)));
    if (shared) {
      Value* own = b_.CreateIntToPtr(ask(Request::kSharedMemory), shared->getType());
      for (Instruction* instruction : original) instruction->replaceUsesOfWith(shared, own);
    }
    for (Instruction* instruction : original) {
      b_.SetInsertPoint(instruction);
      if (isa<LoadInst, StoreInst>(instruction)) {
        announce(*instruction);
      } else if (Value* answer = emulate(*instruction)) {
        if (Type* type = instruction->getType(); !type->isVoidTy())
          instruction->replaceAllUsesWith(fromWord(answer, type));
        instruction->eraseFromParent();
      }
    }
  }

 private:
  Value* toWord(Value* value) {
    if (!value) return b_.getInt64(0);
    if (value->getType()->isPointerTy()) return b_.CreatePtrToInt(value, b_.getInt64Ty());
    Type* bits = b_.getIntNTy(value->getType()->getScalarSizeInBits());
    return b_.CreateZExt(b_.CreateBitCast(value, bits), b_.getInt64Ty());
  }

  Value* fromWord(Value* word, Type* type) {
    if (auto* pair = dyn_cast<StructType>(type)) {
      // A shuffle also says whether its source was in range.
      Value* both = b_.CreateInsertValue(PoisonValue::get(pair), b_.getTrue(), 1);
      return b_.CreateInsertValue(both, fromWord(word, pair->getElementType(0)), 0);
    }
    return b_.CreateBitCast(b_.CreateTrunc(word, b_.getIntNTy(type->getScalarSizeInBits())), type);
  }

  Value* ask(Request request, Value* x = nullptr, Value* y = nullptr) {
    Type* word = b_.getInt64Ty();
    auto* type = FunctionType::get(word, {b_.getPtrTy(), b_.getInt32Ty(), word, word, word}, false);
    return b_.CreateCall(type, handler_,
                         {entry_.getArg(1), b_.getInt32(static_cast<uint32_t>(request)), toWord(x),
                          toWord(y), b_.getInt64(++sites_)});
  }

  void announce(Instruction& access) {
    unsigned space = getLoadStoreAddressSpace(&access);
    if (space != kGlobalMemory && space != kSharedMemory) return;
    bool stores = isa<StoreInst>(access);
    Request request = space == kGlobalMemory
                          ? (stores ? Request::kStoreGlobal : Request::kLoadGlobal)
                          : (stores ? Request::kStoreShared : Request::kLoadShared);
    ask(request, getLoadStorePointerOperand(&access),
        b_.getInt64(getLoadStoreType(&access)->getPrimitiveSizeInBits() / 8));
  }

  Value* emulate(Instruction& instruction) {
    Value* x = instruction.getNumOperands() > 0 ? instruction.getOperand(0) : nullptr;
    if (isa<FPTruncInst>(instruction) && instruction.getType()->isBFloatTy())
      return ask(Request::kToBFloat16, x);
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
        // clang-format off
      case Intrinsic::nvvm_read_ptx_sreg_tid_x: return ask(Request::kThread);
      case Intrinsic::nvvm_read_ptx_sreg_ctaid_x: return ask(Request::kBlock);
      case Intrinsic::nvvm_barrier_cta_sync_aligned_all: return ask(Request::kBarrier);
      case Intrinsic::nvvm_shfl_sync_bfly_i32:
      case Intrinsic::nvvm_shfl_sync_bfly_i32p: return ask(Request::kExchange, call->getOperand(1), call->getOperand(2));
      case Intrinsic::nvvm_vote_ballot_sync: return ask(Request::kBallot, call->getOperand(1));
      case Intrinsic::nvvm_ex2_approx_ftz: return ask(Request::kExp2, x);
      case Intrinsic::nvvm_rsqrt_approx_f: return ask(Request::kRsqrt, x);
      default: return nullptr;
        // clang-format on
    }
  }

  IRBuilder<> b_;
  Function& entry_;
  Value* handler_;
  uint64_t sites_ = 0;
};

}  // namespace

void instrumentForSimulator(Module& module) {
  GlobalVariable* shared = module.global_empty() ? nullptr : &*module.global_begin();
  if (shared) convertUsersOfConstantsToInstructions(shared);
  SmallVector<Function*> kernels;
  for (Function& function : module) {
    if (!function.isDeclaration()) kernels.push_back(&function);
  }
  Type* pointer = PointerType::get(module.getContext(), 0);
  auto* type = FunctionType::get(Type::getVoidTy(module.getContext()), {pointer, pointer}, false);
  for (Function* kernel : kernels) {
    Function* entry = Function::Create(type, GlobalValue::ExternalLinkage, "", module);
    entry->takeName(kernel);
    entry->splice(entry->begin(), kernel);
    kernel->getArg(0)->replaceAllUsesWith(entry->getArg(0));
    kernel->eraseFromParent();
    Instrumenter(*entry).run(shared);
  }
  if (shared) shared->eraseFromParent();
}

}  // namespace ingot::codegen::gpu
