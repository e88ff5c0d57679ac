/*!
 * \file ordering.cc
 * \brief Sorts rows, or finds their order. Both sort integer keys.
 *
 * An order is stable because each key has its position in its low bits.
 */
#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "runtime/routines/routines.h"
#include "runtime/routines/vectors.h"

namespace ingot::runtime {
namespace {

// Sorting takes about this many nanoseconds for each key.
constexpr int64_t kKeyWork = 3;
// Longer rows are cut into parts, if there are too few to keep threads busy.
constexpr int64_t kLongRow = 16384;
constexpr int64_t kEnoughRows = 32;
constexpr int64_t kBlock = 1024;

Coding codingOf(DType dtype) {
  if (dtype >= DType::kFloat16) return Coding::kFloat;
  return dtype >= DType::kUInt8 ? Coding::kUnsigned : Coding::kSigned;
}

/*! \brief Calls `use(first, count)` for stretches that cover a row. */
template <typename Use>
void forBlocks(Executor& executor, int64_t length, const Use& use) {
  shareOut(executor, (length + kBlock - 1) / kBlock, length / 32, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin * kBlock; first < end * kBlock; first += kBlock)
      use(first, std::min(kBlock, length - first));
  });
}

/*! \brief Calls `use(row, threads)` with the threads that are left for that row. */
template <typename Use>
void forRows(Executor& executor, int64_t rows, int64_t length, const Use& use) {
  if (length > kLongRow && rows < kEnoughRows) {
    for (int64_t row = 0; row < rows; ++row) use(row, executor);
    return;
  }
  shareOut(executor, rows, rows * (length + 4) * kKeyWork, [&](int64_t begin, int64_t end) {
    InlineExecutor alone;
    for (int64_t row = begin; row < end; ++row) use(row, alone);
  });
}

/*! \brief The first levels of the quicksort run side by side, and then the parts that they leave.
 * Each of those is finished while it is in the cache. */
template <typename Key, typename Finish>
void sortKeys(Key* keys, int64_t count, int64_t wanted, Executor& executor, const Finish& finish) {
  constexpr size_t kMostParts = 64;
  const KeyLoops<Key>& loops = keyLoops<Key>();
  auto sortPart = [&](int64_t first, int64_t last) {
    loops.sort(keys + first, last - first, wanted - first);
    finish(keys + first, std::min(last, wanted) - first);
  };
  if (count <= kLongRow || 2 * wanted < count) return sortPart(0, count);
  std::array<int64_t, kMostParts + 1> cuts = {0};
  cuts.back() = count;
  int64_t parts = 1;
  for (; parts < std::ssize(cuts) - 1 && count / parts > kLongRow / 4 * parts; parts *= 2) {
    executor.parallelFor(parts, [&, step = kMostParts / parts](int64_t begin, int64_t end) {
      for (size_t at = begin * step; at < end * step; at += step)
        cuts[at + step / 2] = cuts[at] + loops.divide(keys + cuts[at], cuts[at + step] - cuts[at]);
    });
  }
  executor.parallelFor(parts, [&, step = kMostParts / parts](int64_t begin, int64_t end) {
    for (size_t at = begin * step; at < end * step && cuts[at] < wanted; at += step)
      sortPart(cuts[at], cuts[at + step]);
  });
}

template <typename Key>
void sortAll(RoutineTensors tensors, bool descending, Executor& executor) {
  const KeyLoops<Key>& loops = keyLoops<Key>();
  int64_t length = tensors[0].shape[1];
  Coding coding = codingOf(tensors[0].dtype);
  forRows(executor, tensors[0].shape[0], length, [&](int64_t row, Executor& threads) {
    const Key* bits = static_cast<const Key*>(tensors[0].data) + row * length;
    Key* keys = static_cast<Key*>(tensors[1].data) + row * length;
    forBlocks(threads, length, [&](int64_t first, int64_t count) {
      loops.encode(bits + first, count, coding, descending, /*merges=*/false, keys + first);
    });
    sortKeys(keys, length, length, threads,
             [&](Key* part, int64_t count) { loops.decode(part, count, coding, descending); });
  });
}

template <typename Key>
struct Row {
  const Key* bits;
  int64_t length;
  Coding coding;
  bool descending;
  const KeyLoops<Key>& loops = keyLoops<Key>();

  void encode(int64_t first, int64_t count, Key* keys) const {
    loops.encode(bits + first, count, coding, descending, /*merges=*/true, keys);
  }

