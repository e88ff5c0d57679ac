/*!
 * \file register_tile.h
 * \brief The innermost loops of every matrix product on a CPU.
 */
#pragma once

#include "codegen/cpu/tile.h"
#include "dialects/kernel/product.h"

namespace ingot::codegen::cpu {

/*! \brief A block of a left factor, as the address of each run of each row. */
struct RowTable {
  Pointer entries;    //!< For each run, `pitch` addresses. Those past the last row repeat it.
  int64_t pitch = 0;  //!< A multiple of the tile's rows.
  mlir::Value runs;
  mlir::Value runLength;
};

/*! \brief One panel of a block of a right factor. */
struct Panel {
  Matrix matrix;
  mlir::Type element;  //!< As a tensor has it; 16-bit floats are widened as they are loaded.
  /*! \brief Two lines to prefetch at each step: the first at step 0, the way to the second, and the
   * way from step to step, in bytes. Null for none. */
  mlir::Value ahead, aheadGap, aheadStep;
};

/*! \brief Multiplies up to a tile of rows by a panel. Each sum runs in the order of the depth. */
class TileMultiplier {
 public:
  /*! \param rows How many the whole result has. Only its last tile may be ragged. */
  TileMultiplier(Ir& b, const gk::RegisterTile& tile, mlir::Type type, const gk::Expr& rows);

  /*!
   * \brief Takes `count` rows from `row` on. Rows of `sums` up to the tile's may get junk.
   *
   * \param adds Whether `sums` holds those of earlier blocks; null if it never does.
   */
  void multiply(const RowTable& left, mlir::Value row, mlir::Value count, const Panel& right,
                const Matrix& sums, mlir::Value adds) const;

 private:
  Values sumRun(llvm::ArrayRef<Pointer> rows, mlir::Value length, const Panel& right,
                mlir::ValueRange sums) const;
  Values sumRows(int64_t height, const RowTable& left, mlir::Value row, const Panel& right) const;

  Ir& b_;
  gk::RegisterTile tile_;
  mlir::Type type_;
  llvm::SmallVector<int64_t> heights_;  //!< Those that there is code for, greatest first.
};

}  // namespace ingot::codegen::cpu
