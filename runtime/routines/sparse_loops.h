/*!
 * \file sparse_loops.h
 * \brief Rows of a CSR matrix times a dense one. vectors.cc includes it after key_loops.h.
 */

template <typename Real, typename Index>
bool multiplyByVector(const SparseProduct<Real, Index>& p, int64_t begin, int64_t end) {
  auto depth = static_cast<uint64_t>(p.depth);
  for (int64_t row = begin; row < end; ++row) {
    int64_t entry = p.offsets[row];
    int64_t last = p.offsets[row + 1];
#ifdef INGOT_AVX512
    // A mask takes the place of a loop's last rounds, whose number cannot be predicted.
    if constexpr (sizeof(Real) == 4 && sizeof(Index) == 4) {
      __m512 sums = {};
      __m512i limit = _mm512_set1_epi32(static_cast<int32_t>(std::min<uint64_t>(depth, 1U << 31)));
      do {
        __mmask16 live = _bzhi_u32(-1, std::min<int64_t>(last - entry, 16));
        __m512i columns = _mm512_maskz_loadu_epi32(live, p.columns + entry);
        if (_mm512_mask_cmpge_epu32_mask(live, columns, limit)) return false;
        sums += _mm512_maskz_loadu_ps(live, p.values + entry) *
                _mm512_mask_i32gather_ps(__m512{}, live, columns, p.dense, 4);
      } while ((entry += 16) < last);
      p.result[row] = _mm512_reduce_add_ps(sums);
      continue;
    }
#endif
    Real sums[2] = {};
    for (; entry + 1 < last; entry += 2) {
      if (std::max<uint64_t>(p.columns[entry], p.columns[entry + 1]) >= depth) return false;
      sums[0] += p.values[entry] * p.dense[p.columns[entry]];
      sums[1] += p.values[entry + 1] * p.dense[p.columns[entry + 1]];
    }
    if (entry < last) {
      if (static_cast<uint64_t>(p.columns[entry]) >= depth) return false;
      sums[0] += p.values[entry] * p.dense[p.columns[entry]];
    }
    p.result[row] = sums[0] + sums[1];
  }
  return true;
}

/*! \brief The columns of one row from `first` on that fill `Count` vectors, the last perhaps in
 * part. */
template <int Count, typename Real, typename Index>
INGOT_INLINE bool multiplyStrip(const SparseProduct<Real, Index>& p, int64_t row, int64_t first,
                                int64_t lastEntry) {
  constexpr int64_t kWidth = kLanes<Real>;
  constexpr int64_t kEntriesAhead = 16;
  int64_t rest = p.width - first - (Count - 1) * kWidth;
  Vector<Real> sums[Count] = {};
  for (int64_t entry = p.offsets[row]; entry < p.offsets[row + 1]; ++entry) {
    if (static_cast<uint64_t>(p.columns[entry]) >= static_cast<uint64_t>(p.depth)) return false;
    const Real* terms = p.dense + p.columns[entry] * p.width + first;
    auto later = static_cast<uint64_t>(p.columns[std::min(entry + kEntriesAhead, lastEntry)]);
    const Real* ahead = p.dense + std::min<uint64_t>(later, p.depth - 1) * p.width + first;
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) {
      if (i * kVectorBytes % 64 == 0) __builtin_prefetch(ahead + i * kWidth);
      sums[i] += p.values[entry] * (i + 1 < Count ? load(terms + i * kWidth)
                                                  : loadFirst<Real>(terms + i * kWidth, rest, 0));
    }
    // A row that starts inside a line ends in one more.
    __builtin_prefetch(ahead + (Count - 1) * kWidth + std::min(rest, kWidth) - 1);
  }
  Real* result = p.result + row * p.width + first;
#pragma GCC unroll 4
  for (int i = 0; i + 1 < Count; ++i) store(result + i * kWidth, sums[i]);
  storeFirst(result + (Count - 1) * kWidth, rest, sums[Count - 1]);
  return true;
}

template <typename Real, typename Index>
bool multiplyRowsHere(SparseProduct<Real, Index> p, int64_t begin, int64_t end) {
  if (p.width == 1) return multiplyByVector(p, begin, end);
  int64_t lastEntry = p.offsets[end] - 1;
  for (int64_t row = begin; row < end; ++row) {
    for (int64_t first = 0; first < p.width; first += 4 * kLanes<Real>) {
      int64_t more = (p.width - first - 1) / kLanes<Real>;
      bool isSound = more == 0   ? multiplyStrip<1>(p, row, first, lastEntry)
                     : more == 1 ? multiplyStrip<2>(p, row, first, lastEntry)
                     : more == 2 ? multiplyStrip<3>(p, row, first, lastEntry)
                                 : multiplyStrip<4>(p, row, first, lastEntry);
      if (!isSound) return false;
    }
  }
  return true;
}