  /*! \brief Puts ascending positions into the order of their keys, as far as the first `wanted`. */
  void arrange(int64_t* positions, int64_t count, int64_t wanted, Executor& executor) const {
    int low = std::bit_width(static_cast<uint64_t>(length - 1));
    auto withKeys = [&](int64_t first, int64_t size, const auto& use) {
      std::array<Key, kBlock> keys;
      for (int64_t i = 0; i < size && count != length; ++i) keys[i] = bits[positions[first + i]];
      loops.encode(count == length ? bits + first : keys.data(), size, coding, descending,
                   /*merges=*/true, keys.data());
      for (int64_t i = 0; i < size; ++i) use(positions[first + i], keys[i]);
    };
    Key least = std::numeric_limits<Key>::min();
    Key most = std::numeric_limits<Key>::max();
    if (8 * sizeof(Key) + low > 63) {
      std::swap(least, most);
      InlineExecutor alone;
      forBlocks(alone, count, [&](int64_t first, int64_t size) {
        withKeys(first, size, [&](int64_t, Key key) {
          least = std::min(least, key);
          most = std::max(most, key);
        });
      });
    }
    auto above = [least](int64_t key) {
      return static_cast<uint64_t>(key) - static_cast<uint64_t>(int64_t{least});
    };
    int dropped = std::max(static_cast<int>(std::bit_width(above(most))) + low - 63, 0);
    forBlocks(executor, count, [&](int64_t first, int64_t size) {
      withKeys(first, size, [=](int64_t& position, Key key) {
        position |= static_cast<int64_t>(above(key) >> dropped << low);
      });
    });
    int64_t mask = (int64_t{1} << low) - 1;
    if (dropped == 0) {
      return sortKeys(positions, count, wanted, executor, [=](int64_t* part, int64_t size) {
        for (int64_t i = 0; i < size; ++i) part[i] &= mask;
      });
    }
    // Keys that differ only in the bits that were dropped can lie on both sides of `wanted`.
    sortKeys(positions, count, count, executor, [](int64_t*, int64_t) {});
    for (int64_t first = 0, last = 0; first < wanted; first = last) {
      int64_t high = positions[first] >> low;
      while (last < count && positions[last] >> low == high) positions[last++] &= mask;
      if (last - first > 1)
        arrange(positions + first, last - first, std::min(wanted, last) - first, executor);
    }
  }

  /*! \brief Ascending positions among which are the first `wanted` of [first, last). */
  std::vector<int64_t> sift(int64_t first, int64_t last, int64_t wanted) const {
    std::vector<int64_t> positions;
    std::vector<Key> best;
    std::array<Key, kBlock> keys;
    auto tighten = [&] {
      loops.sort(best.data(), std::ssize(best), wanted);
      best.resize(wanted);
      return best.back();
    };
    int64_t room = std::max<int64_t>(2 * wanted, 32);
    std::optional<Key> limit;
    for (; first < last; first += kBlock) {
      int64_t count = std::min(kBlock, last - first);
      encode(first, count, keys.data());
      for (int64_t i = 0; i < count; ++i) {
        if (limit && keys[i] >= *limit) i += loops.findBelow(&keys[i], count - i, *limit);
        if (i == count) break;
        positions.push_back(first + i);
        best.push_back(keys[i]);
        if (std::ssize(best) == room) limit = tighten();
      }
    }
    return positions;
  }

  void order(int64_t* result, int64_t wanted, Executor& executor) const {
    constexpr int64_t kSparse = 64;
    constexpr int64_t kMostParts = 8;
    std::vector<int64_t> candidates;
    if (wanted * kSparse <= length) {
      int64_t parts = std::bit_floor(
          std::clamp<uint64_t>(length / (kBlock * (wanted + kSparse)), 1, kMostParts));
      std::array<std::vector<int64_t>, kMostParts> found;
      shareOut(executor, parts, length, [&](int64_t begin, int64_t end) {
        found[begin] = sift(length * begin / parts, length * end / parts, wanted);
      });
      for (const std::vector<int64_t>& some : found)
        candidates.insert(candidates.end(), some.begin(), some.end());
      arrange(candidates.data(), std::ssize(candidates), wanted, executor);
    } else {
      if (wanted < length) candidates.resize(length);
      int64_t* positions = wanted < length ? candidates.data() : result;
      forBlocks(executor, length, [=](int64_t first, int64_t count) {
        std::iota(positions + first, positions + first + count, first);
      });
      arrange(positions, length, wanted, executor);
    }
    if (wanted < length) std::copy_n(candidates.begin(), wanted, result);
  }
};

template <typename Key>
void orderAll(RoutineTensors tensors, bool descending, Executor& executor) {
  int64_t length = tensors[0].shape[1];
  int64_t wanted = tensors[1].shape[1];
  forRows(executor, tensors[0].shape[0], length, [&](int64_t row, Executor& threads) {
    Row<Key>{static_cast<const Key*>(tensors[0].data) + row * length, length,
             codingOf(tensors[0].dtype), descending}
        .order(static_cast<int64_t*>(tensors[1].data) + row * wanted, wanted, threads);
  });
}

}  // namespace

Status sortRows(RoutineTensors tensors, bool descending, Executor& executor) {
  (bytesOf(tensors[0].dtype) == 4 ? sortAll<int32_t> : sortAll<int64_t>)(tensors, descending,
                                                                         executor);
  return {};
}

Status orderRows(RoutineTensors tensors, bool descending, Executor& executor) {
  (bytesOf(tensors[0].dtype) == 4 ? orderAll<int32_t> : orderAll<int64_t>)(tensors, descending,
                                                                           executor);
  return {};
}

}  // namespace ingot::runtime
