/*!
 * \file kernel_emitter.cc
 * \brief Emits a scheduled kernel as what one block does in each of its phases.
 */
#include "codegen/gpu/kernel_emitter.h"

#include "codegen/gpu/nest.h"
#include "codegen/gpu/threads.h"
#include "dialects/kernel/variants.h"

namespace ingot::codegen::gpu {
namespace {

using namespace mlir;
using gk::Expr;

/*! \brief What all nests of a kernel add to. */
struct KernelState {
  StringRef name;
  ArrayRef<std::string> symbols;
  ModuleOp module;
  bool hasSeveralNests = false;
  EmittedKernel emitted;
  SmallVector<LLVM::LLVMFuncOp> functions;
  Expr arrayUnits;
};

LLVM::LLVMFuncOp createFunction(Ir& b, ModuleOp module, StringRef name) {
  auto type = LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                          {b.getType<LLVM::LLVMPointerType>(), b.getI32Type(),
                                           b.getType<LLVM::LLVMPointerType>(kGlobalMemory)});
  b.setInsertionPointToEnd(module.getBody());
  auto function = LLVM::LLVMFuncOp::create(b, name, type, LLVM::Linkage::Internal);
  function.addEntryBlock(b);
  return function;
}

/*! \brief The shared memory of a block, whose size the launch gives. */
Value sharedMemoryOf(Ir& b, ModuleOp module) {
  auto global = dyn_cast<LLVM::GlobalOp>(module.getBody()->front());
  if (!global) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(module.getBody());
    global = LLVM::GlobalOp::create(b, LLVM::LLVMArrayType::get(b.getI8Type(), 0), false,
                                    LLVM::Linkage::External, "block_memory", Attribute(),
                                    gk::kAccessBytes, kSharedMemory);
  }
  return LLVM::AddressOfOp::create(b, global);
}

Arguments argumentsOf(Ir& b, mlir::Block& entry, ArrayRef<std::string> symbols) {
  auto word = [&b, &entry](size_t position) {
    Pointer words{entry.getArgument(0), b.getI64Type()};
    return words.at(b, b.index(static_cast<int64_t>(position))).load(b, 0);
  };
  Value error = entry.getArgument(2);
  return {
      .buffer = [=, &b](unsigned position) -> Value {
        return LLVM::IntToPtrOp::create(b, error.getType(), word(symbols.size() + position));
      },
      .size =
          [=, &b](StringRef name) {
            return b.resize(word(llvm::find(symbols, name) - symbols.begin()), b.indexType());
          },
      .errorWord = [=] { return error; },
  };
}

/*! \brief Whether 32 bits hold every index. A size used as a value need not be any tensor's. */
bool hasNarrowIndices(const gk::Space& space) {
  return space.narrow && llvm::all_of(space.nodes, [](const gk::Node& node) {
           return !node.value.getDefiningOp<gk::ExtentOp>() ||
                  llvm::isInt<32>(node.positions.front().asConstant().value_or(INT64_MAX));
         });
}

/*! \brief Nests and their variants share phases: the blocks of each follow those of the last.
 */
class KernelNest : public Nest {
 public:
  KernelNest(Ir& b, const gk::Space& space, const gk::Variant& variant, gk::KernelOp kernel,
             KernelState& state)
      : Nest(b, space, variant.schedule, kernel), runs_(variant.runs), state_(state) {}

  PhaseArray allocate(Type element, const Expr& count) override {
    Expr units = runs_ * ceilDiv(count * gk::bytesOf(element), gk::kAccessBytes);
    return {std::exchange(state_.arrayUnits, state_.arrayUnits + units), element};
  }

  void phase(const Expr& blocks, function_ref<void(Block&)> body) override {
    EmittedKernel& emitted = state_.emitted;
    size_t position = phases_++;
    if (position == emitted.phases.size()) {
      emitted.phases.push_back({(state_.name + "_block" + Twine(position)).str()});
      state_.functions.push_back(createFunction(b, state_.module, emitted.phases.back().function));
    }
    mlir::Block& entry = state_.functions[position].getBody().front();
    b.setInsertionPointToEnd(&entry);
    Arguments arguments = argumentsOf(b, entry, state_.symbols);
    Expr& total = emitted.phases[position].tasks;

    b.setIndexType(b.getI64Type());
    Evaluator outside(b, space, arguments);
    Value index = b.sub(b.resize(entry.getArgument(1), b.indexType(), false), outside.index(total));
    total = total + runs_ * blocks;
    Value isOwn = runs_ != 1 || (state_.hasSeveralNests && position == 0)
                      ? b.compare(Ir::Predicate::ult, index, outside.index(runs_ * blocks))
                      : Value();
    b.when(isOwn, [&] {
      if (hasNarrowIndices(space)) b.setIndexType(b.getI32Type());
      Evaluator eval(b, space, arguments);
      Block block{b,
                  eval,
                  space,
                  kernel,
                  b.resize(index, b.indexType()),
                  threadIndex(b),
                  sharedMemoryOf(b, state_.module)};
      body(block);
      emitted.scratchBytes = gk::max(emitted.scratchBytes, block.peakBytes);
    });
  }

 private:
  const Expr& runs_;
  KernelState& state_;
  size_t phases_ = 0;
};

}  // namespace

FailureOr<EmittedKernel> emitKernel(gk::KernelOp kernel, ArrayRef<gk::Space> spaces, StringRef name,
                                    ArrayRef<std::string> symbols, const gk::Target& target,
                                    ModuleOp module) {
  // In the order of gk::Skeleton.
  static constexpr std::array kSkeletons = {emitLoop,      emitTranspose,   emitReduction,
                                            emitReduction, emitContraction, emitScan,
                                            emitScatter,   emitReduction};
  FailureOr<SmallVector<gk::Schedule, 1>> schedules = schedulesOf(kernel, spaces);
  if (failed(schedules)) return failure();
  Ir b(kernel.getContext(), target);
  KernelState state{name, symbols, module, spaces.size() > 1};
  for (auto [given, schedule] : llvm::zip(spaces, *schedules)) {
    if (given.countOver(given.dimsThatAre(false)) == 0) continue;
    bool flat = schedule.skeleton == gk::Skeleton::Loop && gk::LoopGrid(given, schedule).flat;
    gk::Space space = flat ? gk::flatten(given) : given;
    for (const gk::Variant& variant : gk::variantsOf(space, schedule)) {
      KernelNest nest(b, space, variant, kernel, state);
      kSkeletons[static_cast<size_t>(schedule.skeleton)](nest);
    }
  }
  for (LLVM::LLVMFuncOp function : state.functions) {
    b.setInsertionPointToEnd(&function.getBody().front());
    LLVM::ReturnOp::create(b, ValueRange());
  }
  state.emitted.sharedBytes = state.arrayUnits * gk::kAccessBytes;
  return state.emitted;
}

}  // namespace ingot::codegen::gpu
