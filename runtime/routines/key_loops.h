/*!
 * \file key_loops.h
 * \brief A quicksort in vectors of `kVectorBytes`. vectors.cc includes it once for each width.
 */

template <typename T>
constexpr int kLanes = kVectorBytes / sizeof(T);

template <typename T>
struct VectorOf {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias.
  typedef T Type __attribute__((vector_size(kVectorBytes)));
};
template <typename T>
using Vector = typename VectorOf<T>::Type;

#define INGOT_INLINE [[gnu::always_inline]] inline

template <typename T>
INGOT_INLINE Vector<T> load(const T* from) {
  Vector<T> vector;
  std::memcpy(&vector, from, sizeof(vector));
  return vector;
}

template <typename T>
INGOT_INLINE void store(T* to, Vector<T> vector) {
  std::memcpy(to, &vector, sizeof(vector));
}

/*! \brief The first `count` lanes, which may be any number, and `filler` in the others. */
template <typename T>
INGOT_INLINE Vector<T> loadFirst(const T* from, int64_t count, T filler) {
#ifdef INGOT_AVX512
  uint64_t mask = _bzhi_u64(-1, std::clamp<int64_t>(count, 0, kLanes<T>) * sizeof(T));
  return (Vector<T>)_mm512_mask_loadu_epi8((__m512i)(Vector<T>{} + filler), mask, from);
#else
  if (count >= kLanes<T>) return load(from);
  Vector<T> vector = Vector<T>{} + filler;
  for (int i = 0; i < count; ++i) vector[i] = from[i];
  return vector;
#endif
}

template <typename T>
INGOT_INLINE void storeFirst(T* to, int64_t count, Vector<T> vector) {
#ifdef INGOT_AVX512
  _mm512_mask_storeu_epi8(to, _bzhi_u64(-1, std::clamp<int64_t>(count, 0, kLanes<T>) * sizeof(T)),
                          (__m512i)vector);
#else
  if (count >= kLanes<T>) return store(to, vector);
  for (int i = 0; i < count; ++i) to[i] = vector[i];
#endif
}

/*! \brief Of each pair of lanes, the one that was not chosen. */
template <typename Key>
INGOT_INLINE Vector<Key> otherThan(Vector<Key> chosen, Vector<Key> a, Vector<Key> b) {
#ifdef INGOT_AVX512
  // Intel's processors have one port for a maximum of 512 bits, but two for this.
  constexpr int kXorOfThree = 0x96;
  return (Vector<Key>)_mm512_ternarylogic_epi32((__m512i)chosen, (__m512i)a, (__m512i)b,
                                                kXorOfThree);
#else
  return chosen ^ a ^ b;
#endif
}

/*!
 * \brief A bitonic network over `Count` vectors. Key i is in lane i / Count of vector i % Count, so
 * that most steps move nothing between lanes.
 */
template <typename Key, int Count, typename = std::make_integer_sequence<int, kLanes<Key>>>
struct Network;

template <typename Key, int Count, int... Lane>
struct Network<Key, Count, std::integer_sequence<int, Lane...>> {
  static constexpr int kWidth = kLanes<Key>;
  Vector<Key> rows[Count];

  /*! \brief Orders each key i with key i ^ Mask. */
  template <int Mask>
  INGOT_INLINE void exchange() {
    constexpr int kAcross = Mask / Count;
    constexpr int kUpper = std::bit_floor(static_cast<unsigned>(kAcross));
#pragma GCC unroll 16
    for (int i = 0; i < Count; ++i) {
      int j = i ^ (Mask % Count);
      if (j < i) continue;
      Vector<Key> other = __builtin_shufflevector(rows[j], rows[j], (Lane ^ kAcross)...);
      Vector<Key> low = rows[i] < other ? rows[i] : other;
      Vector<Key> high = otherThan<Key>(low, rows[i], other);
      rows[j] = __builtin_shufflevector(
          high, low, ((Lane ^ kAcross) + ((Lane ^ kAcross) & kUpper ? kWidth : 0))...);
      rows[i] = __builtin_shufflevector(low, high, (Lane + (Lane & kUpper ? kWidth : 0))...);
    }
  }

  template <int Distance>
  INGOT_INLINE void clean() {
    if constexpr (Distance > 0) {
      exchange<Distance>();
      clean<Distance / 2>();
    }
  }

  template <int Run = Count * kWidth>
  INGOT_INLINE void sortRuns() {
    if constexpr (Run > 1) {
      sortRuns<Run / 2>();
      exchange<Run - 1>();
      clean<Run / 4>();
    }
  }

