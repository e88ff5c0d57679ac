/*!
 * \file stores.cc
 * \brief Writes a kernel's results, 16 bytes at a time.
 */
#include "codegen/gpu/stores.h"

#include "codegen/common/elements.h"

namespace ingot::codegen::gpu {

using namespace mlir;

Stores::Stores(Block& block, ArrayRef<gk::Store> stores)
    : Stores(block, llvm::to_vector(llvm::make_pointer_range(stores))) {}

Stores::Stores(Block& block, ArrayRef<const gk::Store*> stores) : b_(block.b) {
  Evaluator& eval = block.eval;
  int64_t width = eval.width();
  if (width != 0) count_ = eval.lanes().count;
  for (const gk::Store* store : stores) {
    int64_t parts = std::ssize(store->parts);
    Values values;
    for (gk::NodeId id : store->parts) {
      Value value = b_.splat(eval.value(id), std::max<int64_t>(width, 1));
      values.push_back(encode(b_, value, gk::partOf(gk::elementOf(store->value))));
    }
    int64_t lanes = lanesOf(values[0]);
    if (parts == 2) {
      values[0] = b_.shuffle(values[0], values[1], 2 * lanes,
                             [&](int64_t i) { return i / 2 + i % 2 * lanes; });
    }
    int64_t alignment =
        width == 0 ? 1 : gk::alignmentOf(block.space, store->offset, eval.lanes().dim, width);
    pending_.push_back({block.result(*store).at(b_, eval.index(store->offset * parts)), values[0],
                        parts, alignment * parts});
  }
}

void Stores::write(Value condition) const {
  if (pending_.empty()) return;
  b_.when(condition, [&] {
    if (!count_) {
      for (const Pending& store : pending_)
        store.target.storeAligned(b_, store.value, store.alignment);
      return;
    }
    for (int64_t lane = 0; lane < lanesOf(pending_[0].value) / pending_[0].parts; ++lane) {
      b_.when(b_.less(b_.index(lane), count_), [&] {
        for (const Pending& store : pending_) {
          for (int64_t i = lane * store.parts; i < (lane + 1) * store.parts; ++i)
            store.target.at(b_, b_.index(i)).store(b_, b_.lane(store.value, i));
        }
      });
    }
  });
}

SmallVector<gk::NodeId> rootsOf(ArrayRef<gk::Store> stores) {
  SmallVector<gk::NodeId> roots;
  for (const gk::Store& store : stores) roots.append(store.parts);
  return roots;
}

}  // namespace ingot::codegen::gpu
