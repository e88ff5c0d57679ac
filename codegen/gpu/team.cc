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
// To read more of the other warps' values would cost each thread more registers than a barrier is
// worth, so the threads divide the work.
constexpr int64_t kMaxReadByEach = 24;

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

Pointer Team::placeIn(Pointer rows, int64_t lanes, Value warp) const {
  Ir& b = block_.b;
  return rows.at(b, b.mul(b.add(b.mul(warp, shape_.teams()), slot_), std::max<int64_t>(lanes, 1)));
}

// It stops at the first value that there is no room for.
SmallVector<Pointer> Team::publish(ArrayRef<Value> values) {
  Ir& b = block_.b;
  SmallVector<Pointer> arrays;
  int64_t bytes = 0;
  for (Value value : values) {
    int64_t count = warps() * shape_.teams() * std::max<int64_t>(lanesOf(value), 1);
    int64_t more = alignedBytes(getElementTypeOrSelf(value), count);
    if (!arrays.empty() && bytes + more > kMeetingBytes) break;
    arrays.push_back(block_.transient(getElementTypeOrSelf(value), count, bytes));
    bytes += more;
  }
  b.when(b.equal(b.bitAnd(member_, inWarp_ - 1), 0), [&] {
    for (auto [rows, value] : llvm::zip(arrays, values))
      placeIn(rows, lanesOf(value), b.div(member_, inWarp_)).storeAligned(b, value, lanesOf(value));
  });
  barrier(b);
  return arrays;
}

void Team::mergeRows(const Reducer& reducer, Pointer rows, int64_t lanes) {
  Ir& b = block_.b;
  int64_t length = shape_.teams() * std::max<int64_t>(lanes, 1);
  b.loop(block_.thread, b.index(length), gk::kBlockThreads, [&](Value element) {
    Pointer first = rows.at(b, element);
    Value total = first.load(b, 0);
    for (int64_t warp = 1; warp < warps(); ++warp)
      total = reducer.combine(total, first.at(b, b.index(warp * length)).load(b, 0));
    first.store(b, total);
  });
}

Values Team::combine(ArrayRef<Reducer> reducers, Values values) {
  for (int64_t step = 1; step < inWarp_; step *= 2) {
    for (auto [i, value] : llvm::enumerate(values)) {
      const Reducer& reducer = reducers[i % reducers.size()];
      value = reducer.combine(value, exchange(block_.b, value, step * shape_.stride()));
    }
  }
  Ir& b = block_.b;
  for (size_t next = 0; warps() > 1 && next < values.size();) {
    SmallVector<Pointer> arrays = publish(ArrayRef(values).drop_front(next));
    int64_t lanes = lanesOf(values[next]);
    int64_t rowsLeft = warps();
    if (rowsLeft * std::max<int64_t>(lanes, 1) * std::ssize(arrays) > kMaxReadByEach) {
      for (auto [i, rows] : llvm::enumerate(arrays))
        mergeRows(reducers[(next + i) % reducers.size()], rows, lanes);
      barrier(b);
      rowsLeft = 1;
    }
    for (Pointer rows : arrays) {
      const Reducer& reducer = reducers[next % reducers.size()];
      Value& total = values[next++];
      for (int64_t warp = 0; warp < rowsLeft; ++warp) {
        Value more = placeIn(rows, lanes, b.index(warp)).loadAligned(b, lanes, lanes);
        total = warp == 0 ? more : reducer.combine(total, more);
      }
    }
    // The next meeting takes the same place.
    barrier(b);
  }
  return values;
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
  if (warps() == 1) return scanned;
  Pointer rows = publish(scanned.total).front();
  for (int64_t warp = 0; warp < warps(); ++warp) {
    Value total =
        placeIn(rows, lanesOf(value), b.index(warp)).loadAligned(b, lanesOf(value), lanesOf(value));
    addIf(b.less(b.index(warp), b.div(member_, inWarp_)), total);
    scanned.total = warp == 0 ? total : reducer.combine(scanned.total, total);
  }
  barrier(b);
  return scanned;
}

}  // namespace ingot::codegen::gpu