  /*! \brief Brings the keys into the order of memory, by perfect shuffles. */
  INGOT_INLINE void interleave() {
#pragma GCC unroll 4
    for (int round = 1; round < Count; round *= 2) {
      Network before = *this;
#pragma GCC unroll 8
      for (int i = 0; i < Count / 2; ++i) {
        Vector<Key> a = before.rows[i];
        Vector<Key> b = before.rows[i + Count / 2];
        rows[2 * i] = __builtin_shufflevector(a, b, (Lane / 2 + Lane % 2 * kWidth)...);
        rows[2 * i + 1] =
            __builtin_shufflevector(a, b, ((Lane + kWidth) / 2 + Lane % 2 * kWidth)...);
      }
    }
  }
};

template <typename Key>
constexpr int kNetworkVectors = 16;

template <typename Key, int Count = kNetworkVectors<Key>>
void sortFew(Key* keys, int64_t count) {
  if constexpr (Count > 1) {
    if (count <= Count / 2 * kLanes<Key>) return sortFew<Key, Count / 2>(keys, count);
  }
  Network<Key, Count> network;
#pragma GCC unroll 16
  for (int64_t i = 0; i < Count; ++i) {
    network.rows[i] = i < Count / 2 ? load(keys + i * kLanes<Key>)
                                    : loadFirst(keys + i * kLanes<Key>, count - i * kLanes<Key>,
                                                std::numeric_limits<Key>::max());
  }
  network.sortRuns();
  network.interleave();
#pragma GCC unroll 16
  for (int64_t i = 0; i < Count; ++i) {
    if (i < Count / 2) {
      store(keys + i * kLanes<Key>, network.rows[i]);
    } else {
      storeFirst(keys + i * kLanes<Key>, count - i * kLanes<Key>, network.rows[i]);
    }
  }
}

#ifdef INGOT_AVX2
/*! \brief For each mask of eight words, their positions with the chosen ones first. */
constexpr auto kChosenFirst = [] {
  std::array<std::array<uint8_t, 8>, 256> orders = {};
  for (int mask = 0; mask < 256; ++mask) {
    for (int next = 0, word = 0; word < 16; ++word) {
      if ((mask >> word % 8 & 1) != word / 8) orders[mask][next++] = word % 8;
    }
  }
  return orders;
}();
#endif

/*! \brief The gap between the keys below a pivot and the others. */
template <typename Key>
struct Gap {
  Key* begin;
  Key* end;
  Key pivot;

  INGOT_INLINE void put(Key key) {
    *begin = end[-1] = key;
    begin += key < pivot;
    end -= key >= pivot;
  }

  /*! \brief It may write a whole vector at each end. */
  INGOT_INLINE void putAll(Vector<Key> keys) {
#if defined(INGOT_AVX512)
    auto all = (__m512i)keys;
    if constexpr (sizeof(Key) == 4) {
      __mmask16 below = _mm512_cmplt_epi32_mask(all, _mm512_set1_epi32(pivot));
      int count = __builtin_popcount(below);
      _mm512_storeu_si512(begin, _mm512_mask_compress_epi32(all, below, all));
      _mm512_mask_storeu_epi32(end -= 16 - count, 0xffff >> count,
                               _mm512_mask_compress_epi32(all, ~below, all));
      begin += count;
    } else {
      __mmask8 below = _mm512_cmplt_epi64_mask(all, _mm512_set1_epi64(pivot));
      int count = __builtin_popcount(below);
      __m512i both = _mm512_permutexvar_epi64(
          _mm512_cvtepu8_epi64(_mm_loadu_si64(&avx2::kChosenFirst[below])), all);
      _mm512_storeu_si512(begin, both);
      _mm512_storeu_si512(end - 8, both);
      begin += count;
      end -= 8 - count;
    }
#elif defined(INGOT_AVX2)
    int below = _mm256_movemask_ps((__m256)(keys < pivot));
    int count = __builtin_popcount(below) / (sizeof(Key) / 4);
    auto both = (Vector<Key>)_mm256_permutevar8x32_epi32(
        (__m256i)keys, _mm256_cvtepu8_epi32(_mm_loadu_si64(&kChosenFirst[below])));
    store(begin, both);
    store(end - kLanes<Key>, both);
    begin += count;
    end -= kLanes<Key> - count;
#else
    for (int i = 0; i < kLanes<Key>; ++i) put(keys[i]);
#endif
  }
};

/*! \brief Moves the keys below the pivot to the front, and counts them. There must be two blocks.
 */
