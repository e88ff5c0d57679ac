/*!
 * \file tile.h
 * \brief Transposes a tile of memory, in square blocks that are turned in registers.
 */
#pragma once

#include "codegen/common/memory.h"

namespace ingot::codegen::cpu {

/*! \brief The side of a block. */
int64_t blockSide(mlir::Type element);

/*! \brief A matrix in memory, whose rows are `stride` elements apart. */
struct Matrix {
  Pointer start;
  mlir::Value stride;

  Pointer at(Ir& b, mlir::Value row, mlir::Value column) const {
    return start.at(b, b.mul(row, stride)).at(b, column);
  }
};

/*! \brief Gives `count` rows of a tile from `first` on, at most a block's side of them. */
using StripSource = llvm::function_ref<Matrix(mlir::Value first, mlir::Value count)>;

/*!
 * \brief Sets `to[c][r] = from[r][c]`, and reads nothing outside the given rows and columns.
 *
 * It writes whole blocks, but in an order that lets the rows of `to` be packed without a gap.
 */
void transposeTile(Ir& b, StripSource from, mlir::Value rows, mlir::Value columns,
                   const Matrix& to);
void transposeTile(Ir& b, const Matrix& from, mlir::Value rows, mlir::Value columns,
                   const Matrix& to);

}  // namespace ingot::codegen::cpu
