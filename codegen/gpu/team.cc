/*!
 * \file team.cc
 * \brief The threads of a block that share some results, and how they combine what each has.
 */
#include "codegen/gpu/team.h"

#include "codegen/gpu/threads.h"

namespace ingot::codegen::gpu {
namespace {

using namespace mlir;

// Values that need more shared memory than this meet in several rounds.
constexpr int64_t kMeetingBytes = 16 << 10;

}  // namespace

Team::Team(Block& block, gk::TeamShape shape)
    : block_(block),
      shape_(shape),
      inWarp_(std::clamp<int64_t>(gk::kWarpThreads / shape.stride(), 1, shape.size)) {
  Ir& b = block.b;
  int64_t period = shape.adjacent ? shape.size : shape.teams();
  Value low = b.bitAnd(block.thread, period - 1);
  Value high = period == gk::kBlockThreads ? b.index(0) : b.div(block.thread, period);
  member_ = shape.adjacent ? low : high;
  slot_ = shape.adjacent ? high : low;
}

void Team::meet(ArrayRef<Value> values, function_ref<void(size_t, ArrayRef<Value>)> use) {
  Ir& b = block_.b;
  int64_t warps = shape_.size / inWarp_;
  for (size_t next = 0; warps > 1 && next < values.size();) {
    SmallVector<Pointer> arrays;
    for (int64_t bytes = 0; next + arrays.size() < values.size();) {
      Value value = values[next + arrays.size()];
      int64_t count = warps * shape_.teams() * std::max<int64_t>(lanesOf(value), 1);
      int64_t more = alignedBytes(getElementTypeOrSelf(value), count);
      if (!arrays.empty() && bytes + more > kMeetingBytes) break;
      arrays.push_back(block_.transient(getElementTypeOrSelf(value), count, bytes));
      bytes += more;
    }
    auto place = [&](size_t i, Value warp) {
      Value position = b.add(b.mul(warp, shape_.teams()), slot_);
      return arrays[i].at(b, b.mul(position, std::max<int64_t>(lanesOf(values[next + i]), 1)));
    };
    b.when(b.equal(b.bitAnd(member_, inWarp_ - 1), 0), [&] {
      for (auto [i, value] : llvm::enumerate(values.slice(next, arrays.size())))
        place(i, b.div(member_, inWarp_)).storeAligned(b, value, lanesOf(value));
    });
    barrier(b);
    for (auto [i, value] : llvm::enumerate(values.slice(next, arrays.size()))) {
      use(next + i, llvm::map_to_vector(llvm::seq(warps), [&](int64_t warp) {
            return place(i, b.index(warp)).loadAligned(b, lanesOf(value), lanesOf(value));
          }));
    }
    // The next meeting takes the same place.
    barrier(b);
    next += arrays.size();
  }
}

Values Team::combine(ArrayRef<Reducer> reducers, Values values) {
  for (int64_t step = 1; step < inWarp_; step *= 2) {
    for (auto [i, value] : llvm::enumerate(values)) {
      const Reducer& reducer = reducers[i % reducers.size()];
      value = reducer.combine(value, exchange(block_.b, value, step * shape_.stride()));
    }
  }
  Values totals = values;
  meet(values, [&](size_t i, ArrayRef<Value> warps) {
    totals[i] = warps.front();
    for (Value more : warps.drop_front())
      totals[i] = reducers[i % reducers.size()].combine(totals[i], more);
  });
  return totals;
}

Team::Scanned Team::scan(const Reducer& reducer, Value value) {
  Ir& b = block_.b;
  Scanned scanned{reducer.identity(value.getType()), value};
  auto addIf = [&](Value isEarlier, Value other) {
    scanned.before = b.select(isEarlier, reducer.combine(scanned.before, other), scanned.before);
  };
  for (int64_t step = 1; step < inWarp_; step *= 2) {
    Value other = exchange(b, scanned.total, step * shape_.stride());
    addIf(b.compare(Ir::Predicate::ne, b.bitAnd(member_, step), 0), other);
    scanned.total = reducer.combine(scanned.total, other);
  }
  meet(Values{scanned.total}, [&](size_t, ArrayRef<Value> warps) {
    for (auto [warp, total] : llvm::enumerate(warps)) {
      addIf(b.less(b.index(static_cast<int64_t>(warp)), b.div(member_, inWarp_)), total);
      scanned.total = warp == 0 ? total : reducer.combine(scanned.total, total);
    }
  });
  return scanned;
}

}  // namespace ingot::codegen::gpu
