/*!
 * \file kernel_emitter.cc
 * \brief Emits a scheduled kernel as one function for each of its phases.
 */
#include "codegen/cpu/kernel_emitter.h"

#include "codegen/cpu/nest.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "runtime/abi.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;
using gk::Expr;

/*! \brief What all nests of a kernel add to. */
struct KernelState {
  gk::KernelOp kernel;
  StringRef name;
  ArrayRef<std::string> symbols;
  ModuleOp module;
  EmittedKernel emitted;
  SmallVector<LLVM::LLVMFuncOp> functions;
  Arena shared;
};

LLVM::LLVMFuncOp createEntry(Ir& b, ModuleOp module, StringRef name) {
  Type pointer = b.getType<LLVM::LLVMPointerType>();
  auto type = LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                          {pointer, b.getI64Type(), b.getI64Type(), pointer});
  b.setInsertionPointToEnd(module.getBody());
  auto function = LLVM::LLVMFuncOp::create(b, name, type);
  function.addEntryBlock(b);
  return function;
}

Arguments argumentsOf(Ir& b, Value call, ArrayRef<std::string> symbols) {
  auto element = [&b](Value array, Type type, size_t position) {
    return Pointer{array, type}.at(b, b.index(static_cast<int64_t>(position))).load(b, 0);
  };
  auto field = [=](size_t offset) { return element(call, call.getType(), offset / sizeof(void*)); };
  return {
      .buffer =
          [=](unsigned position) {
            return element(field(offsetof(abi::Call, buffers)), call.getType(), position);
          },
      .size =
          [=, &b](StringRef name) {
            size_t position = llvm::find(symbols, name) - symbols.begin();
            return element(field(offsetof(abi::Call, sizes)), b.getI64Type(), position);
          },
      .errorWord = [=] { return field(offsetof(abi::Call, error)); },
  };
}

/*! \brief The nests of a kernel share its phases: the tasks of each follow those of the last. */
class KernelNest : public Nest {
 public:
  KernelNest(Ir& b, const gk::Space& space, const gk::Schedule& schedule, KernelState& state)
      : Nest(b, space, schedule), state_(state) {}

  SharedArray share(Type element, const Expr& count) override {
    return {state_.shared.allocate(element, count), element};
  }

  void phase(const Expr& tasks, const Expr& elements, function_ref<void(Task&)> body) override {
    EmittedKernel& emitted = state_.emitted;
    size_t position = phases_++;
    if (position == emitted.phases.size()) {
      emitted.phases.push_back({(state_.name + "_" + Twine(position)).str()});
      state_.functions.push_back(createEntry(b, state_.module, emitted.phases.back().function));
    }
    Block& entry = state_.functions[position].getBody().front();
    b.setInsertionPointToEnd(&entry);
    Arguments arguments = argumentsOf(b, entry.getArgument(0), state_.symbols);
    emitted.phases[position].elements = emitted.phases[position].elements + elements;
    Expr first =
        std::exchange(emitted.phases[position].tasks, emitted.phases[position].tasks + tasks);

    Evaluator outside(b, space, arguments);
    Value begin = b.max(b.sub(entry.getArgument(1), outside.index(first)), 0);
    Value end = b.min(b.sub(entry.getArgument(2), outside.index(first)), outside.index(tasks));
    b.when(b.less(begin, end), [&] {
      Evaluator eval(b, space, arguments);
      Task task{b, eval, space, schedule, state_.kernel, begin, end, entry.getArgument(3)};
      body(task);
      for (const std::function<void()>& finish : task.epilogue) finish();
      emitted.scratchBytes = gk::max(emitted.scratchBytes, task.scratchLayout.bytes());
      // Streaming stores are weakly ordered, and must be visible before the task counts as done.
      if (schedule.stream) LLVM::FenceOp::create(b, LLVM::AtomicOrdering::seq_cst);
    });
  }

 private:
  KernelState& state_;
  size_t phases_ = 0;
};

}  // namespace

FailureOr<EmittedKernel> emitKernel(gk::KernelOp kernel, ArrayRef<gk::Space> spaces, StringRef name,
                                    ArrayRef<std::string> symbols, const gk::Target& target,
                                    ModuleOp module) {
  // In the order of gk::Skeleton.
  static constexpr std::array kSkeletons = {emitLoop,    emitTranspose,   emitRow,
                                            emitColumn,  emitContraction, emitScan,
                                            emitScatter, emitRowColumn,   emitAttention};
  FailureOr<SmallVector<gk::Schedule, 1>> schedules = schedulesOf(kernel, spaces);
  if (failed(schedules)) return failure();
  Ir b(kernel.getContext(), target);
  KernelState state{kernel, name, symbols, module};
  for (auto [space, schedule] : llvm::zip(spaces, *schedules)) {
    if (space.countOver(space.dimsThatAre(false)) == 0) continue;
    KernelNest nest(b, space, schedule, state);
    kSkeletons[static_cast<size_t>(schedule.skeleton)](nest);
  }
  for (LLVM::LLVMFuncOp function : state.functions) {
    b.setInsertionPointToEnd(&function.getBody().front());
    LLVM::ReturnOp::create(b, ValueRange());
  }
  state.emitted.sharedBytes = state.shared.bytes();
  return state.emitted;
}

}  // namespace ingot::codegen::cpu
