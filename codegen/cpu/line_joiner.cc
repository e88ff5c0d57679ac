/*!
 * \file line_joiner.cc
 * \brief Joins the end of one row and the start of the next into whole cache lines.
 */
#include "codegen/cpu/line_joiner.h"

namespace ingot::codegen::cpu {
namespace {

using namespace mlir;

Value perPart(Ir& b, Value bits, int64_t parts) {
  if (!bits || parts == 1) return bits;
  return b.shuffle(bits, bits, lanesOf(bits) * parts, [&](int64_t i) { return i / parts; });
}

/*! \brief The vector being filled. It holds elements [begin, end) of the results. */
struct HeldLine {
  Ir& b;
  int64_t lanes;
  Pointer begin;
  Pointer end;
  SmallVector<VectorStore> stores;
  SmallVector<Pointer> values;

  void flush() const {
    Value first = begin.load(b, 0);
    Value last = end.load(b, 0);
    b.when(b.less(first, last), [&] {
      Value start = b.bitAnd(first, -lanes);
      Mask held{b.sub(last, start), b.equal(Mask{b.sub(first, start)}.toBits(b, lanes), 0)};
      for (auto [store, value] : llvm::zip(stores, values)) {
        VectorStore{store.result, start, value.load(b, lanes * store.parts), store.parts}.write(
            b, held);
      }
    });
  }
};

}  // namespace

void VectorStore::write(Ir& b, const Mask& mask) const {
  target(b).store(b, value,
                  {mask.count ? b.mul(mask.count, parts) : Value(), perPart(b, mask.bits, parts)});
}

void joinLine(Task& task, ArrayRef<VectorStore> stores,
              function_ref<void(ArrayRef<VectorStore>)> writeWhole) {
  Ir& b = task.b;
  const Lanes& lanes = task.eval.lanes();
  HeldLine line{b, lanes.width, task.local(b.getI64Type()), task.local(b.getI64Type()),
                SmallVector<VectorStore>(stores)};
  for (const VectorStore& store : stores) line.values.push_back(task.local(store.value.getType()));
  task.epilogue.emplace_back([line] { line.flush(); });

  Value start = stores.front().offset;
  Value first = b.add(start, lanes.skip);
  Value last = b.add(start, lanes.count);
  Value continues = b.bitAnd(b.equal(line.end.load(b, 0), first), b.less(b.index(0), lanes.skip));
  b.when(continues, nullptr, [&] {
    line.flush();
    line.begin.store(b, first);
  });
  line.end.store(b, last);

  SmallVector<VectorStore> joined(stores);
  Value earlier = Mask{lanes.skip}.toBits(b, lanes.width);
  for (auto [store, held] : llvm::zip(joined, line.values)) {
    store.value =
        b.select(perPart(b, earlier, store.parts), held.load(b, lanesOf(store.value)), store.value);
    held.store(b, store.value);
  }
  b.when(b.equal(b.sub(last, line.begin.load(b, 0)), lanes.width), [&] {
    writeWhole(joined);
    line.begin.store(b, last);
  });
}

}  // namespace ingot::codegen::cpu
