/*!
 * \file memory.h
 * \brief Loads and stores of scalars and vectors, which never touch a lane that is masked off.
 */
#pragma once

#include "codegen/common/ir.h"

namespace ingot::codegen {

inline constexpr int64_t kCacheLine = 64;

/*! \brief The lanes that take part: all, unless it has a `count` of first lanes or `bits`. */
struct Mask {
  mlir::Value count;
  mlir::Value bits;

  bool all() const { return !count && !bits; }
  /*! \brief As a vector of conditions; null for all. */
  mlir::Value toBits(Ir& b, int64_t lanes) const;
};

/*! \brief The address of an element, aligned to that element only. Bools take a byte each. */
struct Pointer {
  mlir::Value address;
  mlir::Type element;

  /*! \brief `offset` elements further on. A vector of offsets gives a vector of addresses. */
  Pointer at(Ir& b, mlir::Value offset) const;
  /*! \brief A scalar if `lanes` is 0. Lanes that are masked off are zero. */
  mlir::Value load(Ir& b, int64_t lanes, const Mask& mask = {}) const;
  /*! \brief Every `stride`-th element, which may be negative, by one load and a shuffle. */
  mlir::Value loadStrided(Ir& b, int64_t lanes, int64_t stride, const Mask& mask) const;
  /*! \brief One element from each of a vector of addresses. */
  mlir::Value gather(Ir& b, const Mask& mask) const;
  /*! \brief One register of 32-bit elements, by offsets below both `count` and its length. */
  mlir::Value permute(Ir& b, mlir::Value offsets, mlir::Value count) const;
  void store(Ir& b, mlir::Value value, const Mask& mask = {}) const;
  /*! \brief For a GPU: in the widest pieces that an address aligned to so many elements allows. */
  mlir::Value loadAligned(Ir& b, int64_t lanes, int64_t alignment) const;
  void storeAligned(Ir& b, mlir::Value value, int64_t alignment) const;
  /*! \brief Stores past the cache. The address is aligned to the vector or to a cache line. */
  void stream(Ir& b, mlir::Value value) const;
  /*! \brief Fetches into the second-level cache, which leaves the first to the current work. */
  void prefetch(Ir& b) const;
  /*! \brief Fetches into the first-level cache. */
  void prefetchNear(Ir& b) const;
};

}  // namespace ingot::codegen
