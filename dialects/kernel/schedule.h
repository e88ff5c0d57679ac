/*!
 * \file schedule.h
 * \brief A schedule as plain data, and the tiles and tasks that follow from it.
 *
 * The estimator and the emitters both take their tiling from here, so what is priced is what is
 * emitted. It depends on shapes alone, never on the number of threads, and so do a sum's bits.
 */
#pragma once

#include "dialects/kernel/space.h"

namespace ingot::gk {

// How many results one task takes, in the phase that merges the partial ones of a reduction.
inline constexpr int64_t kMergedRows = 1024;
inline constexpr int64_t kMergedColumns = 256;

/*! \brief The fields of a `#gk.schedule`. */
struct Schedule {
  Skeleton skeleton = Skeleton::Loop;
  int64_t lanes = 8;
  int64_t grain = 16384;
  bool split = false;
  bool stream = false;
  int64_t team = 0;

  bool operator==(const Schedule&) const = default;

  static Schedule from(ScheduleAttr attr);
  ScheduleAttr toAttr(mlir::MLIRContext* context) const;
};

/*! \brief The skeletons that can run a space. */
llvm::SmallVector<Skeleton, 2> skeletonsFor(const Space& space);

/*! \brief Some dimensions, in memory order, cut into blocks of about a grain. */
struct Blocks {
  llvm::SmallVector<unsigned> dims;
  bool wholeRows = false;  //!< A unit is a whole innermost dimension, and otherwise one element.
  Expr units;
  int64_t unitsPerBlock = 1;

  Blocks(const Space& space, llvm::ArrayRef<unsigned> dims, const Schedule& schedule);
  Expr count() const { return ceilDiv(units, unitsPerBlock); }
};

/*! \brief The column skeleton's tasks: one tile of columns over one chunk of rows. */
struct ColumnTiling {
  /*! \brief The most terms that one float32 accumulator takes before it is added to a wider one. */
  static constexpr int64_t kBlockRows = 256;

  unsigned column = 0;                //!< The innermost kept dimension.
  llvm::SmallVector<unsigned> outer;  //!< The other kept dimensions.
  llvm::SmallVector<unsigned> rows;   //!< The reduced dimensions outside the column.
  llvm::SmallVector<unsigned> inner;  //!< Those inside it.
  int64_t tileColumns = 0;
  Expr tiles;
  Expr chunkRows;
  Expr chunks;

  ColumnTiling(const Space& space, const Schedule& schedule);
};

/*! \brief Whether the unsplit row skeleton gives each row one lane, and unrolls the row. */
bool hasTinyRows(const Space& space);

/*! \brief How many short rows the row skeleton takes through each sweep together; 1 for none. */
int64_t rowsInBatch(const Space& space, const Schedule& schedule);

/*! \brief The row + column skeleton's tasks. Each leaves one row of partial column results. */
struct RowChunks {
  Expr rows;  //!< In each chunk.
  Expr count;

  RowChunks(const Space& space, const Schedule& schedule);
};

}  // namespace ingot::gk
