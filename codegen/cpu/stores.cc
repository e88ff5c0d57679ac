/*!
 * \file stores.cc
 * \brief Writes a kernel's results, past the cache where the schedule says so.
 */
#include "codegen/cpu/stores.h"

#include "codegen/common/elements.h"
#include "dialects/kernel/launch.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "runtime/abi.h"

namespace ingot::codegen::cpu {

using namespace mlir;

Stores::Stores(Task& task, bool mayStream)
    : Stores(task, llvm::to_vector(llvm::make_pointer_range(task.space.stores)), mayStream) {}

Stores::Stores(Task& task, ArrayRef<const gk::Store*> stores, bool mayStream)
    : task_(task), stores_(stores) {
  if (!mayStream) return;
  Values starts;
  for (const gk::Store* store : stores) {
    if (streams(*store)) starts.push_back(task.result(*store).address);
  }
  if (starts.empty()) return;
  gk::Expr traffic;
  for (Value value : llvm::concat<Value>(task.kernel.getOperands(), task.kernel.getResults())) {
    traffic = traffic + gk::byteCount(value);
  }
  Ir& b = task.b;
  Value bytes = traffic.asConstant() ? Value() : task.eval.index(traffic);
  streaming_ = task.eval.once([&] {
    Value bits = b.index(0);
    for (Value start : starts)
      bits = b.bitOr(bits, LLVM::PtrToIntOp::create(b, b.getI64Type(), start).getResult());
    Value large = bytes ? b.compare(Ir::Predicate::sge, bytes, b.target().streamingBytes) : Value();
    return b.both(b.equal(b.bitAnd(bits, abi::kAlignment - 1), 0), large);
  });
}

bool Stores::streams(const gk::Store& store) const {
  int64_t bytes = task_.schedule.lanes * gk::bytesOf(gk::elementOf(store.value));
  // A result that goes over an operand finds its lines in the cache already.
  return task_.schedule.stream && bytes >= abi::kAlignment &&
         !gk::overwrittenOperand(task_.kernel, store.result);
}

bool Stores::needsAligning() const {
  const gk::Space& space = task_.space;
  return streaming_ && space.dims.size() > 1 &&
         !exactDiv(space.dims.back().extent, task_.schedule.lanes);
}

void Stores::writeWhole(ArrayRef<VectorStore> stores) const {
  Ir& b = task_.b;
  b.when(
      streaming_,
      [&] {
        for (const VectorStore& store : stores) store.target(b).stream(b, store.value);
      },
      [&] {
        for (const VectorStore& store : stores) store.write(b, {});
      });
}

void Stores::emitVector() {
  Ir& b = task_.b;
  Evaluator& eval = task_.eval;
  int64_t lanes = eval.lanes().width;
  SmallVector<VectorStore> plain;
  SmallVector<VectorStore> streamed;
  for (const gk::Store* store : stores_) {
    Value value = encode(b, eval.vector(store->parts[0]), gk::partOf(gk::elementOf(store->value)));
    if (store->parts.size() == 2) {
      value = b.shuffle(value, eval.vector(store->parts[1]), 2 * lanes,
                        [&](int64_t i) { return i / 2 + i % 2 * lanes; });
    }
    bool past = streaming_ && streams(*store) && (eval.lanes().skip || !eval.lanes().count);
    (past ? streamed : plain)
        .push_back(
            {task_.result(*store), eval.index(store->offset), value, std::ssize(store->parts)});
  }
  for (const VectorStore& store : plain) store.write(b, eval.tailMask());
  if (streamed.empty()) return;
  if (!eval.lanes().skip) return writeWhole(streamed);
  joinLine(task_, streamed, [&](ArrayRef<VectorStore> whole) { writeWhole(whole); });
}

void Stores::emitScalar() {
  Ir& b = task_.b;
  SmallVector<std::pair<Pointer, Value>> pending;
  for (const gk::Store* store : stores_) {
    for (auto [part, id] : llvm::enumerate(store->parts)) {
      Value offset =
          task_.eval.index(store->offset * std::ssize(store->parts) + static_cast<int64_t>(part));
      Value value = encode(b, task_.eval.value(id), gk::partOf(gk::elementOf(store->value)));
      pending.emplace_back(task_.result(*store).at(b, offset), value);
    }
  }
  for (auto [target, value] : pending) target.store(b, value);
}

}  // namespace ingot::codegen::cpu