template <typename Key>
int64_t partition(Key* keys, int64_t count, Key pivot) {
  constexpr int64_t kWidth = kLanes<Key>;
  constexpr int kVectors = kNetworkVectors<Key> / 2;
  constexpr int64_t kBlock = kVectors * kWidth;
  // Taking these out leaves room at both ends, and whole blocks between them.
  Key held[3 * kBlock];
  int64_t front = kBlock + count % kBlock;
  std::memcpy(held, keys + count - kBlock, kBlock * sizeof(Key));
  std::memcpy(held + kBlock, keys, 2 * kBlock * sizeof(Key));
  Gap<Key> gap{keys, keys + count, pivot};
  for (Key *first = keys + front, *last = keys + count - kBlock; first != last;) {
    bool isFront = first - gap.begin < kBlock;
    const Key* block = isFront ? first : last - kBlock;
    first += isFront ? kBlock : 0;
    last -= isFront ? 0 : kBlock;
    Vector<Key> vectors[kVectors];
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) vectors[i] = load(block + i * kWidth);
#pragma GCC unroll 8
    for (Vector<Key> vector : vectors) gap.putAll(vector);
  }
  const Key* next = held;
  for (int64_t odd = count % kWidth; odd > 0; --odd) gap.put(*next++);
  // The two ends of the last vector coincide.
  for (; gap.begin != gap.end; next += kWidth) gap.putAll(load(next));
  return gap.begin - keys;
}

template <typename Key, int Samples>
Key medianOf(const Key* keys, int64_t count) {
  Key sample[Samples];
  for (int64_t i = 0; i < Samples; ++i) sample[i] = keys[(2 * i + 1) * (count / 2 / Samples)];
  sortFew<Key, Samples / kLanes<Key>>(sample, Samples);
  return sample[Samples / 2];
}

template <typename Key>
Key pivotOf(const Key* keys, int64_t count) {
  constexpr int64_t kMany = 4096;
  if (count < kMany) return medianOf<Key, std::max(kLanes<Key>, 8)>(keys, count);
  return medianOf<Key, kNetworkVectors<Key> / 2 * kLanes<Key>>(keys, count);
}

template <typename Key>
int64_t divide(Key* keys, int64_t count) {
  if (count <= kNetworkVectors<Key> * kLanes<Key>) return 0;
  return partition(keys, count, pivotOf(keys, count));
}

template <typename Key>
void sortWithin(Key* keys, int64_t count, int64_t wanted, int levels) {
  while (count > kNetworkVectors<Key> * kLanes<Key>) {
    if (--levels < 0) return std::sort(keys, keys + count);
    Key pivot = pivotOf(keys, count);
    int64_t done = partition(keys, count, pivot);
    if (done > 0) {
      sortWithin(keys, done, wanted, levels);
    } else {
      // The pivot is the least key, so all of its copies can be left behind.
      if (pivot == std::numeric_limits<Key>::max()) return;
      done = partition<Key>(keys, count, pivot + 1);
    }
    if (wanted <= done) return;
    keys += done;
    count -= done;
    wanted -= done;
  }
  if (count > 1) sortFew(keys, count);
}

template <typename Key>
void sort(Key* keys, int64_t count, int64_t wanted) {
  sortWithin(keys, count, wanted, 3 * std::bit_width(static_cast<uint64_t>(count)));
}

template <typename Key>
void encode(const Key* bits, int64_t count, Coding coding, bool descending, bool merges,
            Key* keys) {
  constexpr Key kHighest = std::numeric_limits<Key>::max();
  constexpr Key kInfinity = sizeof(Key) == 4 ? 0x7f800000 : static_cast<Key>(0x7ff0000000000000);
  Key flip = (coding == Coding::kUnsigned ? ~kHighest : 0) ^ (descending ? -1 : 0);
  for (int64_t i = 0; i < count; i += kLanes<Key>) {
    Vector<Key> key =
        i + kLanes<Key> <= count ? load(bits + i) : loadFirst<Key>(bits + i, count - i, 0);
    if (coding == Coding::kFloat) {
      Vector<Key> size = key & kHighest;
      key = key < 0 ? (merges ? -size : ~size) : size;
      key = size > kInfinity ? (merges ? size | kHighest : size) : key;
    }
    i + kLanes<Key> <= count ? store(keys + i, key ^ flip)
                             : storeFirst(keys + i, count - i, key ^ flip);
  }
}

template <typename Key>
void decode(Key* keys, int64_t count, Coding coding, bool descending) {
  constexpr Key kHighest = std::numeric_limits<Key>::max();
  Key flip = (coding == Coding::kUnsigned ? ~kHighest : 0) ^ (descending ? -1 : 0);
  Key negative = coding == Coding::kFloat ? kHighest : 0;
  for (int64_t i = 0; i < count; ++i) {
    Key key = keys[i] ^ flip;
    keys[i] = key < 0 ? key ^ negative : key;
  }
}

template <typename Key>
int64_t findBelow(const Key* keys, int64_t count, Key limit) {
  constexpr int64_t kBlock = 64;
  int64_t next = 0;
  for (; next + kBlock <= count; next += kBlock) {
    Key least = limit;
    for (int64_t i = 0; i < kBlock; ++i) least = std::min(least, keys[next + i]);
    if (least < limit) break;
  }
  while (next < count && keys[next] >= limit) ++next;
  return next;
}

template <typename Key>
constexpr KeyLoops<Key> kKeyLoops = {encode<Key>, decode<Key>, divide<Key>, sort<Key>,
                                     findBelow<Key>};
