/*!
 * \file grid_entry.cc
 * \brief The entry of a launch, where each block finds the member whose range it is in.
 */
#include "codegen/common/memory.h"
#include "codegen/gpu/kernel_emitter.h"
#include "codegen/gpu/threads.h"
#include "dialects/kernel/grid.h"

namespace ingot::codegen::gpu {
namespace {

using namespace mlir;

class Dispatcher {
 public:
  Dispatcher(Ir& b, Value parameters, int64_t members)
      : b_(b), words_{parameters, b.getI64Type()}, block_(blockIndex(b)), members_(members) {}

  /*! \brief Halves the runs until one is left. They start at that member and its parameters. */
  void dispatch(ArrayRef<MemberRun> runs, int64_t member, int64_t word) {
    if (runs.size() == 1) return call(runs.front(), member, word);
    ArrayRef<MemberRun> lower = runs.take_front(runs.size() / 2);
    int64_t nextMember = member;
    int64_t nextWord = word;
    for (const MemberRun& run : lower) {
      nextMember += run.members;
      nextWord += run.members * run.words;
    }
    b_.when(
        b_.less(block_, firstBlockOf(b_.index(nextMember))), [&] { dispatch(lower, member, word); },
        [&] { dispatch(runs.drop_front(lower.size()), nextMember, nextWord); });
  }

 private:
  Value firstBlockOf(Value member) {
    if (constantOf(member) == 0) return member;
    return b_.resize(words_.at(b_, b_.add(member, 1)).load(b_, 0), b_.indexType());
  }

  void call(const MemberRun& run, int64_t first, int64_t word) {
    // The last member that starts at or before the block. Those without blocks come before it.
    Value member = b_.index(first);
    for (int64_t left = run.members; left > 1; left -= left / 2) {
      Value middle = b_.add(member, left / 2);
      member = b_.select(b_.less(block_, firstBlockOf(middle)), member, middle);
    }
    Value own = b_.add(b_.mul(b_.sub(member, first), run.words), 1 + members_ + word);
    Value error = LLVM::IntToPtrOp::create(b_, b_.getType<LLVM::LLVMPointerType>(kGlobalMemory),
                                           words_.load(b_, 0));
    LLVM::CallOp::create(
        b_, TypeRange(), run.function,
        ValueRange{words_.at(b_, own).address, b_.sub(block_, firstBlockOf(member)), error});
  }

  Ir& b_;
  Pointer words_;
  Value block_;
  int64_t members_;
};

}  // namespace

void emitGridEntry(StringRef name, ArrayRef<MemberRun> runs, const gk::Target& target,
                   ModuleOp module) {
  int64_t members = 0;
  int64_t words = 1;
  for (const MemberRun& run : runs) {
    members += run.members;
    words += run.members * (1 + run.words);
  }
  Ir b(module.getContext(), target);
  b.setIndexType(b.getI32Type());
  b.setInsertionPointToEnd(module.getBody());
  auto entry =
      LLVM::LLVMFuncOp::create(b, name,
                               LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                                           {b.getType<LLVM::LLVMPointerType>()}));
  entry->setAttr("nvvm.kernel", b.getUnitAttr());
  entry->setAttr("nvvm.maxntid", b.getDenseI32ArrayAttr({gk::kBlockThreads}));
  entry.setArgAttr(0, "llvm.byval", TypeAttr::get(LLVM::LLVMArrayType::get(b.getI64Type(), words)));
  entry.setArgAttr(0, "llvm.align", b.getI64IntegerAttr(8));
  b.setInsertionPointToEnd(entry.addEntryBlock(b));
  Dispatcher(b, entry.getArgument(0), members).dispatch(runs, 0, 0);
  LLVM::ReturnOp::create(b, ValueRange());
}

}  // namespace ingot::codegen::gpu
