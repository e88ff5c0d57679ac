/*!
 * \file factors.h
 * \brief Brings blocks of a product's factors into the form that register tiles read.
 *
 * A factor that does not lie in that form already is evaluated into scratch, which is where casts,
 * windows and other producers are fused.
 */
#pragma once

#include "codegen/cpu/loops.h"
#include "codegen/cpu/register_tile.h"

namespace ingot::codegen::cpu {

/*! \brief A part of one dimension. It starts at a multiple of `most`, and is no longer. */
struct Side {
  unsigned dim;
  Span span;
  gk::Expr most;

  mlir::Value length(Ir& b) const { return b.sub(span.end, span.begin); }
};

/*! \brief Room for one row or column of a block that is written in whole vectors and squares. */
gk::Expr padded(const Task& task, const gk::Expr& count);

/*! \brief Runs `body` on each vector of a block, with that vector's place in `matrix`. */
void forBlock(Task& task, const Side& outer, const Side& inner, const Matrix& matrix,
              llvm::function_ref<void(Pointer)> body);

/*! \brief Evaluates a block into a matrix, both of whose sides are `padded`. */
void packBlock(Task& task, gk::NodeId id, const Side& outer, const Side& inner, const Matrix& to);

/*! \brief The table of the rows of a matrix. `pitch` is that of `RowTable`. */
RowTable tabulateRows(Task& task, const Matrix& matrix, mlir::Value rows, int64_t pitch,
                      mlir::Value length);

/*! \brief The table of a block of a left factor, which is packed unless it lies in `runs`. */
RowTable tabulateFactor(Task& task, gk::NodeId id, const std::optional<gk::RunsInPlace>& runs,
                        const Side& rows, const Side& depth);

}  // namespace ingot::codegen::cpu
