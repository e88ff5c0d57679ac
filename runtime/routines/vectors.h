/*!
 * \file vectors.h
 * \brief The inner loops of the routines, in the widest vectors that this processor has.
 */
#pragma once

#include <cstdint>

namespace ingot::runtime {

/*! \brief How the bits of an element become a key, which is ordered as a signed integer. */
enum class Coding : uint8_t { kSigned, kUnsigned, kFloat };

template <typename Key>
struct KeyLoops {
  /*! \brief NaN loses its sign. With `merges`, all NaN give one key, and so do both zeros. */
  void (*encode)(const Key* bits, int64_t count, Coding coding, bool descending, bool merges,
                 Key* keys);
  void (*decode)(Key* keys, int64_t count, Coding coding, bool descending);
  /*! \brief Gives where two parts meet: no key before it exceeds one after it. */
  int64_t (*divide)(Key* keys, int64_t count);
  /*! \brief Leaves the first `wanted` keys as they are in ascending order. */
  void (*sort)(Key* keys, int64_t count, int64_t wanted);
  /*! \brief The position of the first key below `limit`, or else `count`. */
  int64_t (*findBelow)(const Key* keys, int64_t count, Key limit);
};

template <typename Real, typename Index>
struct SparseProduct {
  const Real* values;
  const Index* columns;
  const Index* offsets;  //!< They have been checked.
  const Real* dense;
  Real* result;
  int64_t depth;
  int64_t width;
};

/*! \brief In vectors of at most so many bytes: 16, 32 or 64. */
template <typename Key>
const KeyLoops<Key>& keyLoops(int vectorBytes = 64);

/*! \brief Computes rows [begin, end). Gives false if a column is out of range. */
template <typename Real, typename Index>
bool multiplyRows(const SparseProduct<Real, Index>& product, int64_t begin, int64_t end,
                  int vectorBytes = 64);

}  // namespace ingot::runtime
