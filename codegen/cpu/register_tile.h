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
  mlir::Type element;    //!< As a tensor has it; 16-bit floats are widened as they are loaded.
  bool isLarge = false;  //!< Whether it must come from beyond the first cache for each tile.
  /*! \brief A line to prefetch at step 0, and the bytes from one step's to the next. Null for none.
   */
  mlir::Value ahead, aheadStep;
  mlir::Value aheadGap;  //!< The bytes to a second line for each step, or null.
};

/*! \brief Whether a panel of that depth crowds the first cache. */
bool isLargePanel(const gk::RegisterTile& tile, const gk::Expr& depth, const gk::Target& target);

/*!
 * \brief Multiplies up to a tile of rows by a panel. Each sum runs in the order of the depth.
 *
 * The loops are a function of their own. Inside a kernel, the constants of its other ops would take
 * their registers.
 */
class TileMultiplier {
 public:
  /*! \param rows How many the whole result has. Only its last tile may be ragged. */
  TileMultiplier(Ir& b, const gk::RegisterTile& tile, mlir::Type type, const gk::Expr& rows,
                 bool bytewise = false);

  /*!
   * \brief Takes `count` rows from `row` on. Rows of `sums` up to the tile's may get junk.
   *
   * \param adds Whether `sums` holds those of earlier blocks; null if it never does.
   */
  void multiply(const RowTable& left, mlir::Value row, mlir::Value count, const Panel& right,
                const Matrix& sums, mlir::Value adds) const;

 private:
  struct Arguments;

  void emitBody(const Arguments& arguments) const;
  mlir::Value multiplyAdd(mlir::Value x, mlir::Value y, mlir::Value sum) const;
  Values sumRun(llvm::ArrayRef<Pointer> rows, mlir::Value length, const Panel& right,
                mlir::ValueRange sums) const;
  Values sumRows(int64_t height, const RowTable& left, const Panel& right) const;

  Ir& b_;
  gk::RegisterTile tile_;
  mlir::Type type_;
  bool bytewise_;                       //!< As in `gk.matmul`.
  llvm::SmallVector<int64_t> heights_;  //!< Those that there is code for, greatest first.
};

}  // namespace ingot::codegen::cpu
